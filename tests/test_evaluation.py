"""Properties of the metrics, and plots of awkward names."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist

from textclust.evaluation.metrics import ami, f_measure, label_distances, matched_accuracy
from textclust.evaluation.plots import plot_points, project

SCORES = [ami, f_measure, matched_accuracy]
pairs = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=30)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(pairs, st.permutations(["a", 7, "7", 2.5, None]))
def test_scores_ignore_names_and_row_order(rows, names):
    truth, clusters = zip(*rows)
    renamed = [names[cluster] for cluster in clusters]
    for score in SCORES:
        assert score(truth[::-1], renamed[::-1]) == pytest.approx(score(truth, clusters))
        assert score(truth, clusters) <= 1 + 1e-9
        assert score(clusters, renamed) == pytest.approx(1)


@pytest.mark.parametrize("score", SCORES)
def test_unequal_lengths_are_refused(score):
    with pytest.raises(ValueError, match="2 and 1"):
        score([0, 1], [0])


def test_distances_summed_in_blocks_are_exact():
    rng = np.random.default_rng(0)
    latent, y = rng.normal(size=(2_500, 3)), rng.integers(4, size=2_500)
    distances, same = pdist(latent), pdist(y[:, None]) == 0
    assert label_distances(latent, y)[:2] == pytest.approx((distances[same].mean(), distances[~same].mean()))


def test_metrics_import_no_plotting_library():
    code = "import sys, textclust.evaluation.metrics; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("method", ["pca", "tsne"])
@pytest.mark.parametrize("shape", [(1, 4), (2, 4), (5, 1)])
def test_tiny_inputs_project(method, shape):
    points = project(np.random.default_rng(0).normal(size=shape), method)
    assert points.shape == (shape[0], 2)
    assert np.isfinite(points).all()


def test_names_that_look_like_formulas_are_drawn_as_text():
    names = [r"$\oops{$", "$5 to $10", "_hidden"]
    figure = Figure()
    ax = plot_points(np.eye(3, 2), names, figure.subplots())
    figure.draw_without_rendering()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == sorted(names)
