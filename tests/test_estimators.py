"""Edge cases of the estimators, and properties of the engine."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score
from sklearn.model_selection import cross_val_score

from textclust import TextClassifier, TextClusterer, inputs, load
from textclust.clustering.corpus import nearest, toy_corpus
from textclust.clustering.engine import fit_clusters
from textclust.clustering.scores import Assignment, centroid_scores
from textclust.example import load_example
from textclust.experiments.benchmarks.scoreboard import measure
from textclust.experiments.datasets import is_cached
from textclust.model import fitting

EXAMPLE = load_example()
SIX = ["good film", "good plot", "bad film", "bad plot", "good cast", "bad cast"]
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


@pytest.mark.parametrize("labels", [[1, 1, -1, -1, 1, -1], [1, None, -1, -1, -1, -1]])
def test_minus_one_can_be_ambiguous(labels):
    with pytest.raises(ValueError, match="unlabelled=-1.*unlabelled=None"):
        TextClusterer(encoder="tfidf").fit(SIX, labels)
    assert list(TextClusterer(1, "tfidf", unlabelled=-1).fit(SIX, labels).classes_) == [1]
    assert list(TextClusterer(2, "tfidf", unlabelled=None).fit(SIX, labels).classes_) == [-1, 1]


def test_minus_one_beside_blanks_is_a_class_and_can_be_scored():
    model = TextClusterer(2, "tfidf").fit(SIX, [1, 1, -1, -1, np.nan, ""])
    assert model.score(SIX, [1, 1, -1, -1, 1, -1]) == 1
    assert accuracy_score([1, 1, -1, -1, 1, -1], model.labels_) == 1


def test_the_classifier_is_one_for_scikit_learn():
    scores = cross_val_score(TextClassifier("tfidf"), EXAMPLE.text, EXAMPLE.truth, cv=2, scoring="f1_macro")
    assert scores.min() > 0.3


@pytest.mark.parametrize(
    ("options", "texts", "labels", "message"),
    [
        ({}, SIX, ["a"], "6 texts but 1 labels"),
        ({}, ["", None], None, "every one is empty"),
        ({}, pd.DataFrame({"a": SIX, "b": SIX}), None, "one column"),
        ({"n_clusters": 2.5}, SIX, None, "whole number"),
        ({"effort": "huge"}, SIX, None, "'default' or 'best'"),
        ({"effort": "best"}, SIX, None, "pretrained"),
        ({"loop": "thesis"}, SIX, None, "trains a network"),
        ({"encoder": "tfdif"}, SIX, None, "tfidf"),
        ({}, list(map(str, range(2001))), list(range(2001)), "limit is 2,000"),
        ({}, range(inputs.MAX_ROWS + 1), None, "Fit on a sample"),
    ],
)
def test_bad_requests_name_a_remedy(options, texts, labels, message):
    with pytest.raises(ValueError, match=message):
        TextClusterer(**{"encoder": "tfidf"} | options).fit(texts, labels)


def test_texts_beyond_the_sample_keep_their_places(monkeypatch):
    monkeypatch.setattr(fitting, "SAMPLE", 200)
    model = TextClusterer(12, "tfidf").fit(EXAMPLE.text, EXAMPLE.label)
    assert list(model.labels_) == list(model.predict(EXAMPLE.text))
    assert model.score(EXAMPLE.text, EXAMPLE.label) > 0.9 and model.quality().n_labels == 60


def test_labels_beyond_the_sample_are_learned(monkeypatch):
    monkeypatch.setattr(fitting, "SAMPLE", 60)
    assert TextClassifier("tfidf").fit(EXAMPLE.text, EXAMPLE.truth).score(EXAMPLE.text, EXAMPLE.truth) > 0.8


@pytest.fixture(scope="module", params=["auto", "tfidf"])
def fast(request):
    """A model whose sample held about half of the texts, some of which are empty or repeated."""
    texts, labels = [None, *EXAMPLE.text, EXAMPLE.text[7]], [None, *EXAMPLE.label, None]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitting, "FAST_SAMPLE", 300)
        return TextClusterer(12, request.param, effort="fast").fit(texts, labels), texts


def test_the_fast_effort_keeps_the_guarantees(fast, tmp_path):
    model, texts = fast
    assert list(model.labels_) == list(model.predict(texts)) == list(model.assignments_.cluster)
    together = model.predict_proba(texts)
    assert np.allclose([model.predict_proba([text])[0] for text in texts[:40]], together[:40], atol=1e-4)
    assert np.allclose(model.latent_, model.transform(texts), atol=1e-4)
    assert model.describe()["size"].sum() == len(texts) - 1 and model.quality().n_labels == 60
    suggested = model.suggest(10)
    assert [texts[row] for row in suggested.index] == suggested.text.tolist()
    model.save(tmp_path / "fast.textclust")
    assert (load(tmp_path / "fast.textclust").predict_proba(texts) == together).all()


def test_the_fast_effort_encodes_only_some_texts(fast, monkeypatch):
    (model, texts), read = fast, []
    encode = model.encoder_.read
    monkeypatch.setattr(model.encoder_, "read", lambda texts: read.extend(texts) or encode(texts))
    model.predict(texts)
    assert 0 < len(read) < 0.8 * len(texts)


def test_the_fast_effort_marks_outliers_on_an_easy_task(monkeypatch):
    monkeypatch.setattr(fitting, "FAST_SAMPLE", 200)
    texts = [f"{topic} {number}" for number in range(150) for topic in ("I lost my card", "Late parcel")]
    model = TextClusterer(2, effort="fast").fit(texts, ["card", "parcel"] * 10 + [None] * 280)
    assert model.assign(["What is the boiling point of nitrogen?"]).status[0] == "outlier"


def test_many_labels_do_not_crowd_the_fast_sample(monkeypatch):
    monkeypatch.setattr(fitting, "FAST_SAMPLE", 200)
    monkeypatch.setattr(fitting, "SAMPLE", 200)
    labels = EXAMPLE.truth.where(EXAMPLE.index < 400)
    fast, default = (
        TextClusterer(12, "tfidf", effort=effort).fit(EXAMPLE.text, labels) for effort in ("fast", "default")
    )
    assert fast.fitted_data().texts == default.fitted_data().texts


def test_a_small_collection_gets_the_same_answers_at_fast_effort():
    fast, default = (TextClusterer(12, "tfidf", effort=effort) for effort in ("fast", "default"))
    assert fast.fit(EXAMPLE.text, EXAMPLE.label).assignments_.equals(
        default.fit(EXAMPLE.text, EXAMPLE.label).assignments_
    )


def test_a_large_collection_gets_a_forecast(monkeypatch, caplog):
    monkeypatch.setattr(fitting, "LARGE", 100)
    with caplog.at_level("INFO", "textclust"):
        TextClusterer(12, "tfidf").fit(EXAMPLE.text, EXAMPLE.label)
    assert "will take about" in caplog.text


def test_the_display_shows_markup_as_text():
    model = TextClusterer(2, "tfidf").fit(SIX, ["<script>", None, "<b>", None, None, None])
    assert "<script>" not in model._repr_mimebundle_()["text/html"]


cells = st.one_of(
    st.none(), st.integers(0, 3), st.lists(st.sampled_from(["a", "b", "c", "d", "?", "猫"])).map(" ".join)
)


@seeded
@given(st.lists(st.tuples(cells, st.sampled_from([None, None, "x", "y", 7])), max_size=30), st.integers(0, 6))
def test_any_small_table_gets_a_coherent_answer(rows, k):
    texts, labels = ["a b", *(text for text, _ in rows)], [None, *(label for _, label in rows)]
    try:
        model = TextClusterer(k or "auto", "tfidf").fit(texts, labels)
    except ValueError as error:
        assert "Cannot make" in str(error)
        return
    assert len(model.classes_) == (k or len(model.classes_)) == len(set(model.classes_))
    assert list(model.labels_) == list(model.predict(texts))
    assert np.allclose(model.predict_proba(texts).sum(axis=1), [text not in (None, "") for text in texts])
    assert model.suggest(5).index.is_unique


@seeded
@given(st.integers(2, 40), st.integers(1, 4), st.integers(0, 99))
def test_a_score_is_what_it_would_be_without_the_text(n, k, seed):
    rng = np.random.default_rng(seed)
    vectors, members = rng.normal(size=(n, 5)), Assignment(rng.integers(k, size=n), rng.uniform(0.5, 1, n), k)
    without = Assignment(members.cluster, np.r_[0, members.weight[1:]], k)
    assert np.allclose(centroid_scores(vectors, members)[0], centroid_scores(vectors, without)[0])


@seeded
@given(st.integers(2, 700), st.integers(1, 12))
def test_the_neighbours_are_the_nearest(n, m):
    vectors, m = np.random.default_rng(n).normal(size=(n, 4)), min(m, n - 1)
    similar = vectors @ vectors.T - np.diag(np.full(n, np.inf))
    assert (np.sort(nearest(vectors, m)) == np.sort(np.argsort(-similar)[:, :m])).all()


@pytest.mark.parametrize("seed", range(3))
def test_unequal_classes_with_equal_labels_and_a_wrong_one(seed):
    corpus, truth = toy_corpus([600, 100, 40, 20], seed)
    y = np.where(pd.Series(truth).groupby(truth).cumcount() < 8, truth, -1)
    y[np.flatnonzero(truth == 0)[50]] = 1
    clusters = fit_clusters(corpus, y, None).probabilities.argmax(axis=1)
    assert np.mean(clusters == truth) > 0.95


@pytest.mark.skipif(not is_cached("tweet"), reason="TEXTCLUST_DATA does not hold the data sets")
@pytest.mark.parametrize(("job", "least"), [("few", 95), ("discover", 75), ("none", 75)])
def test_very_unequal_real_classes(job, least):
    assert measure("tweet", job, seed=100, quick=False)["score"] > least


def test_an_english_model_marks_other_scripts_as_outliers():
    model = TextClassifier().fit(EXAMPLE.text[:200], EXAMPLE.truth[:200])
    assert model.assign(["这件衣服太小了", "", "Where is my parcel? 😡"]).status.tolist() == [
        "outlier",
        "empty",
        "known",
    ]


def test_twin_labels_do_not_count_as_held_out():
    half = EXAMPLE.label.where(EXAMPLE.label.notna().cumsum() <= 30)
    texts, labels = [*EXAMPLE.text, *(EXAMPLE.text + " ~")], [*EXAMPLE.label, *half]
    assert TextClusterer(9, "tfidf").fit(texts, labels).quality().n_labels == 30


@pytest.mark.parametrize("estimator", [TextClusterer, TextClassifier])
def test_a_class_that_loses_its_only_text_is_left_out(estimator):
    model = estimator(encoder="tfidf").fit(["lost card"] * 3 + ["new loan"], ["b", "b", "c", "a"])
    assert list(model.classes_) == ["a", "b"]


def test_other_spellings_of_no_label():
    for labels, marker in (
        (np.array(["a", np.nan] * 3), "auto"),
        (["a", pd.NA] * 3, pd.NA),
        (["a", "?"] * 3, "?"),
    ):
        assert list(TextClusterer(1, "tfidf", unlabelled=marker).fit(SIX, labels).classes_) == ["a"]
