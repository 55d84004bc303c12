"""The ablation replaces parts of the engine by name, so a change to one of them can break it."""

import pytest
from sklearn.metrics import adjusted_mutual_info_score

from textclust import TextClusterer
from textclust.example import load_example
from textclust.experiments.benchmarks.ablation import PARTS

EXAMPLE = load_example()[:200]


@pytest.mark.parametrize("part", PARTS)
def test_the_engine_still_sorts_without_a_part(part):
    jobs, replacement = PARTS[part]
    model, labels = (TextClusterer(12), None) if jobs == ["none"] else (TextClusterer(), EXAMPLE.label)
    with replacement:
        assert len(model.fit(EXAMPLE.text, labels).candidates(1)) == 1
    assert adjusted_mutual_info_score(EXAMPLE.truth, model.labels_) > 0.3
