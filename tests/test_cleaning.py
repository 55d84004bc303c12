"""Noise must change no result, and cleaning must eat no meaning. Every input here is model-written."""

import logging
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textclust import TextClassifier, TextClusterer, load
from textclust.evaluation.metrics import ami
from textclust.example import load_example
from textclust.model.data import read_training_data
from textclust.text.cleaning import HAS_WORD, Cleaner

EXAMPLE = load_example()
FIRST = ["Asha", "Boris", "Carmen", "Dev", "Elif", "Femi", "Greta", "Hugo", "Ines", "Jun", "Kofi"]
LAST = [
    "Abara",
    "Berg",
    "Costa",
    "Dunn",
    "Eze",
    "Fuchs",
    "Grey",
    "Haas",
    "Ito",
    "Jung",
    "Kaya",
    "Lund",
    "Moss",
]


def name(n):
    return f"{FIRST[n % 11]} {LAST[n % 13]}"


NOISE = {
    "footers": lambda text, n: (
        text
        + [
            "\n\n--\nGet the Postbird app for your tablet",
            "\n\nPlease think of the trees before you print this. Views are the writer's own.",
            "\r\n\r\nVon meinem Tablet gesendet",
        ][n % 3]
    ),
    "glued footer": lambda text, n: f"{text.rstrip('.?!')} Posted through the Helpwell mobile portal",
    "signatures": lambda text, n: (
        f"{text}\nWarm wishes,\n{name(n)}\nBuyer, {LAST[n % 7]} Ltd\n+1 555 01{n % 97}"
    ),
    "slots": lambda text, n: f"{text} - Logged by {name(n)} on {n % 28 + 1}/3/2026 for quality checks",
    "Chinese footer": lambda text, n: f"{text}\n本邮件含有保密信息。如果误收，请立即删除。",
    "warning": lambda text, n: f"[EXTERNAL] Careful: this came from outside the company.\n{text}",
    "ticket": lambda text, n: f"Fwd: [Case #{n * 37}] RE: {text}",
    "table": lambda text, n: (
        "<html><head><style>td {color: red}</style></head><body><table><tr>"
        f'<td class="x{n}"><font face="Verdana">{text}</font></td></tr></table></body></html>'
    ),
    "forum": lambda text, n: f"[quote=user{n}][b]{text}[/b][/quote]",
    "links": lambda text, n: f"{text} www.example.org/t/{n}?ref=mail {FIRST[n % 11]}@example.org",
    "ids": lambda text, n: f"{n * 2654435761 % 16**8:08x}-41d2-9a07-{n:012d} {text}",
    "handles": lambda text, n: f"@{LAST[n % 3]}Stores {text}",
}


def noisy(kind):
    """The example's texts, two in five of them with noise."""
    return [NOISE[kind](text, n) if n % 5 < 2 else text for n, text in enumerate(EXAMPLE.text)]


def cleaned(texts, labels=None):
    data = read_training_data(texts, labels)
    return [data.texts[row] for row in data.rows]


@pytest.mark.parametrize("kind", NOISE)
def test_noise_is_removed(kind):
    pairs = zip(cleaned(noisy(kind), EXAMPLE.label), cleaned(EXAMPLE.text))
    assert np.mean([found.strip(" .?!") == plain.strip(" .?!") for found, plain in pairs]) > 0.96


def test_noise_changes_no_result_unless_it_is_kept():
    texts = [NOISE[list(NOISE)[n % 12]](text, n // 12) for n, text in enumerate(EXAMPLE.text)]
    plain, found, raw = (
        ami(EXAMPLE.truth, TextClusterer(clean=clean).fit(rows).labels_)
        for rows, clean in [(EXAMPLE.text, True), (texts, True), (texts, False)]
    )
    assert found > plain - 0.05 > raw + 0.1
    plain, found = (
        np.mean(TextClusterer().fit(rows, EXAMPLE.label).labels_ == EXAMPLE.truth)
        for rows in (EXAMPLE.text, texts)
    )
    assert found > plain - 0.02


@pytest.mark.parametrize(
    "extra",
    [
        [
            "Why does my <div> overflow its <td>?",
            "Is <br> or <br/> right?",
            "@Override fails on a List<String>",
        ],
        ["Nothing else to add."] * 80 + [f"{text} Nothing else to add." for text in EXAMPLE.text[:20]],
        [f"Your export is ready. It has {n} rows." for n in range(200)],
        [f"Access was granted to a new colleague.\n{name(n)}" for n in range(100)],
        [f"Dreadful. {text}" for text in EXAMPLE.text[:100]],
        [f"I would not recommend {text}" for text in EXAMPLE.text[:100].str.lower()],
        [f"[Gift cards] {text}" for text in EXAMPLE.text[EXAMPLE.truth == "gift cards"]],
    ],
)
def test_meaning_is_kept(extra):
    assert cleaned([*extra, *EXAMPLE.text])[: len(extra)] == extra


@pytest.mark.parametrize("variants", [1, 12])
def test_a_recurring_sentence_stays_if_the_labels_follow_it(variants):
    ways = ["buy", "order", "shop", "pay", "call", "ask", "write", "look", "browse", "book", "try", "come"]
    texts = [
        f"{text}\nI will {['gladly', 'never'][n % 2]} {ways[n // 2 % variants]} again."
        for n, text in enumerate(EXAMPLE.text)
    ]
    labels = [n % 2 if n < 80 else None for n in range(600)]
    assert all(text.endswith("again.") for text in cleaned(texts, labels))
    assert sum(text.endswith("again.") for text in cleaned(texts)) < 150


def test_the_model_shows_originals_says_what_it_ignored_and_cleans_new_texts(tmp_path, caplog):
    texts = noisy("footers")
    with caplog.at_level(logging.INFO, "textclust"):
        model = TextClusterer(encoder="tfidf").fit(texts, EXAMPLE.label)
    assert "boilerplate in 240 rows" in caplog.text
    shown = [*model.describe().examples.sum(), *model.candidates().examples.sum()]
    assert model.assignments_.text.tolist() == texts and set(shown) <= set(texts)
    assert all(texts[row] == text for row, text in model.suggest().text.items())
    model.save(tmp_path / "model.textclust")
    for copy in (model, load(tmp_path / "model.textclust"), pickle.loads(pickle.dumps(model))):
        assert np.allclose(*copy.predict_proba(["my zip broke", NOISE["footers"]("my zip broke", 1)]))


def test_a_classifier_cleans_too():
    for clean in (True, False):
        model = TextClassifier("tfidf", clean=clean).fit(noisy("warning"), EXAMPLE.truth)
        assert np.allclose(*model.predict_proba(["late", NOISE["warning"]("late", 0)])) == clean


PIECES = [
    "<p>",
    "</p>",
    "<br>",
    "[b]",
    "[/b]",
    "**",
    "Re:",
    "@ann",
    "http://a.b",
    "1234567",
    "\n",
    " ",
    ".",
    "&lt;",
]


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(st.sampled_from([*PIECES, "Sent by Jo"]) | st.text(max_size=4), min_size=1).map("".join))
def test_no_text_is_cleaned_to_nothing(text):
    [found], _ = Cleaner(True, ["sent by *"]).clean([text])
    assert found == text or HAS_WORD.search(found)
