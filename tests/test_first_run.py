"""A newcomer's path: the home page's commands and then the whole tutorial, in one fresh shell."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pandas as pd
import pytest
from test_guides import shown_blocks

ROOT = Path(__file__).parents[1]


def link_dependencies(folder):
    """Everything that is installed here but textclust and pip, so that pip need not download it again."""
    folder.mkdir()
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if "textclust" not in path.name and path.name.split("-")[0] != "pip":
            (folder / path.name).symlink_to(path)
    return folder


@pytest.mark.skipif(os.name == "nt", reason="the commands are for a POSIX shell")
def test_from_the_install_command_to_the_end_of_the_tutorial(tmp_path):
    clone, programs = tmp_path / "clone", tmp_path / "bin"
    for name in "textclust", ".ci":
        shutil.copytree(ROOT / name, clone / name)
    for name in "pyproject.toml", "settings.ini", "README.md", "LICENSE":
        shutil.copy(ROOT / name, clone)
    programs.mkdir()
    (programs / "python3.14").symlink_to(Path(sys.executable).resolve())

    # JupyterLab would wait for its user. This one only says what it was to open.
    lab = tmp_path / "stand-in" / "jupyterlab"
    lab.mkdir(parents=True)
    (lab / "__init__.py").touch()
    (lab / "labapp.py").write_text("class LabApp:\n    launch_instance = print\n")

    install = next(code for language, code in shown_blocks(ROOT / "nbs/index.ipynb") if language == "sh")
    tutorial = shown_blocks(ROOT / "nbs/guides/tutorial.ipynb")
    commands = [code for language, code in tutorial if language == "sh"]
    python = [code for language, code in tutorial if language != "sh"]
    python.append("import textclust; print(textclust.__file__)")
    (tmp_path / "tutorial.py").write_text("\n".join(python), "utf-8")
    script = "\n".join([install, "command -v textclust", *commands, "python ../tutorial.py"])

    environment = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"} | {
        "PATH": f"{programs}{os.pathsep}{os.defpath}",
        "PYTHONPATH": f"{lab.parent}{os.pathsep}{link_dependencies(tmp_path / 'dependencies')}",
        "MPLBACKEND": "agg",
    }
    done = subprocess.run(["sh", "-ec", script], cwd=clone, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    for used in ".venv/bin/textclust", "textclust/__init__.py", "support.csv.review.ipynb":
        assert str(clone / used) in done.stdout
    assert pd.read_csv(clone / "sorted.csv").cluster.count() == 600
    assert "support.csv" in (clone / "report.html").read_text("utf-8")
