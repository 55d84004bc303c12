"""The Reference is up to date and complete, and the sidebar lists every library notebook."""

import json
import re
from pathlib import Path

import pytest

import textclust
from textclust.cli import main
from textclust.commands import reference
from textclust.commands.arguments import COMMANDS

NBS = Path(__file__).parents[1] / "nbs"


@pytest.mark.parametrize("page", ["1_commands", "2_python", "3_encoders"])
def test_the_stored_page_is_up_to_date(page):
    [output] = json.loads((NBS / f"reference/{page}.ipynb").read_text("utf-8"))["cells"][-1]["outputs"]
    fresh = getattr(reference, f"{page[2:]}_page")()
    assert "".join(output["data"]["text/markdown"]) == fresh, "Run nbdev_test nbs/reference --save"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_in_the_help_is_listed_with_a_default(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    options = set(re.findall(r"(?<![\w-])--[a-z][\w-]*", capsys.readouterr().out.split("\n\n")[0]))
    section = reference.commands_page().split(f"## textclust {command} ")[1].split("\n## ")[0]
    assert options <= set(re.findall(r"--[\w-]+", section))
    helps = re.findall(r"^`-.*\n:(.*)", section, re.MULTILINE)
    assert [text for text in helps if "default: " not in text and "required" not in text] == []


def test_every_public_name_and_member_has_a_description():
    page = reference.python_page()
    assert all(f"## {name} " in page for name in textclust.__all__)
    assert not re.findall(r"^## (\S+).*\n\n```[^`]*```\s*(?:\[Source|## |\Z)", page, re.MULTILINE)


def test_the_sidebar_lists_each_library_notebook_once():
    listed = re.findall(r"api/\S+\.ipynb", (NBS / "sidebar.yml").read_text("utf-8"))
    present = [path.relative_to(NBS).as_posix() for path in NBS.glob("api/**/*.ipynb")]
    assert set(listed) == {path for path in present if ".ipynb_checkpoints" not in path}
    assert len(listed) == len(set(listed))
