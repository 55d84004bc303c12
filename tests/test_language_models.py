"""The language models' probabilities, their trees, and their encoders' settings."""

import heapq
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textclust.encoders.language_models.models import HLM, NPLM, RNNLM
from textclust.encoders.language_models.training import split_long_texts
from textclust.encoders.language_models.trees import build_tree, paths
from textclust.encoders.language_models.wordnet import FOLDER, WordNet
from textclust.experiments.downloads import cached_path
from textclust.experiments.survey.language import PTB, as_corpus, load_treebank, normalisation_error

quick = settings(derandomize=True, deadline=None, max_examples=50)
hierarchy = st.lists(st.sampled_from("ab"), max_size=3).map(tuple)
words = st.lists(st.tuples(st.integers(1, 1000), hierarchy), min_size=2, max_size=20)


def codes(children):
    return ["".join("?RL"[sign] for sign in signs if sign) for signs in paths(children).signs]


@quick
@given(words)
def test_every_category_is_a_subtree_of_a_full_tree(words):
    counts, hierarchy = zip(*words)
    routes = codes(build_tree(np.array(counts), hierarchy))
    assert sum(0.5 ** len(route) for route in routes) == 1 and len(set(routes)) == len(words)
    for group in {categories[:depth] for categories in hierarchy for depth in range(4)}:
        members = [route for route, categories in zip(routes, hierarchy) if categories[: len(group)] == group]
        shared = next((i for i, signs in enumerate(zip(*members)) if len(set(signs)) > 1), len(members[0]))
        assert [route for route in routes if route.startswith(members[0][:shared])] == members


@quick
@given(st.lists(st.integers(1, 1000), min_size=2, max_size=20))
def test_the_huffman_tree_has_the_shortest_paths(counts):
    heap, least = sorted(counts), 0
    while len(heap) > 1:
        heapq.heappush(heap, joined := heapq.heappop(heap) + heapq.heappop(heap))
        least += joined
    assert np.dot(counts, [len(route) for route in codes(build_tree(np.array(counts)))]) == least


@quick
@given(st.lists(st.integers(0, 12), min_size=1, max_size=6).filter(any), st.integers(1, 5))
def test_pieces_keep_every_token(lengths, longest):
    ids = 2 + np.arange(sum(lengths))
    pieces = split_long_texts(ids, np.array(lengths), longest)
    padded = pieces.pad(np.arange(len(pieces)))
    assert padded.shape[1] <= longest and padded[padded > 0].tolist() == ids.tolist()


SENTENCES = ["my card was lost", "the parcel is very late", "help"]


@pytest.fixture(scope="module", params=[NPLM, HLM, RNNLM])
def model(request):
    corpus = as_corpus(SENTENCES, SENTENCES, SENTENCES)
    model = request.param(dim=4).build(corpus.vocabulary, corpus.train)
    rng = np.random.default_rng(0)
    for weight in model.trainable_variables:
        weight.assign(rng.normal(size=weight.shape, scale=0.5))
    return model


def test_probabilities_sum_to_one(model):
    assert normalisation_error(model, as_corpus(SENTENCES, SENTENCES, SENTENCES).valid) < 1e-5


def test_no_model_looks_ahead(model):
    one, other = (model.features(np.array([ids])).numpy() for ids in ([2, 3, 4, 5], [2, 3, 6, 5]))
    assert np.array_equal(one[:3], other[:3]) and not np.allclose(one[3], other[3])


def test_each_word_and_the_end_are_scored_once_whatever_the_padding(model):
    features = model.features(np.array([[2, 3]]))[:, 0]
    by_hand = np.sum(model.output_layer(features, np.array([2, 3, 0], np.int32)))
    assert np.isclose(model(np.array([[2, 3, 0, 0], [4, 5, 6, 7]], np.int32))[0], by_hand, rtol=1e-5)


@pytest.mark.parametrize(
    "encoder, name",
    [
        (NPLM(context=0), "context"),
        (NPLM(noise=-1), "noise"),
        (HLM(hidden=2.5), "hidden"),
        (HLM(dropout=1), "dropout"),
        (RNNLM(dim=0), "dim"),
        (RNNLM(epochs=0), "epochs"),
    ],
)
def test_a_bad_setting_is_named(encoder, name):
    with pytest.raises(ValueError, match=f"^{name} must"):
        encoder.fit(SENTENCES)


@pytest.mark.skipif(not Path(FOLDER).is_dir(), reason="WordNet is not installed")
def test_wordnet_puts_like_with_like():
    dogs, cats, banks, said = map(WordNet().categories, ["dogs", "cats", "banks", "said"])
    assert dogs[:12] == cats[:12] != banks[:12]
    assert dogs[:2] == banks[:2] == ("noun", "s") and said[:2] == ("verb", "other")


@pytest.mark.skipif(not all(cached_path(file).is_file() for file in PTB), reason="PTB is not in the cache")
def test_the_treebank_has_its_standard_sizes():
    vocabulary, *splits = load_treebank()
    assert vocabulary.n_ids == 10_000
    assert [np.sum(split.lengths + 1) for split in splits] == [929_589, 73_760, 82_430]
