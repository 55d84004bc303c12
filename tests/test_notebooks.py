"""Every notebook runs, in a process of its own, since forking after Keras has trained hangs."""

import subprocess
import sysconfig
from pathlib import Path


def test_notebooks():
    command = Path(sysconfig.get_path("scripts"), "nbdev_test")
    done = subprocess.run([command], cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.returncode == 0 and "Success" in done.stdout, done.stdout + done.stderr
