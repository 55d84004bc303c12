"""After Quarto renders the site, mend the links in its Markdown copies of the pages.

nbdev renders `4_methods.ipynb` as `methods.html`. Quarto then links to `methods.llms.md`, but writes
`4_methods.llms.md` and leaves it out of `llms.txt`. The copies also lose every anchor that a link could name.
"""

import os
import re
from pathlib import Path


def mend(site: Path) -> None:
    for path in sorted(site.rglob("*.llms.md")):
        text = re.sub(r"\[([^\[\]]*)\]\(#[\w.:%-]+\)", r"\1", path.read_text("utf-8"))
        text = re.sub(r"(\.llms\.md)#[^)\s]+", r"\1", text)
        path.write_text(text, "utf-8")
        if numbered := re.fullmatch(r"\d+_(.+)", path.name):
            address = path.replace(path.with_name(numbered[1])).relative_to(site).as_posix()
            with (site / "llms.txt").open("a", encoding="utf-8") as index:
                print(f"- [{text.splitlines()[0].lstrip('# ')}](/{address})", file=index)


if __name__ == "__main__":
    mend(Path(os.environ["QUARTO_PROJECT_OUTPUT_DIR"]))
