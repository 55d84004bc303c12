"""Files as people save them are read correctly, and values survive every format."""

import csv
import datetime as dt
import decimal
import json
import tempfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from textclust.tables.cells import as_text
from textclust.tables.formats import WRITABLE, read_table, write_table
from textclust.tables.formulas import escape_formula, map_column, unescape_formula
from textclust.tables.table import MAX_CELL, ReadOptions, Table, in_blocks

ROWS = [["007", "Où est mon colis, s’il vous plaît?", "livraison"], ["008", 'Say "hi";\ntwice', ""]]
CSV = 'id,text,label\n007,"Où est mon colis, s’il vous plaît?",livraison\n008,"Say ""hi"";\ntwice",\n'
SEMICOLONS = 'id;text;label\n007;Où est mon colis, s’il vous plaît?;livraison\n008;"Say ""hi"";\ntwice";\n'


def read(path, **options):
    table = read_table(path, ReadOptions(**options))
    return table.columns, [list(row) for row in table.rows()]


def table_of(columns, *rows):
    return Table("test", list(columns), lambda: in_blocks(rows))


def write(path, columns, rows):
    write_table(table_of(columns, *rows), path)
    return path


def convert(source, path):
    write_table(read_table(source, ReadOptions()), path)
    return path


@pytest.fixture
def saved(tmp_path):
    def save(content, name="in.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "in.xlsx")
        return tmp_path / "in.xlsx"

    return save


awkward = st.sampled_from([*"\"',;\t|\r\n\0\\ =+-@1", "_x0041_", "text", "#N/A", "\ufeff", "\x1b", "😡"])
cells = st.lists(awkward | st.text(max_size=4), max_size=5).map("".join)


@pytest.mark.parametrize("suffix", WRITABLE)
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(rows=st.lists(st.tuples(cells, cells), min_size=1, max_size=5))
def test_any_strings_survive_a_round_trip(suffix, rows):
    rows = [[*row, "known"] for row in rows]
    with tempfile.TemporaryDirectory() as folder:
        columns, found = read(write(Path(folder) / f"out{suffix}", ["id", "text", "status"], rows))
    assert columns == ["id", "text", "status"]
    assert [list(map(as_text, row)) for row in found] == rows


@settings(max_examples=300, derandomize=True, database=None)
@given(cells)
@example("'-1")
@example("\t=1+1")
def test_an_escaped_cell_cannot_run_and_reads_back(text):
    written = escape_formula(text)
    assert unescape_formula(written) == text
    assert not written.lstrip().startswith(("=", "@"))


@settings(max_examples=300, derandomize=True, database=None)
@given(st.lists(cells, max_size=4))
@example(["-1\0=x"])
def test_a_column_is_escaped_as_its_cells_would_be(column):
    assert list(map_column(escape_formula, column)) == list(map(escape_formula, column))
    assert list(map_column(unescape_formula, column)) == list(map(unescape_formula, column))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("content", [CSV, SEMICOLONS])
def test_encodings_and_delimiters(saved, content, encoding):
    assert read(saved(content, encoding=encoding)) == (["id", "text", "label"], ROWS)


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1252", "perché è così"), ("cp1251", "Верните деньги"), ("gbk", "我想申请退款")]
)
def test_a_code_page_is_not_guessed_from_one_line(saved, encoding, text):
    path = saved(f"id,text\r\n1,Where is my parcel?\r\n2,{text}\r\n", encoding=encoding)
    with pytest.raises(ValueError, match="Line 3 .* --encoding"):
        read(path)
    assert read(path, encoding=encoding)[1][1] == ["2", text]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "La livraison était très lente"),
        ("cp1250", "Paczka jeszcze nie dotarła, proszę o pomoc"),
        ("cp1251", "Верните деньги за посылку"),
        ("gbk", "我想申请退款"),
    ],
)
def test_many_lines_show_their_code_page(saved, encoding, text):
    path = saved("id,text\r\n" + "1,Where is it?\r\n" * 900 + f'2,"{text}"\r\n' * 9, encoding=encoding)
    assert read(path)[1][-1] == ["2", text]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("before", [0, 3000])
def test_a_stray_byte_is_an_error_with_its_line(tmp_path, encoding, before):
    good = "Très déçu \ufffd\n"
    path = tmp_path / "in.csv"
    path.write_bytes(("text\n" + good * before).encode(encoding) + b"I can\x92t\n" + good.encode() * 9)
    with pytest.raises(ValueError, match=f"Line {before + 2:,} "):
        read(path)


def test_the_encoding_can_be_named(saved):
    assert read(saved("text\nZażółć", encoding="cp1250"), encoding="cp1250")[1] == [["Zażółć"]]
    with pytest.raises(ValueError, match="not utf-8 text"):
        read(saved("text\nZażółć", encoding="cp1250"), encoding="utf8")
    with pytest.raises(ValueError, match="no encoding called"):
        read(saved("text\na"), encoding="klingon")


@pytest.mark.parametrize(
    "above", ["March tickets\n", "March tickets,,\n,,\n", "sep=,\n", "\n\n", "By,Ann\n\n"]
)
def test_a_title_above_the_header(saved, above):
    assert read(saved(above + CSV)) == (["id", "text", "label"], ROWS)


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("text,label\na,x\n\n,\nb\n\n", [["a", "x"], ["", ""], ["b", ""]]),
        ("text\nHello, world\n\nA, b, c\n\n", [["Hello, world"], [""], ["A, b, c"]]),
        ('text, label\n"a, b", x\n', [["a, b", "x"]]),
        ("text,label\ra,x\rb,\r", [["a", "x"], ["b", ""]]),
        ("text,label\na,x,,\n", [["a", "x"]]),
        ("text,label\na\0b,x\n", [["a\0b", "x"]]),
        ("message,channel\nLost card,text\n", [["Lost card", "text"]]),
    ],
)
def test_irregular_rows(saved, content, rows):
    assert read(saved(content))[1] == rows


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'text,label\nok,\n"never closed,x\nswallowed,y\n', "Line 3 .* quotation mark"),
        ("a.csv", "text,label\nok,\nHello, world,x\n", "Line 3 .* 3 cells"),
        ("a.csv", "text,label\n" + "a" * (MAX_CELL + 1), "1,000,000 characters"),
        ("a.csv", "", "is empty"),
        ("a.csv", ",,\n", "is empty"),
        ("a.jsonl", '{"text": "a"}\n[1]\n', "Line 2 .* JSON object"),
        ("a.jsonl", "[" * 100_000, "Line 1"),
        ("a.xlsx", CSV, "not a workbook"),
        ("a.parquet", CSV, "not a Parquet file"),
        ("a.xls", CSV, r"one of \.csv"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_file_is_refused_with_its_cause(saved, name, content, message):
    with pytest.raises(ValueError, match=message):
        read(saved(content, name))


def test_tabs_without_quoting(saved):
    path = saved('text\tlabel\n"Hi" she said\ta\n', "in.tsv")
    assert read(path, quotes=False)[1] == [['"Hi" she said', "a"]]


def test_excels_unicode_text_is_a_table(saved):
    assert read(saved("Text\tLabel\r\nLost\tcard\r\n", "in.txt", "utf-16"))[1] == [["Lost", "card"]]


def test_the_sheet_with_the_texts_is_read(workbook):
    tickets = [["March"], [], ["Text", "Label"], ["Lost", "card"], [], ["Late"], [None]]
    path = workbook(Cover=[["About"], ["this"], ["file"]], Tickets=tickets)
    assert read(path) == (["Text", "Label"], [["Lost", "card"], [None, None], ["Late", None]])
    assert read(path, sheet="cover")[0] == ["About"]
    with pytest.raises(ValueError, match="Cover, Tickets"):
        read(path, sheet="April")


def test_a_note_beside_the_table_is_kept(workbook):
    columns, rows = read(workbook(Sheet=[["text"], *[["a"]] * 150, ["b", None, "check this"]]))
    assert columns == ["text", "", ""] and rows[-1] == ["b", None, "check this"]


def test_workbook_cells_read_as_they_are_shown(workbook):
    path = workbook(Sheet=[["id", "text", "day"], [7, "=) thanks", dt.date(2026, 3, 1)]])
    book = openpyxl.load_workbook(path)
    book.active["A2"].number_format = "000"
    book.save(path)
    assert read(path)[1] == [["007", "=) thanks", dt.date(2026, 3, 1)]]


def test_formulas_are_text_in_spreadsheet_output(tmp_path):
    texts = ["=1+1", "@SUM(A1)", "#N/A", "-1"]
    sheet = openpyxl.load_workbook(write(tmp_path / "out.xlsx", ["=A1", *"bcd"], [texts])).active
    assert {cell.data_type for row in sheet for cell in row} == {"s"}
    with write(tmp_path / "out.csv", ["=A1", *"bcd"], [texts]).open(newline="") as file:
        assert list(csv.reader(file)) == [["'=A1", *"bcd"], ["'=1+1", "'@SUM(A1)", "#N/A", "-1"]]


def test_what_excel_would_cut_is_refused(tmp_path):
    with pytest.raises(ValueError, match="Row 2 .* 32,767"):
        write(tmp_path / "out.xlsx", ["text"], [["short"], ["long " * 8000]])
    assert not list(tmp_path.iterdir())


def test_parquet_keeps_its_types(tmp_path):
    original = pa.table(
        {
            "text": pa.array(["a", None]).dictionary_encode(),
            "id": pa.array([2**63 + 1, None], pa.uint64()),
            "at": pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns", "Europe/Paris")),
            "price": [decimal.Decimal("1.10"), None],
            "tags": [["x"], []],
            "score": pa.array([0.1, None], pa.float32()),
        }
    )
    pq.write_table(original, tmp_path / "in.parquet")
    copy = convert(tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert pq.read_table(copy).equals(pq.read_table(tmp_path / "in.parquet"))
    exact = ["a", "9223372036854775809", "2023-11-14T23:13:20.123456789+01:00", "1.10", '["x"]']
    for suffix in (".csv", ".xlsx", ".jsonl"):
        first = read(convert(copy, tmp_path / f"out{suffix}"))[1][0]
        assert list(map(as_text, first[:5])) == exact


def test_a_folder_is_one_table(tmp_path, caplog):
    parts = {
        "zip=00501/part.10.parquet": {"text": ["c"], "n": [1.5]},
        "zip=00501/part.2.parquet": {"text": ["a", "b"], "n": [1, 2]},
        "zip=a%2Fb/000000_0": {"note": [True], "text": pa.array(["d"], pa.large_string())},
        "_temporary/part.0.parquet": {"text": ["unfinished"]},
    }
    for name, columns in parts.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        pq.write_table(pa.table(columns), tmp_path / name)
    (tmp_path / "README.md").write_text("About these files")
    assert read(tmp_path) == (
        ["text", "n", "note", "zip"],
        [
            ["a", 1, None, "00501"],
            ["b", 2, None, "00501"],
            ["c", 1.5, None, "00501"],
            ["d", None, True, "a/b"],
        ],
    )
    assert "README.md" in caplog.text


def test_a_faulty_folder_is_refused_with_its_cause(tmp_path):
    with pytest.raises(ValueError, match="no Parquet files"):
        read(tmp_path)
    pq.write_table(pa.table({"text": ["a"]}), tmp_path / "a.parquet")
    pq.write_table(pa.table({"text": [1]}), tmp_path / "b.parquet")
    with pytest.raises(ValueError, match="not one table"):
        read(tmp_path)
    (tmp_path / "b.parquet").write_text("cut off")
    with pytest.raises(ValueError, match="b.parquet is damaged"):
        read(tmp_path)


def test_json_keeps_its_values(saved, tmp_path):
    record = {"text": "a", "id": 10**25, "code": "007", "user": {"tags": [1, None]}, "seen": True}
    assert (
        json.loads(convert(saved(json.dumps(record), "in.jsonl"), tmp_path / "o.jsonl").read_text()) == record
    )
