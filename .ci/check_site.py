"""Check that the built site took its configuration, has no broken link and works offline."""

import sys
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

FOOTER = "free software under the Apache License"  # set only in the top-level _quarto.yml


class Page(HTMLParser):
    """A page's ids, the links it offers and the files it loads."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.ids: set[str | None] = set()
        self.links: list[str] = []
        self.loads: list[str] = []
        self.text = path.read_text(encoding="utf-8")
        self.feed(self.text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        found = dict(attrs)
        self.ids.add(found.get("id"))
        if address := found.get("href") or found.get("src"):
            (self.links if tag == "a" else self.loads).append(address)


def faults(site: Path) -> Iterator[str]:
    pages = {path: Page(path) for path in site.rglob("*.html")}
    reached = set()
    for path, page in pages.items():
        if FOOTER not in page.text:
            yield f"{path}: built without the top-level _quarto.yml"
        yield from (f"{path}: loads {address}" for address in page.loads if urlsplit(address).netloc)
        for address in page.links + page.loads:
            url = urlsplit(address)
            if url.scheme or url.netloc:
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            if path.name == "index.html":
                reached.add(target)
            if not target.exists() or (
                url.fragment and target in pages and unquote(url.fragment) not in pages[target].ids
            ):
                yield f"{path}: broken link {address}"
    yield from (f"{path}: not in the sidebar" for path in pages.keys() - reached)
    yield from (f"{name} is missing" for name in ["index.html", "search.json"] if not (site / name).exists())


if __name__ == "__main__":
    sys.exit("\n".join(sorted(set(faults(Path("_docs").resolve())))) or None)
