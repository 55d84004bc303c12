"""The segmenter, the morphological network and the hierarchical autoencoder, on odd input."""

import copy
import logging

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textclust.encoders.self_supervised.autoencoder import STRUCTURES, Autoencoder, epoch_rows
from textclust.encoders.word_vectors.morpho import Morpho
from textclust.encoders.word_vectors.segmenter import MAX_AFFIXES, Affix, Segmenter, cuts
from textclust.evaluation.overlap import bleu, rouge
from textclust.text.batches import Sequences

quickly = settings(derandomize=True, deadline=None, max_examples=40)
WORDS = st.text("abesy", min_size=1, max_size=12)
AFFIXES = [Affix(suffix="s"), Affix("a"), Affix(suffix="es", replaces="y"), Affix("be")]


def attach(parent, affix):
    return affix.prefix + parent.removesuffix(affix.replaces) + affix.suffix


@quickly
@given(WORDS)
def test_every_cut_spells_its_word(word):
    assert all(attach(parent, affix) == word for parent, affix in cuts(word))


@quickly
@given(st.lists(st.sampled_from([a for a in AFFIXES if not a.replaces]), min_size=1, max_size=MAX_AFFIXES))
def test_a_word_built_from_a_stem_is_traced_back_to_it(affixes):
    word = found = "lock"
    for affix in affixes:
        word = attach(word, affix)
    for number in Segmenter(["key", "lock"], AFFIXES).new_path(word)[1:]:
        found = attach(found, AFFIXES[number - 1])
    assert found == word


def test_a_long_chain_of_links_starts_again_from_a_new_stem():
    words = ["lock" + "s" * n for n in range(MAX_AFFIXES + 3)]
    paths = Segmenter(words, AFFIXES).known_paths([(n, n - 1, AFFIXES[0]) for n in range(1, len(words))])
    assert [len(path) for path in paths] == [*range(1, MAX_AFFIXES + 2), 1, 2]


@quickly
@given(st.lists(st.tuples(st.lists(WORDS), st.lists(WORDS)), min_size=1, max_size=4))
def test_overlap_is_a_share(pairs):
    written, references = zip(*pairs)
    assert 0 <= bleu(written, references) <= 1 and 0 <= rouge(written, references, 2) <= 1


@quickly
@given(st.lists(st.integers(1, 50), min_size=1), st.integers(1, 5), st.integers(1, 500))
def test_training_keeps_to_its_budget_and_reads_something(lengths, epochs, budget):
    lengths = np.array(lengths)
    read = epoch_rows(lengths, epochs, budget, np.random.default_rng(0))
    assert 1 <= len(read) <= epochs and all(map(len, read))
    assert sum(lengths[rows].sum() for rows in read) < budget + lengths.max()


@pytest.mark.parametrize("structure", STRUCTURES)
def test_the_decoder_sees_neither_the_token_that_it_predicts_nor_later_ones(structure):
    encoder = Autoencoder(structure, dim=4, latent=4)
    network = encoder.initialise(encoder.new_vocabulary().fit(["a b c . !"])).network_
    true, *others = ["a b . c ! ! a b", "a b . c a . b c", "a b . c . b b b"]
    ids = Sequences.from_lengths(*encoder.vocabulary_.encode([true, *others]), 99).pad(np.arange(3))
    source = network.encoder(ids[[0, 0, 0]])
    outputs = network.decode(source, ids, network.encoder(ids).sentences).numpy()
    assert np.allclose(outputs[:, :5], outputs[0, :5], atol=1e-6)
    assert not np.allclose(outputs[:, 5], outputs[0, 5], atol=1e-6)


def test_morpho_takes_one_word_and_says_when_texts_are_too_short_for_context(caplog):
    with caplog.at_level(logging.WARNING):
        encoder = Morpho(windows=10, dim=4).fit(["word", "?"])
    assert "context-free" in caplog.text
    assert np.isfinite(copy.deepcopy(encoder).transform(["word words", "?", "x" * 10_000])).all()


@pytest.mark.parametrize(
    ("encoder", "cause"),
    [
        (Autoencoder("deep"), "flat, hierarchical"),
        (Autoencoder(budget=0), "budget"),
        (Autoencoder(epochs=1.5), "epochs"),
        (Morpho(windows=-1), "windows"),
    ],
)
def test_a_bad_setting_is_named(encoder, cause):
    with pytest.raises(ValueError, match=cause):
        encoder.fit(["lost my card"])
