"""Reading labels, in Python and from a file's cells."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from textclust import TextClusterer
from textclust.labels import MARKERS, read_labels
from textclust.tables.labels import class_key, merge_labels, near_twins


def cells(counts):
    return list(Counter(counts).elements())


def in_python(labels, unlabelled="auto"):
    return set(read_labels(labels, ["a text"] * len(labels), unlabelled)[0])


def in_a_file(labels, unlabelled="auto"):
    return set(merge_labels(labels, unlabelled)) - {None}


both = pytest.mark.parametrize("classes_of", [in_python, in_a_file])


@both
@pytest.mark.parametrize(
    "word", ["NA", "n/a", "#N/A", "#REF!", "NULL", "nan", "<NA>", "\\N", "-", "?", "None", "TBD"]
)
def test_a_placeholder_is_blank_on_most_rows_and_a_class_on_a_few(classes_of, word, caplog):
    assert classes_of(cells({word: 3, "tax": 5, None: 92})) == {word, "tax"}
    assert classes_of(cells({word: 3, "tax": 97})) == {word, "tax"}
    assert "read as blank" not in caplog.text
    assert classes_of(cells({word: 88, "tax": 6, "rent": 6})) == {"tax", "rent"}
    assert f"{word!r}, on 88 rows, is read as blank" in caplog.text


@both
@pytest.mark.parametrize(
    ("counts", "classes"),
    [
        ({"NULL": 45, "#N/A": 45, "tax": 10}, {"tax"}),
        ({"NULL": 90, "N/A": 2, "tax": 8}, {"N/A", "tax"}),
        ({"NA": 60, "tax": 20, "rent": 20}, {"tax", "rent"}),
        ({"NA": 90, "HR": 5, "IT": 5}, {"HR", "IT"}),
        ({"NA": 40, "EU": 35, "APAC": 25}, {"NA", "EU", "APAC"}),
        ({"other": 90, "tax": 10}, {"other", "tax"}),
        ({"NULL": 100}, set()),
    ],
)
def test_which_labels_are_classes(classes_of, counts, classes):
    assert classes_of(cells(counts)) == classes


@pytest.mark.parametrize(("classes_of", "blanks_only"), [(in_python, None), (in_a_file, "blank")])
@pytest.mark.parametrize(
    "counts",
    [{"NA": 60, "EU": 25, "APAC": 15}, {"None": 70, "mild": 30}, {"-": 60, "+": 40}, {-1: 60, 1: 40}],
)
def test_a_large_class_that_looks_like_a_placeholder_is_for_the_user_to_settle(
    classes_of, blanks_only, counts
):
    word, *others = counts
    with pytest.raises(ValueError, match=f"could be a class.*unlabelled.{blanks_only}"):
        classes_of(cells(counts))
    assert classes_of(cells(counts), blanks_only) == set(counts)
    assert classes_of(cells(counts), word) == set(others)


def test_a_classifier_keeps_every_placeholder_that_may_be_a_class():
    assert in_python(cells({"NULL": 90, "tax": 10}), MARKERS) == {"tax"}
    assert in_python(cells({"none": 90, "mild": 10}), MARKERS) == {"none", "mild"}
    assert in_python(cells({"NA": 90, "EU": 10}), MARKERS) == {"NA", "EU"}


@pytest.mark.parametrize(
    "labels",
    [
        [["tax"], ["rent"], [], [], [None], []],
        pd.DataFrame({"label": [np.array(["tax"]), np.array(["rent"]), *[np.array([])] * 4]}),
        ["tax", "rent", *["NULL"] * 4],
    ],
)
def test_fit_takes_lists_and_placeholders(labels):
    texts = ["tax form", "rent due", "tax bill", "rent rise", "tax code", "rent paid"]
    assert TextClusterer(2, "tfidf").fit_predict(texts, labels).tolist() == ["tax", "rent"] * 3


def test_lists_in_a_file_are_their_items():
    assert merge_labels([["tax"], [], "['tax']", "[]", '["rent"]', "[new]"]) == [
        "tax",
        None,
        "tax",
        None,
        "rent",
        "[new]",
    ]


@pytest.mark.parametrize(
    "cell", ["tax, rent", "rent;tax", "tax/rent", "Tax + Rent", "tax|fees", ["tax", "rent"]]
)
def test_two_labels_in_a_cell_get_a_notice(cell, caplog):
    in_python(merge_labels(["tax", "rent", cell]))
    assert caplog.text.count("--multi") == 1 and "MultiLabelClassifier" in caplog.text


def test_a_name_with_a_mark_in_it_gets_no_notice(caplog):
    assert (
        len(in_python(merge_labels(["tax", "tax/late", "tax/wrong", "food, drink", "R&D", "C", "C#"]))) == 7
    )
    assert not caplog.text


def test_spellings_are_merged_and_reported(caplog):
    spellings = ["Top up", "top up", "top up", "top-up.", "ｔｏｐ ｕｐ ", "top_up", "topup", "top – up!"]
    assert in_a_file(spellings) == {"top up"}
    assert "Merged the labels 'top up', 'Top up'" in caplog.text


@pytest.mark.parametrize(
    "pair",
    [
        ("1-2", "12"),
        ("B+", "B-"),
        ("UTC-1", "UTC+1"),
        (".NET", "net"),
        ("<5", ">5"),
        ("?", "!"),
        ("का", "की"),
    ],
)
def test_marks_that_carry_meaning_keep_classes_apart(pair):
    assert class_key(pair[0]) != class_key(pair[1])


def test_near_twins_are_named_and_kept(caplog):
    assert in_a_file(cells({"invoice": 9, "invioce": 1})) == {"invoice", "invioce"}
    assert "'invoice' (9) and 'invioce' (1)" in caplog.text
    assert near_twins(["refund", "Refunds"]) and near_twins(["gift card", "gift-carb"])
    assert not near_twins(["tier 1", "tier 2", "topic a", "topic b", "relevant", "irrelevant", "HR", "PR"])
