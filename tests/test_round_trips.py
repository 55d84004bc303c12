"""Any table that is accepted comes back with every row and cell, in each format."""

import csv
import datetime as dt
import json
import math
import tempfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textclust.tables.cells import as_text, unwrap
from textclust.tables.formats import WRITABLE, read_table, write_table
from textclust.tables.results import Results, with_results
from textclust.tables.rounds import user_columns
from textclust.tables.table import ReadOptions, Table, in_blocks

seeded = settings(max_examples=25, derandomize=True, deadline=None, database=None)

PIECES = [*"\"',;\t|\n =+-@1é😡", "text", "label", "id", "#N/A", "_x0041_", "Lost card", '12"']
strings = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
KINDS = [
    strings,
    st.integers(-(2**70), 2**70),
    st.floats(allow_nan=False, allow_infinity=False).filter(lambda number: not number.is_integer()),
    st.booleans(),
    st.dates(),
    st.datetimes(),
]


@st.composite
def tables(draw, kinds=(strings,)):
    """Names, among them `text`, and rows whose last is not blank. Each column holds one kind of value."""
    others = draw(st.lists(st.sampled_from(["id", "label", "a, b", "Größe", "=x"]), unique=True, max_size=3))
    names = draw(st.permutations(["text", *others]))
    row = st.tuples(*(st.none() | draw(st.sampled_from(kinds)) for _ in names))
    return names, [*draw(st.lists(row, max_size=5)), ("end",) * len(names)]


def as_strings(rows):
    return [[as_text(unwrap(cell)) for cell in row] for row in rows]


def read(path):
    table = read_table(path, ReadOptions())
    return table.columns, as_strings(table.rows())


def convert(source, path):
    write_table(read_table(source, ReadOptions()), path)
    return path


@pytest.mark.parametrize("suffix", WRITABLE)
@seeded
@given(table=tables(KINDS), second=st.sampled_from(WRITABLE))
def test_values_survive_any_two_formats(suffix, table, second):
    names, rows = table
    with tempfile.TemporaryDirectory() as folder:
        first = Path(folder, f"first{suffix}")
        write_table(Table("test", names, lambda: in_blocks(rows)), first)
        assert read(first) == (names, as_strings(rows))
        assert read(convert(first, Path(folder, f"second{second}"))) == (names, as_strings(rows))


def save_as_others_do(path, names, rows):
    if path.suffix == ".xlsx":
        sheet = openpyxl.Workbook().active
        for number, row in enumerate([names, *rows], 1):
            for column, value in enumerate(row, 1):
                sheet.cell(number, column, value.replace("_x", "_x005F_x") or None).data_type = "s"
        sheet.parent.save(path)
    elif path.suffix == ".parquet":
        pd.DataFrame(rows, columns=names).to_parquet(path)
    elif path.suffix == ".jsonl":
        pd.DataFrame(rows, columns=names).to_json(path, orient="records", lines=True)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows([names, *rows])


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl", ".parquet"])
@seeded
@given(table=tables())
def test_another_programs_file_is_read_whole(suffix, table):
    names, rows = table[0], [[cell.lstrip("'") for cell in row] for row in as_strings(table[1])]
    with tempfile.TemporaryDirectory() as folder:
        save_as_others_do(Path(folder, f"in{suffix}"), names, rows)
        assert read(Path(folder, f"in{suffix}")) == (names, rows)


@settings(seeded, max_examples=100)
@given(st.lists(st.sampled_from(['"Great', 'only 12"', '"Hi" I said', 'a "b" c', "plain"]), min_size=1))
def test_stray_quotes_swallow_no_row_of_tsv(texts):
    rows = [[str(number), text] for number, text in enumerate(texts)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in [["id", "text"], *rows]))
        assert read(Path(folder, "in.tsv"))[1] == rows


def test_the_formula_guard_counts_and_quotes(tmp_path, caplog):
    rows = [["+44 20 7946", "@acme"], ["-1", "hi;=1+1;x"], ["5", "a\t@b"], ["6", "fine; thanks"]]
    write_table(Table("test", ["phone", "text"], lambda: in_blocks(rows)), tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert lines[1:] == ["'+44 20 7946,'@acme", '"-1","hi;=1+1;x"', '"5","a\t@b"', "6,fine; thanks"]
    assert "2 cells" in caplog.text and ".xlsx" in caplog.text


def test_json_has_no_infinite_numbers(tmp_path):
    rows = [["a", math.inf, {"b": [math.nan, 1.5]}], ["b", math.nan, [("key", -math.inf)]]]
    write_table(Table("test", ["text", "n", "more"], lambda: in_blocks(rows)), tmp_path / "out.jsonl")
    assert [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()] == [
        {"text": "a", "n": None, "more": {"b": [None, 1.5]}},
        {"text": "b", "n": None, "more": [["key", None]]},
    ]


def with_blank_results(source, path):
    def assign(blocks):
        return ((block, Results._make([None] * len(block[0]) for _ in Results._fields)) for block in blocks)

    write_table(with_results(user_columns(read_table(source, ReadOptions())), assign), path)
    return pd.read_parquet(path)


@pytest.mark.parametrize("folder", [False, True])
@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(2),
        pd.RangeIndex(10, 14, 2),
        pd.RangeIndex(900, 902, name="ticket"),
        pd.Index(["x", "y"], name="key"),
        pd.Index([5, 3]),
        pd.MultiIndex.from_tuples([("a", 1), ("b", 2)], names=["shop", "day"]),
    ],
)
def test_a_data_frame_comes_back_as_it_was(tmp_path, index, folder):
    ids = pd.array([2**60 + 1, None], "Int64")
    frame = pd.DataFrame(
        {"text": ["a", "b"], "id": ids, "status": ids, "kind": pd.Categorical(["u", "v"])}, index
    )
    frame.attrs = {"source": "till"}
    (tmp_path / "in").mkdir()
    frame.to_parquet(tmp_path / "in/0.parquet")
    found = with_blank_results(tmp_path / ("in" if folder else "in/0.parquet"), tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(found.iloc[:, :4], frame.rename(columns={"status": "status_original"}))
    assert found.attrs == frame.attrs


def test_numbered_columns_can_stand_beside_the_results(tmp_path):
    pd.DataFrame([["a", 1]]).to_parquet(tmp_path / "in.parquet")
    assert list(with_blank_results(tmp_path / "in.parquet", tmp_path / "out.parquet"))[:3] == [
        "0",
        "1",
        "cluster",
    ]


def test_a_named_range_index_reaches_other_formats(tmp_path, monkeypatch):
    monkeypatch.setattr("textclust.tables.table.BLOCK_ROWS", 2)
    pd.DataFrame({"text": list("abc")}, pd.RangeIndex(7, 10, name="ticket")).to_parquet(
        tmp_path / "in.parquet"
    )
    assert (
        convert(tmp_path / "in.parquet", tmp_path / "out.csv").read_text() == "text,ticket\na,7\nb,8\nc,9\n"
    )


@pytest.mark.parametrize("folder", [False, True])
@pytest.mark.parametrize(
    "times",
    [
        pa.array([dt.datetime.max, dt.datetime.min, None], pa.timestamp("us")),  # noqa: DTZ901
        pa.array([1_700_000_000_123_456_789, 0, None], pa.timestamp("ns")),
    ],
)
def test_int96_timestamps_come_back_as_they_were(tmp_path, times, folder):
    original = pa.table({"text": list("abc"), "until": times})
    (tmp_path / "in").mkdir()
    pq.write_table(
        original, tmp_path / "in/0.parquet", use_deprecated_int96_timestamps=True, store_schema=False
    )
    copy = convert(tmp_path / ("in" if folder else "in/0.parquet"), tmp_path / "out.parquet")
    assert pq.read_table(copy).equals(original)


@pytest.mark.parametrize("log", ["_delta_log/0.json", "metadata/v1.metadata.json", ".hoodie/1.commit"])
@pytest.mark.parametrize("named", ["", "lake", "lake/day=1"])
def test_a_table_with_a_log_is_refused(tmp_path, log, named):
    for path in (tmp_path / "lake" / log, tmp_path / "lake/day=1/0.parquet"):
        path.parent.mkdir(parents=True)
        pq.write_table(pa.table({"text": ["deleted"]}), path)
    with pytest.raises(ValueError, match="deleted rows.* plain Parquet"):
        read(tmp_path / named)
