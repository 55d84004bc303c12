"""The guarantees, on every registered encoder and on a user's own."""

import itertools
import json
import logging
import random
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from textclust import TextClassifier, TextClusterer, load
from textclust.encoders.registry import ENCODERS, make_encoder
from textclust.utils.archive import FORMAT

NAMES = ["auto", *(name for name in ENCODERS if name != "sentence"), "own"]  # "auto" picks "sentence"
VERBS, NOUNS = ["refund", "cancel", "renew"], ["card", "loan", "parcel"]
OPENINGS, ENDINGS = (
    ["please", "can you", "i want to", "how do i"],
    ["today", "now", "for me", "again", "soon"],
)
ROWS = list(itertools.product(OPENINGS, ENDINGS, VERBS, NOUNS))
random.Random(0).shuffle(ROWS)
TEXTS = [f"{opening} {verb} my {noun} {ending}" for opening, ending, verb, noun in ROWS]
BY_VERB, BY_NOUN = [row[2] for row in ROWS], [row[3] for row in ROWS]

CLASS_OF = {"refund": 30, "cancel": "007", "renew": -1}
ODD = ["", None, float("nan"), pd.NA, "  ", 404, "NA", "null", "?!", TEXTS[0], "word " * 3000]
COPY = 9  # where ODD repeats the first text
SCRIPTS = ["退款 申请", "मेरा कार्ड खो गया", "c++ c# 🎉"]


def encoder(name):
    return TfidfVectorizer() if name == "own" else name


def show(labels, n=27):
    return labels[:n] + [None] * (len(labels) - n)


def fit_mixed(name):
    """One fit with most of what can go wrong: odd names, odd cells, a conflict and a shuffled index."""
    labels = show([CLASS_OF[verb] for verb in BY_VERB]) + [None] * (len(ODD) + len(SCRIPTS))
    labels[len(TEXTS) + COPY] = CLASS_OF[next(verb for verb in VERBS if verb != BY_VERB[0])]
    texts = pd.Series([*TEXTS, *ODD, *SCRIPTS], dtype=object)
    texts.index = texts.index[::-1]
    return TextClusterer(4, encoder(name), random_state=5).fit(texts, labels), texts


@pytest.fixture(scope="module", params=NAMES)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def mixed(name):
    python_state, numpy_state = random.getstate(), np.random.get_state()[1].copy()  # noqa: NPY002
    fitted = fit_mixed(name)
    assert random.getstate() == python_state
    assert (np.random.get_state()[1] == numpy_state).all()  # noqa: NPY002
    return fitted


@pytest.mark.parametrize("truth", [BY_VERB, BY_NOUN], ids=["verb", "noun"])
def test_labels_steer(name, truth):
    assert TextClusterer(3, encoder(name)).fit(TEXTS, show(truth)).score(TEXTS, truth) > 0.9


def test_names_come_back_as_given(mixed):
    model, texts = mixed
    assert [(type(c), c) for c in model.classes_[:3]] == [(int, -1), (int, 30), (str, "007")]
    assert model.known_.tolist() == [True, True, True, False]
    assert str(model.classes_[3]) not in ("-1", "30", "007")
    probabilities = model.predict_proba(TEXTS)
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert list(model.classes_[probabilities.argmax(axis=1)]) == list(model.predict(TEXTS))
    assert list(model.labels_) == list(model.predict(texts))


def test_odd_cells_keep_their_rows(mixed):
    model, texts = mixed
    assert len(model.labels_) == len(model.transform(texts)) == len(texts)
    odd = model.labels_[len(TEXTS) :]
    assert [label is None for label in odd] == [True] * 5 + [False] * (len(odd) - 5)
    assert odd[COPY] == model.labels_[0]
    assert list(model.predict([None])) == [None] and len(model.predict([])) == 0


def test_any_container_but_a_bare_string(mixed):
    model, _ = mixed
    for texts in (np.array(TEXTS), pd.Series(TEXTS, index=TEXTS), tuple(TEXTS), pd.DataFrame({"t": TEXTS})):
        assert list(model.predict(texts)) == list(model.labels_[: len(TEXTS)])
    with pytest.raises(TypeError, match="as a list"):
        model.predict("one text")


def test_a_prediction_ignores_its_batch(mixed):
    model, _ = mixed
    together = model.predict_proba(["word " * 3000, *TEXTS[:40][::-1]])[-1]
    assert np.allclose(model.predict_proba(TEXTS[:1])[0], together, atol=1e-4)


def test_a_reloaded_model_is_the_same(mixed, name, tmp_path):
    model, texts = mixed
    model.save(path := tmp_path / "model.textclust")
    again = load(path, encoder=TfidfVectorizer() if name == "own" else None)
    assert (again.predict_proba(texts) == model.predict_proba(texts)).all()
    assert again.assign(texts).equals(model.assign(texts)) and again.describe().equals(model.describe())
    assert [(type(c), c) for c in again.labels_] == [(type(c), c) for c in model.labels_]
    with zipfile.ZipFile(path) as archive:
        assert json.loads(archive.read("model.json"))["format"] == FORMAT
        assert all(member.endswith((".npy", ".json")) for member in archive.namelist())


def test_a_fitted_model_explains_itself(mixed):
    model, texts = mixed
    assert model.describe()["size"].sum() == len(texts) - 5
    suggested = model.suggest(10)
    assert len(suggested) == 10 and suggested.index.is_unique
    assert [str(text) for text in texts.iloc[suggested.index]] == suggested.text.tolist()
    assert "007" in model._repr_mimebundle_()["text/html"]


@pytest.fixture(scope="module")
def elsewhere():
    """Each encoder's probabilities from another process, which fits them in the opposite order."""
    code = (
        "import json, runpy, sys; c = runpy.run_path(sys.argv[1]); print(json.dumps("
        "{n: c['fit_mixed'](n)[0].predict_proba(c['TEXTS']).tolist() for n in c['NAMES'][::-1]}))"
    )
    return json.loads(
        subprocess.run([sys.executable, "-c", code, __file__], capture_output=True, check=True).stdout
    )


def test_a_seed_gives_one_result(mixed, name, elsewhere):
    assert np.allclose(mixed[0].predict_proba(TEXTS), elsewhere[name], atol=1e-5)


FIVE = ["lost my card", "my card was stolen", "where is my parcel", "the parcel is late", "reset my password"]


@pytest.mark.parametrize(
    "labels", [["card", None, "parcel", None, None], ["card", "card", None, None, None], None], ids=str
)
def test_tiny_jobs_work_or_say_what_would(name, labels):
    model = TextClusterer(encoder=encoder(name))
    if getattr(make_encoder(encoder(name), FIVE), "needs_labels", False) and labels is None:
        with pytest.raises(ValueError, match="auto"):
            model.fit(FIVE, labels)
        return
    model.fit(FIVE, labels)
    assert all(label in (None, found) for label, found in zip(labels or [], model.labels_))
    assert np.allclose(model.predict_proba(FIVE).sum(axis=1), 1)


def test_impossible_requests_say_what_is_possible(name):
    for k in (1, 6):
        with pytest.raises(ValueError, match="from 2 to 5"):
            TextClusterer(k, encoder(name)).fit(FIVE + FIVE, ["a", "b", *[None] * 8])


def test_the_classifier_learns_and_reloads(name, tmp_path):
    truth = [CLASS_OF[verb] for verb in BY_VERB]
    model = clone(TextClassifier(encoder(name), batch_size=8)).fit(TEXTS[:120], truth[:120])
    assert model.score(TEXTS[120:], truth[120:]) > 0.9
    model.save(path := tmp_path / "model.textclust")
    again = load(path, encoder=TfidfVectorizer() if name == "own" else None)
    assert (again.predict_proba(TEXTS) == model.predict_proba(TEXTS)).all()


# The remaining guarantees do not pass through the encoder.


def test_conflicting_labels_are_reported(caplog):
    with caplog.at_level(logging.WARNING):
        model = TextClusterer(2, "tfidf").fit(
            [*FIVE, FIVE[0], FIVE[0]], ["b", None, "b", None, None, "a", "a"]
        )
    assert "conflicting" in caplog.text and FIVE[0] in caplog.text
    assert list(model.labels_[[0, 5, 6]]) == ["a"] * 3


def test_every_script_reaches_keywords_and_plots():
    texts = [f"{text} {number}" for number, text in enumerate(SCRIPTS * 12)]
    model = TextClusterer(3, "tfidf").fit(texts)
    shown = " ".join(word for words in model.describe().keywords for word in words)
    assert all(word in shown for word in ["退款", "कार्ड", "c++", "c#", "🎉"])
    assert any("退款" in label.get_text() for label in model.plot().texts)


@pytest.mark.parametrize(
    "estimator", [TextClusterer(3, "tfidf"), TextClassifier("tfidf")], ids=lambda e: e.kind
)
def test_pipeline_and_grid_search(estimator):
    pipeline = make_pipeline(FunctionTransformer(lambda texts: [text.upper() for text in texts]), estimator)
    grid = {f"{pipeline.steps[-1][0]}__encoder": ["bow", "tfidf"]}
    labels = [label if row % 3 == 0 else None for row, label in enumerate(BY_NOUN)]
    search = GridSearchCV(pipeline, grid, cv=KFold(2), error_score="raise").fit(TEXTS, labels)
    assert search.best_score_ > 0.9
    assert search.predict(["renew my loan today"])[0] == "loan"


def test_a_network_is_tested_on_labels_that_a_copy_did_not_see():
    quality = TextClusterer(3, "nbow").fit(TEXTS, show(BY_NOUN, 75)).quality()
    assert quality.n_labels == 25 and quality.accuracy > 0.9 and quality.baseline > 0.8
