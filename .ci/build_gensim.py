"""Compile gensim, and install it for the Python that runs this file. Needs a C++ compiler.

gensim has no wheel for Python 3.14, and the C files in its source package no longer compile. Without them,
its own build generates new ones with Cython. Delete this file once there is a wheel to require.
"""

import subprocess
import sys
import tarfile
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

VERSION = "4.4.0"
# The Levenshtein index comes without its Cython source, so it is left out. textclust does not use it.
LEFT_OUT = {"setup.py": "similarities.fastss", "gensim/similarities/__init__.py": "import Levenshtein"}


def pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", *arguments], check=True)


def build(folder: Path) -> None:
    pip("download", "--no-deps", "--no-binary", "gensim", "--dest", folder, f"gensim=={VERSION}")
    source = folder / f"gensim-{VERSION}"
    with tarfile.open(f"{source}.tar.gz") as archive:
        archive.extractall(folder)
    for generated in [*source.rglob("*.c"), *source.rglob("*.cpp")]:
        generated.unlink()
    for name, mention in LEFT_OUT.items():
        lines = (source / name).read_text("utf-8").splitlines(keepends=True)
        (source / name).write_text("".join(line for line in lines if mention not in line), "utf-8")
    pip("install", source)


if not find_spec("gensim"):
    with TemporaryDirectory() as folder:
        build(Path(folder))
