"""Hungarian matching against a search of every pairing."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textclust.training.matching import classes_first, match
from textclust.utils.arrays import UNLABELLED

N_CLUSTERS, N_CLASSES = 4, 3
rows = st.tuples(st.integers(0, N_CLUSTERS - 1), st.integers(UNLABELLED, N_CLASSES - 1))


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(rows, min_size=1, max_size=25))
def test_no_pairing_is_cheaper(rows):
    clusters, y = np.array(rows).T

    def cost(pairing):
        return sum(np.sum(((clusters == a) ^ (y == b)) & (y != UNLABELLED)) for b, a in enumerate(pairing))

    matched = match(clusters, y, N_CLUSTERS, N_CLASSES)
    assert cost(matched) == min(map(cost, permutations(range(N_CLUSTERS), N_CLASSES)))
    assert sorted(classes_first(matched, N_CLUSTERS)) == list(range(N_CLUSTERS))


def test_too_few_clusters_are_refused():
    with pytest.raises(ValueError, match="at least 2 clusters"):
        match(np.array([0, 0]), np.array([0, 1]), 1, 2)
