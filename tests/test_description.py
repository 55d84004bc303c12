"""Keywords, typical texts and maps hold up on any texts and any clusters."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textclust.explain.description import keywords, name_clusters, typical
from textclust.explain.maps import lay_out, place_names

words = st.sampled_from(
    ["the", "card", "Cards", "C++", "信用卡", "退款", "คืนเงิน", "कार्ड", "😡", "7", "?!", " "]
)
texts = st.lists(words | st.text(max_size=3), max_size=6).map("".join)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(texts, st.integers(-1, 2)), min_size=1, max_size=25))
def test_every_cluster_is_described_from_its_own_texts(rows):
    texts, clusters = [text for text, _ in rows], np.array([cluster for _, cluster in rows])
    found = keywords(texts, clusters, 4, top=3)
    examples = typical(texts, np.random.default_rng(0).normal(size=(len(rows), 3)), clusters, 4)
    for cluster, (words, picks) in enumerate(zip(found, examples, strict=True)):
        assert len(set(words)) == len(words) <= 3 and "the" not in words
        assert bool(picks) == (cluster in clusters) and set(clusters[picks]) <= {cluster}
        assert len({texts[row] for row in picks}) == len(picks)
    names = name_clusters(found, taken=["CARD", "Miscellaneous", 7])
    assert len({name.casefold() for name in names} - {"card", "miscellaneous", "7"}) == 4


def test_one_cluster_and_clusters_of_one_text_have_keywords():
    assert keywords(["my card is lost", "the card broke"], np.array([0, 0]), 1) == [["card"]]
    assert keywords(["my card", "my parcel"], np.array([0, 1]), 2) == [["card"], ["parcel"]]


@pytest.mark.parametrize(
    "vectors", [np.ones((1, 3)), np.ones((50, 3)), np.eye(2), np.eye(5)[:, :1], np.zeros((2, 2))]
)
def test_degenerate_vectors_still_have_a_map(vectors):
    xy = lay_out(vectors, seed=0)
    assert xy.shape == (len(vectors), 2) and ((xy >= 0) & (xy <= 1)).all()


def test_small_clusters_beside_large_ones_are_named():
    clusters = np.repeat(np.arange(12), [100] * 9 + [3] * 3)
    centres = np.array([[x, y] for x in (0.2, 0.5, 0.8) for y in (0.2, 0.5, 0.8)])[clusters % 9]
    xy = centres + np.random.default_rng(0).normal(0, 0.005, centres.shape)
    names = [f"a rather long name {cluster}" for cluster in range(12)]
    assert {name for name, _, _ in place_names(xy, clusters, names)} == set(names)
