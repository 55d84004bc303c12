"""`compare` takes any encoder and any labelled texts, and a network's own figures do not flatter it."""

from itertools import product
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from textclust import TextClusterer
from textclust.encoders.nbow import NBOW
from textclust.experiments import compare
from textclust.experiments.jobs import JOBS
from textclust.nn.backend import keras
from textclust.training import semisupervised

NOUNS = ["card", "loan", "parcel"]
PARTS = list(product(["lost", "late", "new", "wrong", "old"], NOUNS, ["today", "again", "now", "here"]))
TEXTS, TRUTH = [" ".join(parts) for parts in PARTS], [noun for _, noun, _ in PARTS]


def network(*layers):
    words = keras.layers.Embedding(50, 8, keras.initializers.RandomUniform(-0.02, 0.02, seed=0))
    start = [keras.Input((3,), dtype="int32"), words]
    return keras.Sequential([*start, *layers, keras.layers.GlobalAveragePooling1D()])


def test_a_keras_model_is_trained_by_the_thesis_loop_and_left_as_it_was(monkeypatch):
    monkeypatch.setattr(semisupervised, "THESIS_EPOCHS", 2)
    model = network()
    weights = model.get_weights()
    table = compare({"blind": CountVectorizer(stop_words=NOUNS), "mine": model}, TEXTS, TRUTH, seeds=2)
    assert table.method.to_dict() == {"blind": "k-means", "mine": "thesis's loop"}
    assert table["mean"]["blind"] < 0.05 and table["mean"]["mine"] > 0.2
    assert all(map(np.array_equal, weights, model.get_weights()))


@pytest.mark.parametrize("protocol", ["thesis", *JOBS])
def test_equal_encoders_tie_whatever_the_classes_are_called(protocol):
    truth = pd.Series([{"card": -1, "loan": "NA", "parcel": 7}[noun] for noun in TRUTH], range(60, 0, -1))
    table = compare({"a": "tfidf", ("b", 2): lambda seed: "tfidf"}, TEXTS, truth, protocol, [100, 101])
    assert table.index.tolist() == ["a", ("b", 2)] and table.p.iloc[1] == 1
    assert table.scores.iloc[0] == table.scores.iloc[1] and np.mean(table.scores["a"]) == table["mean"]["a"]


def test_one_seed_gives_no_interval_and_no_test():
    table = compare({"a": "bow", "b": "tfidf"}, TEXTS, TRUTH, seeds=1)
    assert table[["low", "high", "p"]].isna().all(axis=None) and table["mean"].notna().all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"encoders": ["nbow"]}, "must be a dict"),
        ({"encoders": {"a": "nbow", "b": "nbwo"}}, "no encoder called 'nbwo'"),
        ({"encoders": {"net": "nbow"}, "protocol": "none"}, "'net' learns from labels"),
        ({"protocol": "half"}, "'thesis' or 'few'"),
        ({"protocol": "few", "metric": "hidden_ami"}, "metric must be"),
        ({"seeds": 0}, "from 1 up"),
        ({"seeds": [1, 1]}, "distinct"),
        ({"truth": TRUTH[1:]}, "60 texts but 59"),
        ({"truth": [None, *TRUTH[1:]]}, "position 0 has none"),
        ({"truth": ["card"] * 60}, "two or more classes"),
        ({"texts": [" ", *TEXTS[1:]]}, "position 0 is empty"),
    ],
)
def test_a_mistake_is_named(change, message):
    with pytest.raises((TypeError, ValueError), match=message):
        compare(**{"encoders": {"a": "tfidf"}, "texts": TEXTS, "truth": TRUTH} | change)


def fit_with_labels(encoder, n_labels, noise=0.0):
    """A model of 600 texts, how many networks it trained, and its true accuracy."""
    rng = np.random.default_rng(100)
    nouns = rng.choice(NOUNS, 600, p=[0.5, 0.3, 0.2])
    texts = [f"w{row % 25} {noun} v{row // 25}" for row, noun in enumerate(nouns)]
    truth = np.where(rng.random(600) < noise, rng.choice(NOUNS, 600), nouns)
    shown = rng.permutation(600) < n_labels
    with mock.patch.object(semisupervised, "train_clusterer", wraps=semisupervised.train_clusterer) as train:
        model = TextClusterer(3, encoder).fit(texts, np.where(shown, truth, None))
    return model, train.call_count, np.mean((model.labels_ == truth)[~shown])


@pytest.mark.parametrize("flaw", ["the teacher is wrong", "the network cannot learn"])
def test_a_network_is_trained_once_if_it_copies_its_teacher_and_is_never_flattered(flaw):
    blind = flaw == "the network cannot learn"
    encoder = network(keras.layers.Cropping1D((0, 2))) if blind else NBOW(dim=8)
    model, trainings, accuracy = fit_with_labels(encoder, 240, noise=0 if blind else 0.5)
    assert trainings == 1 + blind and accuracy < 0.75
    assert abs(model.quality().accuracy - accuracy) < 0.12
    assert abs(model.assignments_.confidence.mean() - accuracy) < 0.12


def test_a_network_that_learned_mostly_from_labels_is_tested_by_a_second_one():
    assert fit_with_labels(NBOW(dim=8), 400)[1] == 2
