"""The four networks and their training, at the edges."""

import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone

from textclust.encoders.dcnn import DCNN
from textclust.encoders.lstm import LSTM
from textclust.encoders.nbow import NBOW
from textclust.encoders.network import KerasEncoder
from textclust.encoders.tcnn import TCNN
from textclust.nn.backend import keras
from textclust.training.semisupervised import train_clusterer
from textclust.training.supervised import train_classifier
from textclust.utils.arrays import UNLABELLED

TEXTS = ["lost my card", "need a loan", "my card is lost", "a loan please", "\u200b"]
Y = np.array([0, 1, UNLABELLED, UNLABELLED, UNLABELLED])
NETWORKS = [NBOW(dim=8), LSTM(dim=8), TCNN(dim=8, filters=16), DCNN(dim=8), DCNN(dim=8, n_layers=3, height=2)]
BRIEFLY = {"epochs": 2, "pretrain_epochs": 5}


@pytest.mark.parametrize("network", NETWORKS, ids=repr)
def test_a_trained_network_ignores_padding_and_survives_pickling(network):
    encoder = clone(network).fit(TEXTS)
    history = train_classifier(encoder, TEXTS, Y, epochs=40).history
    assert np.mean([epoch["loss"] for epoch in history[-10:]]) < np.mean([e["loss"] for e in history[:10]])
    texts = [*TEXTS, "card " * 30, "lost my card " * 20]
    together = encoder.transform(texts)
    assert np.allclose(together, np.concatenate([encoder.transform([text]) for text in texts]), atol=1e-5)
    assert np.array_equal(pickle.loads(pickle.dumps(encoder)).transform(texts), together)


def test_a_huge_text_is_cut_and_reported_once(caplog):
    texts = [*TEXTS, " ".join(f"w{i}" for i in range(50_000))]
    encoder = NBOW(dim=8).fit(texts)
    assert len(encoder.vocabulary_.words) < 2 * encoder.max_tokens
    assert encoder.sequences(texts).lengths.max() == encoder.max_tokens
    encoder.transform(texts)
    assert caplog.messages == ["1 of 6 texts were cut to their first 200 tokens."]


@pytest.mark.parametrize("loop", ["default", "thesis"])
@pytest.mark.parametrize(
    ("y", "k"), [(Y, 2), (Y, 5), ([0, -1, -1, -1, -1], 1), ([0, -1, -1, -1, -1], 2), ([0, 1, 0, 1, 1], 3)]
)
def test_five_texts(loop, y, k):
    found = train_clusterer(NBOW(dim=8).fit(TEXTS), TEXTS, np.array(y), k, loop=loop, **BRIEFLY)
    assert found.centroids.shape == (k, 100) and np.isfinite(found.centroids).all()
    distances = np.linalg.norm(found.latent[:, None] - found.centroids, axis=2)
    assert np.allclose(distances[range(5), found.clusters], distances.min(axis=1), atol=1e-2)


@pytest.mark.parametrize(
    ("y", "settings", "message"),
    [
        (np.full(5, UNLABELLED), {}, '"tfidf"'),
        (Y, {"n_clusters": 1}, "2 to 5 clusters"),
        (Y, {"n_clusters": 6}, "2 to 5 clusters"),
        (Y, {"loop": "fast"}, '"thesis"'),
        (Y, {"alpha": 2}, "0 to 1"),
        (Y, {"margin": -1}, "0 or more"),
    ],
)
def test_impossible_requests_say_what_is_possible(y, settings, message):
    with pytest.raises(ValueError, match=message):
        train_clusterer(NBOW(dim=8).fit(TEXTS), TEXTS, y, **{"n_clusters": 2} | settings)


@pytest.mark.parametrize("network", NETWORKS[:2], ids=repr)
def test_the_thesis_loop_takes_its_margin_from_the_labelled_texts(network):
    start = train_clusterer(
        clone(network).fit(TEXTS), TEXTS, Y, 2, loop="thesis", epochs=0, pretrain_epochs=0
    )
    assert start.settings.margin == pytest.approx(np.sum((start.latent[0] - start.latent[1]) ** 2) / 2, 1e-4)


def own_model(*last_layers):
    layers = keras.layers
    first = [
        keras.Input((None,), dtype="int32"),
        layers.Embedding(20, 8, mask_zero=True),
        layers.Dropout(0.2),
    ]
    return keras.Sequential([*first, *last_layers])


def test_an_own_model_is_trained_repeatably_and_left_unchanged():
    model = own_model(
        keras.layers.GlobalAveragePooling1D(),
        keras.layers.BatchNormalization(),
        keras.layers.Lambda(lambda x: 2 * x),
        keras.layers.Dense(4, kernel_regularizer="l2"),
    )
    before = [variable.numpy() for variable in model.variables]
    first, second = (clone(KerasEncoder(model)).fit(TEXTS) for _ in range(2))
    untrained = first.transform(TEXTS)
    latent, again = (train_clusterer(e, TEXTS, Y, 2, **BRIEFLY).latent for e in (first, second))
    assert np.array_equal(latent, again) and not np.allclose(latent, untrained)
    assert all(np.array_equal(old, new) for old, new in zip(before, model.variables, strict=True))
    assert np.array_equal(KerasEncoder(model).set_state(first.get_state()).transform(TEXTS), latent)


def test_an_unusable_own_model_is_explained():
    with pytest.raises(ValueError, match="pooling layer") as error:
        KerasEncoder(own_model()).fit(TEXTS)
    assert "\n" not in str(error.value)
    with pytest.raises(ValueError, match="not built"):
        KerasEncoder(keras.Sequential([keras.layers.Embedding(20, 8)])).fit(TEXTS)


FIT = f"""
import numpy as np
from textclust.encoders.lstm import LSTM
from textclust.training.semisupervised import train_clusterer
texts, y = {ascii(TEXTS)}, np.array({Y.tolist()})
latent = train_clusterer(LSTM(dim=8, seed=3).fit(texts), texts, y, 3, seed=3, **{BRIEFLY}).latent.tolist()
"""


def test_another_process_is_silent_and_agrees_and_global_random_state_is_untouched():
    other = subprocess.run([sys.executable, "-c", FIT + "print(latent)"], capture_output=True, text=True)
    states, here = pickle.dumps((random.getstate(), np.random.get_state())), {}  # noqa: NPY002
    exec(FIT, here)
    assert (other.stdout.strip(), other.stderr) == (str(here["latent"]), "")
    assert pickle.dumps((random.getstate(), np.random.get_state())) == states  # noqa: NPY002
