"""Run records survive interruptions and neighbours."""

import subprocess
import sys

import pytest

from textclust.experiments.records import Records

WRITER = """
import sys
from textclust.experiments.records import Records

for seed in range(30):
    Records(sys.argv[1], "shared").run(lambda **_: {"bulk": [seed] * 3000}, writer=sys.argv[2], seed=seed)
"""


def test_two_processes_share_an_experiment(tmp_path):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert Records(tmp_path, "shared").table().writer.value_counts().to_dict() == {"a": 30, "b": 30}


def test_an_interrupted_run_leaves_no_record(tmp_path):
    def interrupted(seed):
        raise KeyboardInterrupt

    records = Records(tmp_path, "trial")
    with pytest.raises(KeyboardInterrupt):
        records.run(interrupted, seed=0)
    assert records.run(lambda seed: {"score": 1}, seed=0) == {"score": 1}


def test_a_change_of_code_measures_again(tmp_path, monkeypatch):
    records = Records(tmp_path, "trial")
    assert [records.run(lambda n=n: {"score": n}) for n in (1, 2)] == [{"score": 1}] * 2
    monkeypatch.setattr("textclust.experiments.records.provenance", lambda: {"commit": "abc", "code": "new"})
    assert records.run(lambda: {"score": 3}) == {"score": 3}
    assert records.table()[["score", "commit"]].to_numpy().tolist() == [[3, "abc"]]


def test_a_damaged_line_is_named(tmp_path):
    records = Records(tmp_path, "trial")
    records.run(lambda seed: {}, seed=0)
    records.path.write_bytes(records.path.read_bytes() + b'{"sett')
    with pytest.raises(ValueError, match="Line 2"):
        records.read()
