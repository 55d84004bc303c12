"""Encoders of words, queries on their vectors, files of them, and networks that start from them."""

import gzip
import pickle
import sys
from collections import Counter

import numpy as np
import pytest
from gensim.models import KeyedVectors, Phrases
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

from textclust import TextClassifier, TextClusterer, load
from textclust.cli import main
from textclust.encoders.registry import encoder_class
from textclust.encoders.word_vectors import fasttext
from textclust.encoders.word_vectors.cooccurrence import cooccurrences
from textclust.encoders.word_vectors.files import read_vectors
from textclust.encoders.word_vectors.lexicon import Lexicon
from textclust.encoders.word_vectors.phrases import DISCOUNT
from textclust.experiments.survey import corpora
from textclust.text.vocabulary import Vocabulary

NOUNS = ["card", "loan", "parcel"]
TEXTS = [
    f"{verb} my {noun} {end}" for verb in ["refund", "cancel"] for end in ["now", "soon"] for noun in NOUNS
]
LABELS = [text.split()[2] for text in TEXTS]
GIVEN = Lexicon(["Card", "loan", "card", "parcel", "café"], np.arange(15, dtype=np.float32).reshape(5, 3) - 4)


def new(name, **settings):
    return encoder_class(name)(**settings)


def keyed(words):
    vectors = KeyedVectors(words.vectors.shape[1])
    vectors.add_vectors(words.words, words.vectors)
    return vectors


def test_offsets_agree_with_gensim(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    grid = rng.normal(size=(20, 1, 8)) + rng.normal(size=(2, 8)) + rng.normal(0, 0.4, (20, 2, 8))
    words = Lexicon([f"{stem}{form}" for stem in range(20) for form in "ab"], np.float32(grid.reshape(40, 8)))
    lines = [f"{i}A {i}b {j}a {j}b" for i in range(21) for j in range(21) if i != j]
    (path := tmp_path / "questions").write_text("\n".join([": places", *lines[:99], ": gram1", *lines[99:]]))
    monkeypatch.setattr(corpora, "fetch", lambda _: path)
    monkeypatch.setattr(corpora, "CANDIDATES", 37)

    ours, theirs = corpora.score_analogies(words, corpora.load_analogies()), keyed(words)
    accuracy, (places, *_) = theirs.evaluate_word_analogies(path, restrict_vocab=37)
    assert 0.2 < ours["known"] == accuracy < 0.9
    assert ours["semantic"] == len(places["correct"]) / len(places["correct"] + places["incorrect"])
    assert ours["all"] == theirs.evaluate_word_analogies(path, restrict_vocab=37, dummy4unknown=True)[0]
    assert dict(words.nearest("3a")) == pytest.approx(dict(theirs.most_similar("3a")), abs=1e-5)
    answers = dict(theirs.most_similar(["1b", "2a"], ["1a"]))
    assert dict(words.analogy("1a", "1b", "2a")) == pytest.approx(answers, abs=1e-5)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.lists(st.sampled_from("abcx"), max_size=7), min_size=1, max_size=4), st.integers(1, 8))
def test_cooccurrences_equal_a_plain_count(sentences, window):
    expected = np.zeros((3, 3))
    for sentence in sentences:
        rows = ["abc".index(word) for word in sentence if word != "x"]
        for i, j in np.ndindex(len(rows), len(rows)):
            if 0 < abs(i - j) <= window:
                expected[rows[i], rows[j]] += 1 / abs(i - j)
    texts = [" ".join(sentence) for sentence in sentences]
    assert np.allclose(cooccurrences(Vocabulary(words=list("abc")), texts, window).toarray(), expected)


def test_phrases_are_joined_as_gensim_joins_them_and_are_saved():
    texts = 12 * ["in new york city", "in a city", "a new card"] + ["new"]
    encoder = new("word2vec", dim=4, phrases=0.2, epochs=1).fit(texts)
    sentences = [text.split() for text in texts]
    joined = Phrases(sentences, min_count=DISCOUNT, threshold=0.2, delimiter=" ")[sentences]
    counts = Counter(word for sentence in joined for word in sentence)
    assert set(encoder.word_vectors()) == {word for word in counts if counts[word] > 1} > {"new york"}
    assert np.array_equal(
        new("word2vec").set_state(encoder.get_state()).transform(texts), encoder.transform(texts)
    )


def test_fasttext_builds_gensims_vector_for_an_unseen_word(monkeypatch):
    models, train = [], fasttext.train
    monkeypatch.setattr(fasttext, "train", lambda model, *rest: models.append(model) or train(model, *rest))
    encoder = new("fasttext", dim=8, characters=3, epochs=2).fit(["café crème", "décaféiné"])
    words = encoder.word_vectors(["caféiné", "xyz"])
    assert np.allclose(words["caféiné"], models[0].wv["caféiné"], atol=1e-4) and "xyz" not in words
    assert len(new("fasttext", max_pieces=9, epochs=1).fit(TEXTS).get_state()["piece_vectors"]) == 9


@pytest.mark.parametrize("memory", [False, True])
def test_a_paragraph_vector_depends_on_its_text_alone(memory):
    encoder = new("doc2vec", dim=8, memory=memory, subsample=0, epochs=5).fit(TEXTS)
    vectors = encoder.transform([*TEXTS, "unheard"])
    assert vectors[:-1].any(axis=1).all() and not vectors[-1].any()
    for again in encoder, pickle.loads(pickle.dumps(encoder)), clone(encoder).set_state(encoder.get_state()):
        assert np.array_equal(again.transform(TEXTS[::-1])[::-1], vectors[:-1])


@pytest.mark.parametrize("name", ["ngram", "word2vec", "fasttext", "doc2vec", "glove", "pmi"])
def test_hardly_any_words(name):
    for texts in ["a"], ["a", "b", "?"]:
        assert np.isfinite(new(name).fit(texts).transform(["a b", "?"]).sum())
    with pytest.raises(ValueError, match="no words"):
        new(name).fit(["?", "!"])


@pytest.mark.parametrize("settings", [{"negative": 0}, {"negative": 0, "skip_gram": False, "max_words": 1}])
def test_hierarchical_softmax(settings):
    assert new("word2vec", dim=4, epochs=2, **settings).fit_transform(TEXTS).all()


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("word2vec", "window", 0),
        ("word2vec", "dim", 0),
        ("word2vec", "negative", -1),
        ("word2vec", "max_words", 0),
        ("doc2vec", "epochs", 0),
        ("fasttext", "characters", 2),
        ("glove", "draws", 0),
        ("pmi", "window", 0),
        ("ngram", "words", -1),
    ],
)
def test_impossible_settings_are_named(name, setting, value):
    with pytest.raises(ValueError, match=f"{setting} must be"):
        new(name, **{setting: value}).fit(TEXTS)


@pytest.mark.parametrize("name", ["glove.txt", "w2v.vec", "w2v.txt.gz", "w2v.bin", "w2v.bin.gz"])
def test_each_format_is_read(tmp_path, name):
    keyed(GIVEN).save_word2vec_format(str(tmp_path / name), binary=".bin" in name, write_header="w2v" in name)
    words = read_vectors(tmp_path / name)
    assert words.words == ["card", "loan", "parcel", "café"]
    assert np.array_equal(words.vectors, GIVEN.vectors[[0, 1, 3, 4]])
    assert list(read_vectors(tmp_path / name, ["café", "fee"])) == ["café"]
    assert not read_vectors(tmp_path / name, ["fee"])
    assert list(read_vectors(tmp_path / name, limit=2)) == ["card", "loan"]


def test_untidy_text_is_read(tmp_path):
    (path := tmp_path / "v.txt").write_bytes(
        b"\xef\xbb\xbfa 1 2 \r\n\r\n. . 3 4\r\n\xff 5 6\r\na 0 0\r\nb 7 8"
    )
    words = read_vectors(path)
    assert len(words) == 3 and words["a"].tolist() == [1, 2] and words["b"].tolist() == [7, 8]


BAD_FILES = {
    "empty.txt": b"",
    "table.csv": b"text,label\nlost my card,card\n",
    "prose.txt": b"lost my card\nwhere is it\n",
    "ragged.txt": b"card 1 2\nloan 3\n",
    "nan.txt": b"card 1 nan\n",
    "cut.txt": b"2 2\ncard 1 2\n",
    "cut.bin": b"2 2\ncard " + bytes(8),
    "binary.txt": b"1 2\ncard " + bytes(8),
    "fasttext.bin": b"\xba\x16\x4f\x2f" + bytes(99),
    "cut.txt.gz": gzip.compress(b"card 1 2\n")[:-9],
    "plain.txt.gz": b"card 1 2\n",
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_gets_one_line(tmp_path, name):
    (tmp_path / name).write_bytes(BAD_FILES[name])
    with pytest.raises(ValueError, match=f"^Cannot read word vectors from .*{name}: .* file.$"):
        read_vectors(tmp_path / name)


@pytest.mark.parametrize(("name", "width"), [("nbow", 3), ("lstm", 3), ("tcnn", 3), ("dcnn", 4)])
def test_a_network_takes_the_width_and_direction_of_its_vectors(name, width):
    encoder = clone(new(name, word_vectors=GIVEN)).fit(TEXTS)
    table, (row,) = encoder.network_.words.table.numpy(), encoder.vocabulary_.encode(["card"])[0]
    assert table.shape[1] == width and np.allclose(table[row, :3] / -table[row, 0], GIVEN["Card"] / 4)
    assert np.array_equal(new(name).set_state(encoder.get_state()).transform(TEXTS), encoder.transform(TEXTS))


def test_a_name_or_an_unfitted_encoder_is_fitted_on_the_same_texts():
    unfitted = new("pmi")
    sources = ["PMI", unfitted, new("pmi").fit(TEXTS)]
    first, *others = (clone(new("nbow", word_vectors=source)).fit_transform(TEXTS) for source in sources)
    assert all(np.array_equal(first, other) for other in others) and not unfitted.is_fitted


def test_a_saved_clusterer_opens_without_its_file(tmp_path):
    keyed(GIVEN).save_word2vec_format(str(file := tmp_path / "vectors.txt"))
    model = TextClusterer(3, new("nbow", word_vectors=file)).fit(TEXTS, LABELS[:6] + [None] * 6)
    model.save(tmp_path / "model")
    file.unlink()
    assert np.array_equal(load(tmp_path / "model").predict_proba(TEXTS), model.predict_proba(TEXTS))


def test_a_saved_classifier_opens_without_its_encoder(tmp_path):
    source = new("pmi", dim=4).fit(["my card", "my old loan", "a new card", "a new loan"])
    model = clone(TextClassifier(new("nbow", word_vectors=source), epochs=1)).fit(TEXTS, LABELS)
    assert model.encoder_.word_vectors is source and model.encoder_.width == 4
    model.save(tmp_path / "model")
    again = load(tmp_path / "model")
    assert np.array_equal(again.predict_proba(TEXTS), model.predict_proba(TEXTS))
    with pytest.raises(ValueError, match="Set word_vectors again"):
        again.fit(TEXTS, LABELS)


def test_a_network_saved_before_the_setting_existed_opens():
    encoder = new("nbow", dim=4).fit(TEXTS)
    state = {part: encoder.get_state()[part] for part in ("vocabulary", "weights")}
    assert np.array_equal(new("nbow", dim=4).set_state(state).transform(TEXTS), encoder.transform(TEXTS))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing.txt", "Give a path, or one of .*word2vec"),
        ("nbow", "Found no word vectors"),
        (3, "got int"),
        ({"carte": [1.0]}, "none of the texts' words"),
        ({"card": [np.nan]}, "finite numbers"),
        ({"card": [1.0], "loan": [1.0, 2.0]}, "same length"),
    ],
)
def test_unusable_vectors_say_why(source, message):
    with pytest.raises((ValueError, TypeError), match=message):
        new("nbow", word_vectors=source).fit(TEXTS)


def test_a_missing_gensim_is_named_with_its_remedy(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "gensim", None)
    monkeypatch.delitem(sys.modules, "textclust.encoders.word_vectors.backend", raising=False)
    (source := tmp_path / "in.csv").write_text("text\nlost card\nlate parcel\nlost parcel\n")
    assert main(["cluster", str(source), "-o", str(tmp_path / "out.csv"), "--encoder", "word2vec"]) == 1
    assert "python .ci/build_gensim.py" in capsys.readouterr().err
