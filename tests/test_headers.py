"""The header is found without dropping data, and extra header rows pass through unsorted."""

import csv

import openpyxl
import pytest

from textclust.cli import main
from textclust.tables.cells import as_text, unwrap
from textclust.tables.formats import read_table
from textclust.tables.table import ReadOptions

TEXTS = ["parcel is late", "parcel never came", "charged twice on card", "card was charged again"]


@pytest.fixture(params=[".csv", ".xlsx"])
def saved(request, tmp_path):
    """Save rows as a spreadsheet does: in CSV, each has the width of the widest."""

    def save(rows):
        path, width = tmp_path / f"in{request.param}", max(map(len, rows))
        if path.suffix == ".csv":
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([*row, *[""] * (width - len(row))] for row in rows)
        else:
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append([cell or None for cell in row])
            book.save(path)
        return path

    return save


def read(path, **options):
    table = read_table(path, ReadOptions(**options))
    return [table.columns, *([as_text(unwrap(cell)) for cell in row] for row in table.rows())]


def filled(rows):
    return [[cell for cell in row if cell] for row in rows]


@pytest.mark.parametrize(
    "rows",
    [
        [["message", "channel"], ["Lost my card", "phone"], [], ["Refund please", "text"], ["Hi", "web"]],
        [["message"], ["Lost my card"], [], ["text"], ["Refund please"]],
        [["field", "kind"], ["Age", "number"], ["text", "label"], ["Name", "word"]],
        [["id", "message"], ["1", "Lost card", "urgent"], ["2", "Refund me now", "later"]],
        [["name", "message"], ["Ann", "My card is lost", "text"], ["Bo", "Refund me now", "web"]],
        [["name", "message"], [], ["Ann", "My card is lost", "north"], ["Bo", "Refund me now", "south"]],
        [["Comment"], ["My card is lost", "Ann", "Leeds"], ["Refund me now", "Bo", "York"]],
        [["Comment"], ["Too slow", "yes"], ["Refund me now", "yes"]],
        [["message"], ["Too slow", "check"], ["Lost my card"], ["Refund me now"]],
        [["message"], ["Lost my card"], ["Too slow", "check"], ["Refund me now"]],
        [["Id", "Why?", "Used"], ["", "Open answer", "App", "Web"], ["1", "My card is lost again", "x", "y"]],
        [["", "message"], ["0", "Lost my card"], ["1", "text"]],
        [["text"], [], ["Lost card", "check"], ["Refund me now"]],
    ],
)
def test_no_row_of_data_becomes_the_header(saved, rows):
    assert filled(read(saved(rows))) == filled(rows)


def test_a_column_number_does_not_mark_the_header(saved):
    rows = [["id", "message"], [], ["2", "Lost my card", "urgent"]]
    assert filled(read(saved(rows), text="2")) == filled(rows)


@pytest.mark.parametrize(
    ("above", "names", "text"),
    [
        ([["March"]], ["Ticket id", "Message", "Date of purchase"], None),
        ([["March"], ["By", "Ann"], []], ["Ticket id", "Message", "Topic"], None),
        ([["March"], []], ["Id", "What went wrong with it?", "Topic"], None),
        ([["March"], ["By", "Ann"]], ["id", "text", "label"], None),
        ([["By", "Ann", "Monday"], []], ["Id", "What went wrong?", "2026"], "What went wrong?"),
        ([["Who", "", "What"]], ["Id", "Message", "Topic"], "Message"),
        ([["Who", "", "What"]], ["id", "text", "label"], None),
        ([["Who", "", "", "What"]], ["Id", "Message", "Topic", "Day"], None),
        ([["Feedback"], []], ["Id", "Feedback", "Topic"], "feedback"),
    ],
)
def test_a_title_is_left_out(saved, above, names, text):
    rows = [names, *([f"T{n}", text, *"x" * (len(names) - 2)] for n, text in enumerate(TEXTS))]
    assert read(saved(above + rows), text=text) == rows


def test_rows_that_may_be_data_or_a_title_are_not_dropped(saved):
    path = saved([["Survey"], ["Exported today"], [], ["Answer", "Topic"], *([text] for text in TEXTS)])
    with pytest.raises(ValueError, match="row 1 or in row 4.* --text"):
        read(path)
    assert read(path, text="Answer")[0] == ["Answer", "Topic"]


@pytest.mark.parametrize("lines", [["Hello, world", "Late", "Lost"], ["Late", "", "Hello, world", "Lost"]])
def test_a_comma_in_a_single_column_does_not_make_a_header(tmp_path, lines):
    (tmp_path / "in.csv").write_text("\n".join(["message", *lines]))
    assert read(tmp_path / "in.csv") == [[line] for line in ["message", *lines]]


def test_a_name_with_a_comma_does_not_change_the_delimiter(tmp_path):
    (tmp_path / "in.csv").write_text('subject,body\nLate,"Late, again"\n"Lost, sadly",It is gone\n')
    assert read(tmp_path / "in.csv", text="subject,body")[0] == ["subject", "body"]


IMPORT_IDS = ['{"ImportId":"_recordId"}', '{"ImportId":"QID7_TEXT"}', '{"ImportId":"QID8"}']
QUALTRICS = [["ResponseId", "Q7", "Q8"], ["Response ID", "Tell us why", "Pick a topic"]]
SURVEYMONKEY = [["Respondent ID", "Why?", "Topic", ""], ["", "Open-Ended Response", "Response", "Other"]]


@pytest.mark.parametrize(
    ("head", "middle"),
    [
        ([*QUALTRICS, IMPORT_IDS], []),
        (QUALTRICS, []),
        (SURVEYMONKEY, []),
        ([["id", "Why", "Topic"]], [["\ufeffid", "Why", "Topic"]]),
    ],
)
def test_extra_header_rows_come_back_unsorted_in_every_round(saved, capsys, head, middle):
    labels = ["parcels", "", "cards", ""]
    data = [[f"R_{n}", text, label] for n, (text, label) in enumerate(zip(TEXTS, labels))]
    rows = [*head, *data[:2], *middle, *data[2:]]
    source = saved(rows)
    for number in (1, 2):
        output = source.with_stem(f"round{number}")
        options = ["--text", head[0][1], "--label", head[0][2], "--encoder", "tfidf", "-k", "2"]
        assert main(["cluster", str(source), "-o", str(output), *options]) == 0
        assert "2 labels in 2 classes" in capsys.readouterr().err
        found, source = read(output), output
        cluster = found[0].index("cluster")
        assert filled(row[:cluster] for row in found) == filled(rows)
        assert [bool(row[cluster]) for row in found[1:]] == [row in data for row in rows[1:]]


def test_ticked_boxes_are_no_repeated_header(saved):
    path = saved([["App", "Web", "text"], ["App", "Web", "Lost my card"], ["", "", "text"]])
    assert [as_text(row[2]) for row in read_table(path, ReadOptions()).rows()] == ["Lost my card", "text"]
