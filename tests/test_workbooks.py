"""A workbook's values are read as they are shown, and its layout is kept or named in a notice."""

import datetime as dt
from dataclasses import replace
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink

from textclust.tables.cells import as_text, unwrap
from textclust.tables.formats import WRITABLE, read_table, write_table
from textclust.tables.labels import merge_labels
from textclust.tables.results import Results, with_results
from textclust.tables.rounds import user_columns
from textclust.tables.table import MAX_COLUMNS, ReadOptions, Table


def sheet_of(*rows):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    return sheet


@pytest.fixture
def opened(tmp_path):
    """Save a sheet's workbook, make replacements in its XML, and read it."""

    def read(sheet, *replacements):
        sheet.parent.save(tmp_path / "made.xlsx")
        with ZipFile(tmp_path / "made.xlsx") as made, ZipFile(tmp_path / "in.xlsx", "w") as edited:
            for name in made.namelist():
                content = made.read(name)
                for old, new in replacements:
                    content = content.replace(old.encode(), new.encode())
                edited.writestr(name, content)
        return read_table(tmp_path / "in.xlsx", ReadOptions())

    return read


def written(table, path):
    write_table(table, path)
    return openpyxl.load_workbook(path).active


def test_a_merged_label_is_on_each_of_its_rows(opened):
    sheet = sheet_of(["March"], ["text", "label"], ["a", "cards"], ["b"], ["c"], ["d"], ["e", "post"], ["f"])
    for cells in ("A1:B1", "B3:B5", "B7:B9"):
        sheet.merge_cells(cells)
    assert [label for _, label in opened(sheet).rows()] == ["cards"] * 3 + [None, "post", "post"]


@pytest.mark.parametrize("suffix", WRITABLE)
def test_error_values_are_no_labels_and_come_back(opened, tmp_path, suffix):
    table = opened(sheet_of(["text", "label"], ["a", "#N/A"], ["b", "#REF!"], ["c", 3], ["d", "#1"]))
    assert merge_labels([label for _, label in table.rows()]) == [None, None, "3", "#1"]
    write_table(table, tmp_path / f"out{suffix}")
    labels = [label for _, label in read_table(tmp_path / f"out{suffix}", ReadOptions()).rows()]
    assert [as_text(unwrap(label)) for label in labels] == ["#N/A", "#REF!", "3", "#1"]
    if suffix == ".xlsx":
        assert labels == [label for _, label in table.rows()]


@pytest.mark.parametrize("result", ["<v />", "", "<v>0</v>"])
def test_a_formula_with_no_result_is_refused(opened, result):
    with pytest.raises(ValueError, match="Cell A3 .* no stored result"):
        opened(sheet_of(["text"], ["plain"], ['=A2&"!"']), ("<v />", result))


def test_a_formula_reads_as_its_result(opened):
    table = opened(
        sheet_of(["text", "label", "n"], ["=D2", "=E2", "=F2"]),
        ("><f>D2</f><v />", ' t="str"><f>D2</f><v>Lost card</v>'),
        ("><f>E2</f><v />", ' t="str"><f>E2</f><v></v>'),
        ("<f>F2</f><v />", "<f>F2</f><v>0</v>"),
        (' fullCalcOnLoad="1"', ""),
    )
    assert list(table.rows()) == [("Lost card", None, 0)]


@pytest.fixture
def tickets():
    sheet = sheet_of(
        ["Title"],
        [],
        ["id", "text", "salary", "bonus", "share", "due", "note"],
        [12345678, "Lost card", 1, 2, 0.25, dt.date(2026, 3, 1), "a"],
        [7, "Late parcel", 3, 4, 0.5, None, "b"],
    )
    sheet.title = "März"
    sheet["A4"].number_format, sheet["E4"].number_format = "000-00-0000", "0%"
    sheet["F4"].number_format = "dd/mm/yyyy"
    sheet["B4"].hyperlink = "https://example.com/?a=1&b=2"
    sheet["B5"].comment, sheet["G4"].comment = Comment("Ask Bo", "Ann"), Comment("Done", "Bo")
    sheet["F5"].fill = PatternFill("solid", fgColor="FFFF00")
    sheet.row_dimensions[5].hidden = True
    sheet.column_dimensions.group("C", "D", hidden=True)
    return sheet


def test_the_layout_stays_through_rounds(opened, tickets, tmp_path, caplog):
    table, results = opened(tickets), [Results._make([None] * 2 for _ in Results._fields)]
    results[0].status[:] = ["known"] * 2
    for name in ("one.xlsx", "two.xlsx"):
        sheet = written(
            with_results(user_columns(table), lambda blocks: zip(blocks, results)), tmp_path / name
        )
        table = read_table(tmp_path / name, ReadOptions())
        assert sheet.title == "März"
        assert [(sheet[at].value, sheet[at].number_format) for at in ("A2", "A3", "E2", "F2")] == [
            (12345678, "000-00-0000"),
            (7, "General"),
            (0.25, "0%"),
            (dt.datetime(2026, 3, 1), "dd/mm/yyyy"),  # noqa: DTZ001
        ]
        cells = [cell for row in sheet for cell in row]
        assert {cell.coordinate: cell.hyperlink.target for cell in cells if cell.hyperlink} == {
            "B2": "https://example.com/?a=1&b=2"
        }
        assert {cell.coordinate: cell.comment for cell in cells if cell.comment} == {
            "B3": Comment("Ask Bo", "Ann"),
            "G2": Comment("Done", "Bo"),
        }
        assert [cell.coordinate for cell in cells if cell.fill.fgColor.rgb == "00FFFF00"] == ["F3"]
        assert [number for number, row in sheet.row_dimensions.items() if row.hidden] == [3]
        assert [letter for letter, column in sheet.column_dimensions.items() if column.hidden] == ["C", "D"]
    assert "does not keep" not in caplog.text


def test_the_layout_follows_its_column(opened, tickets, tmp_path, caplog):
    table = opened(tickets).select([2, 6])
    sheet = written(replace(table, columns=["pay", "remark"]), tmp_path / "out.xlsx")
    assert sheet.column_dimensions["A"].hidden and sheet["B2"].comment.text == "Done"
    assert "comments in replaced columns" in caplog.text


def test_a_notice_names_what_does_not_stay(opened, tickets, tmp_path, caplog):
    tickets.parent.create_sheet("Codes")
    tickets.add_data_validation(DataValidation("list", '"a,b"', sqref="G4:G5"))
    tickets["A1"].comment = Comment("Draft", "Ann")
    tickets["G5"].hyperlink = Hyperlink("G5", location="Codes!A1")
    write_table(opened(tickets), tmp_path / "out.xlsx")
    assert caplog.messages[-1].split(".xlsx: ")[1].split("; ") == [
        "other sheets ('Codes')",
        "drop-down lists and other validation",
        "links within the workbook",
        "comments outside the table.",
    ]
    write_table(opened(tickets), tmp_path / "out.csv")
    assert "links; comments; the hiding of rows; the hiding of columns; formatting" in caplog.messages[-1]
    assert "012-34-5678,Lost card" in (tmp_path / "out.csv").read_text()


def test_a_sheet_with_no_room_for_the_results_is_refused(tmp_path):
    with pytest.raises(ValueError, match="16,384 columns.* no room"):
        write_table(Table("wide.csv", ["text"] * (MAX_COLUMNS - 1), list), tmp_path / "out.xlsx")


def test_strict_open_xml_is_refused_by_name(opened):
    transitional = "schemas.openxmlformats.org/officeDocument/2006/relationships"
    with pytest.raises(ValueError, match="Strict Open XML.* Excel Workbook"):
        opened(sheet_of(["text"], ["a"]), (transitional, "purl.oclc.org/ooxml/officeDocument/relationships"))
