"""The thesis's experiments, on the bundled example in place of the real data."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from textclust.example import load_example
from textclust.experiments.datasets import from_rows
from textclust.experiments.records import Records
from textclust.experiments.thesis import protocol, runs

PUBLISHED = Path(__file__).parents[1] / "nbs" / "results"
DEFAULT = [name for name in runs.EXPERIMENTS if name not in runs.ON_REQUEST]
ONE_OF_EACH_KIND = {runs.EXPERIMENTS[name].measure: name for name in DEFAULT}.values()


@pytest.fixture(autouse=True)
def example_data(monkeypatch):
    example = load_example().query("truth in ['login', 'returns', 'sizing']")
    rows = list(zip(example.text, example.truth))
    monkeypatch.setattr(protocol, "load_dataset", lambda name: from_rows(rows[30:], rows[:30]))


@pytest.mark.parametrize("name", ONE_OF_EACH_KIND)
def test_a_quick_run_is_recorded_apart_and_resumed(name, tmp_path, monkeypatch):
    experiment = runs.EXPERIMENTS[name]
    first_run = experiment.plan[0] | ({"vectors": "random"} if "vectors" in experiment.plan[0] else {})
    monkeypatch.setitem(runs.EXPERIMENTS, name, replace(experiment, plan=[first_run]))
    summary = runs.run(name, tmp_path, quick=True)
    assert np.isfinite(summary["mean"]).all()

    [file] = tmp_path.rglob("*.jsonl")
    assert file.parent.name == "quick"
    written = file.read_bytes()
    assert runs.run(name, tmp_path, quick=True).equals(summary)
    assert file.read_bytes() == written


@pytest.mark.parametrize("name", DEFAULT)
def test_the_published_records_are_exactly_the_plan(name):
    recorded = [record["settings"] for record in Records(PUBLISHED, f"thesis-{name}").read()]
    plan = runs.EXPERIMENTS[name].plan
    assert len(recorded) == len(plan)
    assert all(settings in recorded for settings in plan)


def test_an_unknown_experiment_lists_the_known_ones(tmp_path):
    with pytest.raises(ValueError, match="semisupervised"):
        runs.run("table-9", tmp_path)
