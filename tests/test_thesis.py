"""The thesis's experiments, on the bundled example in place of the real data."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from textclust.example import load_example
from textclust.experiments.datasets import from_rows
from textclust.experiments.records import Records
from textclust.experiments.thesis import protocol, runs, steps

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
    for_the_example = {"vectors": "random", "share": 0.1}
    first_run = {key: for_the_example.get(key, value) for key, value in experiment.plan[0].items()}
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


def test_the_last_step_is_the_whole_engine_and_the_first_is_not(monkeypatch):
    data = protocol.load_rows("trec", rows=200)
    labels = data.labels(protocol.reveal(data.y, 0.1, seed=0))
    found = []

    def spy(*given, fit=steps.fit_clusters):
        found.append(fit(*given))
        return found[-1]

    monkeypatch.setattr(steps, "fit_clusters", spy)
    first, last = (steps.engine_up_to(runs.ENGINE_STEPS[i], "trec", 200, 0.1, 0) for i in (0, -1))
    assert not found[0].history and found[0].token_weights is None
    assert found[1].history and found[1].token_weights is not None
    for predicted in first, last:
        assert all(label in (None, name) for label, name in zip(labels, predicted, strict=True))
        assert np.mean(np.array(predicted) == np.array(data.names)[data.y]) > 0.8


def test_an_unknown_experiment_lists_the_known_ones(tmp_path):
    with pytest.raises(ValueError, match="semisupervised"):
        runs.run("table-9", tmp_path)
