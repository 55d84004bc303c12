"""Viterbi and the path loss against brute force, the tagger, its data, and enrichment."""

import copy
import itertools
import json
import os
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import test_contract as contract
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import logsumexp
from sklearn.feature_extraction.text import TfidfVectorizer

from textclust import TextClassifier, load
from textclust.encoders.enriched import Enriched
from textclust.encoders.tagger import Tagger, load_tagger, save_tagger
from textclust.encoders.tagger.crf import crf_loss, viterbi
from textclust.encoders.tagger.word_features import hinted
from textclust.evaluation.spans import span_f1, spans
from textclust.experiments.downloads import cached_path
from textclust.experiments.survey.tagging import commonest_tags
from textclust.experiments.tagged import TAGGED, blocks, load_tagged
from textclust.text.tokens import split_words


@st.composite
def lattices(draw):
    """Scores, transitions and lengths. Whole numbers make ties common and sums exact."""
    lengths, k = draw(st.lists(st.integers(1, 4), min_size=1, max_size=3)), draw(st.integers(1, 3))
    shapes = (len(lengths), max(lengths), k), (k, k)
    numbers = [arrays(np.float32, shape, elements=st.integers(-9, 9), fill=st.nothing()) for shape in shapes]
    return *map(draw, numbers), np.array(lengths)


def every_path(scores, transitions):
    return {
        path: scores[range(len(path)), path].sum()
        + sum(transitions[move] for move in itertools.pairwise(path))
        for path in itertools.product(range(len(transitions)), repeat=len(scores))
    }


@settings(derandomize=True, max_examples=150, deadline=None)
@given(lattices())
def test_viterbi_finds_a_best_path(lattice):
    scores, transitions, lengths = lattice
    for path, sentence, length in zip(viterbi(*lattice), scores, lengths, strict=True):
        paths = every_path(sentence[:length], transitions)
        assert paths[tuple(path)] == max(paths.values())


@settings(derandomize=True, max_examples=25, deadline=None)
@given(lattices(), st.sampled_from([1, 100]))
def test_the_loss_is_a_softmax_over_all_paths(lattice, scale):
    scores, transitions, lengths = scale * lattice[0], *lattice[1:]
    tags, mask = scores.argmin(axis=2), (np.arange(scores.shape[1]) < lengths[:, None]).astype(np.float32)
    for loss, path, sentence, length in zip(crf_loss(scores, transitions, tags, mask), tags, scores, lengths):
        paths = every_path(sentence[:length], transitions)
        expected = logsumexp(list(paths.values())) - paths[tuple(path[:length])]
        assert float(loss) == pytest.approx(expected, abs=1e-3)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["", "NP", "VP"]), st.integers(1, 3))))
def test_spans_come_back_from_their_tags(runs):
    tags, expected = [], []
    for kind, length in runs:
        expected += [(len(tags), len(tags) + length, kind)] if kind else []
        tags += [f"B-{kind}", *[f"I-{kind}"] * (length - 1)] if kind else ["O"] * length
    assert spans(tags) == expected
    assert span_f1([tags], [tags]) == bool(expected)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(st.sampled_from("an't'S.,3 \t\n-é退का🎉\u0301\u200d")))
def test_splitting_keeps_all_but_the_spaces(text):
    assert "".join(split_words(text)) == "".join(text.split())


def small_tagger():
    sentences = [text.split() for text in contract.TEXTS[:40]]
    kinds = dict.fromkeys(contract.VERBS, "VERB") | dict.fromkeys(contract.NOUNS, "NOUN")
    tags = [[kinds.get(word, "O") for word in words] for words in sentences]
    return Tagger(dim=16, depth=1, epochs=20).fit(sentences, tags)


@pytest.fixture(scope="module")
def tagger():
    return small_tagger()


def test_a_sentence_is_tagged_alike_in_any_company(tagger):
    sentence = ["please", "renew", "my", "card"]
    assert tagger([sentence]) == [["O", "VERB", "O", "NOUN"]]
    assert tagger([["word"] * 500, [], ["退款", ""], sentence])[-1:] == tagger([sentence])
    assert tagger([]) == [] and tagger([[]]) == [[]]


def test_copies_of_a_tagger_agree(tagger, tmp_path):
    sentences = [text.split() for text in contract.TEXTS]
    save_tagger(tagger, tmp_path / "tagger")
    for other in load_tagger(tmp_path / "tagger"), copy.deepcopy(tagger), pickle.loads(pickle.dumps(tagger)):
        assert other(sentences) == tagger(sentences)


def test_a_model_is_not_a_tagger(tmp_path):
    TextClassifier("bow").fit(contract.FIVE, list("aabbc")).save(tmp_path / "model")
    with pytest.raises(ValueError, match="holds no tagger"):
        load_tagger(tmp_path / "model")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda _: Tagger().fit([["a", "b"]], [["X"]]), "one tag for each word"),
        (lambda _: Tagger().fit([], []), "some sentences"),
        (lambda _: Tagger().fit(["ab"], [["X", "X"]]), "not one string"),
        (lambda _: Tagger(depth=0).fit([["a"]], [["X"]]), "at least 1"),
        (lambda _: Tagger()([["a"]]), "Call fit"),
        (lambda tagger: tagger([hinted(["a"], ["DET"])]), "needs 0 hints"),
        (lambda tagger: Enriched("tfidf", tagger).fit(contract.FIVE), "list of functions"),
        (lambda tagger: Enriched("nbow", [tagger]).fit(contract.FIVE), "learns from labels"),
        (lambda _: Enriched("tfidf", [lambda s: [["X"]] * len(s)]).fit(contract.FIVE), "a tag for each word"),
    ],
)
def test_mistakes_are_named(tagger, mistake, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mistake(tagger)


def skip_without(name):
    if not all(cached_path(file).is_file() for file in TAGGED[name].files):
        pytest.skip(f"{name} is not in TEXTCLUST_DATA")


def test_the_chunking_task_s_own_baseline_gets_its_published_score():
    """The commonest chunk tag for each part of speech has an F1 of 77.07 by conlleval."""
    skip_without("conll2000")
    with zipfile.ZipFile(cached_path(TAGGED["conll2000"].files[0])) as files:
        texts = [files.read(f"conll2000/{split}.txt").decode() for split in ("train", "test")]
    (_, seen, tags), (_, new, truth) = (zip(*(zip(*lines) for lines in blocks(text, " "))) for text in texts)
    assert round(100 * span_f1(truth, commonest_tags(seen, tags, new)), 2) == 77.07


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("ud-ewt", [12_544, 2_001, 2_077]),
        ("conll2000", [8_042, 894, 2_012]),
        ("wnut17", [3_394, 1_009, 1_287]),
        ("up-ewt", [4_479, 498, 4_799]),
    ],
)
def test_real_sets_have_their_sizes(name, sizes):
    skip_without(name)
    assert list(map(len, load_tagged(name))) == sizes


# An enriched encoder has no name in the registry, so the contract's checks are called from here.


@pytest.fixture(scope="module")
def enriched(tagger):
    return Enriched("tfidf", [lambda sentences: tagger(sentences)])  # a function is shared, not copied


@pytest.fixture(scope="module")
def mixed(tagger):
    return contract.fit_mixed(Enriched("tfidf", [tagger]))


@pytest.mark.parametrize(
    "check",
    [
        contract.test_names_come_back_as_given,
        contract.test_odd_cells_keep_their_rows,
        contract.test_any_container_but_a_bare_string,
        contract.test_a_prediction_ignores_its_batch,
        contract.test_a_fitted_model_explains_itself,
    ],
)
def test_an_enriched_model_keeps_the_contract(mixed, check):
    check(mixed)


def test_labels_steer_an_enriched_model_of_any_size(enriched):
    for truth in contract.BY_VERB, contract.BY_NOUN:
        contract.test_labels_steer(enriched, truth)
    for labels in ["card", None, "parcel", None, None], ["card", "card", None, None, None], None:
        contract.test_tiny_jobs_work_or_say_what_would(enriched, labels)
    contract.test_impossible_requests_say_what_is_possible(enriched)


def test_an_enriched_model_reloads_with_its_saved_tagger(mixed, tagger, tmp_path):
    model, texts = mixed
    model.save(tmp_path / "model")
    save_tagger(tagger, tmp_path / "tagger")
    again = load(tmp_path / "model", encoder=Enriched("tfidf", [load_tagger(tmp_path / "tagger")]))
    assert (again.predict_proba(texts) == model.predict_proba(texts)).all()
    with pytest.raises(ValueError, match="Pass it again"):
        load(tmp_path / "model")
    with pytest.raises(ValueError, match="other vectors"):
        load(tmp_path / "model", encoder=Enriched("tfidf", [lambda sentences: sentences]))


@pytest.mark.parametrize("inner", ["auto", TfidfVectorizer()], ids=["auto", "own"])
def test_any_frozen_encoder_can_be_enriched_and_reloaded(enriched, inner, tmp_path):
    encoder, texts = Enriched(inner, enriched.taggers), contract.TEXTS
    model = TextClassifier(encoder).fit(texts[:60], contract.BY_VERB[:60])
    assert model.score(texts[60:], contract.BY_VERB[60:]) > 0.9
    model.save(tmp_path / "model")
    assert (
        load(tmp_path / "model", encoder=encoder).predict_proba(texts) == model.predict_proba(texts)
    ).all()


def test_texts_that_share_no_term_can_be_enriched():
    vectors = Enriched("bow", [lambda sentences: sentences]).fit_transform(["card", "loan"])
    assert vectors.dtype == np.float32 and vectors.toarray().tolist() == [[1, 0], [0, 1]]


def fingerprint(tagger, model):
    return [tagger.history_[-1]["loss"], *model.predict_proba(contract.TEXTS).ravel()]


def test_another_process_gets_the_same_tagger_and_model(tagger, mixed):
    code = (
        "from test_tagging import *; t = small_tagger(); "
        "print(json.dumps(fingerprint(t, contract.fit_mixed(Enriched('tfidf', [t]))[0])))"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "1"}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=True)
    assert np.allclose(json.loads(done.stdout), fingerprint(tagger, mixed[0]), atol=1e-5)
