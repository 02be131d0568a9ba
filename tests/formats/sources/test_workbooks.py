import io

import pytest
from openpyxl import Workbook

from crowdqa.formats import FormatError

ROWS = [["Pilot"], [], ["Task", "Worker", "Label"], ["01", "a", 1.0], [1, "a", True]]
VOTES = [("01", "a", "1"), ("1", "a", "TRUE")]


def workbook(id_format="General", **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        sheet["A5"].number_format = id_format
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def test_cells_read_as_they_show(votes):
    assert votes(workbook(labels=ROWS)) == VOTES
    assert votes(workbook("000", labels=ROWS))[1][0] == "001"


def test_a_sheet_of_remarks_is_passed_over(load):
    dataset = load(workbook(about=[["Collected in May"]], labels=ROWS))
    assert len(dataset.labels) == 2
    assert "--sheet" in dataset.notes[0]


def test_two_tables_need_an_option(votes):
    content = workbook(May=ROWS[:4], June=ROWS)
    with pytest.raises(FormatError, match=r"(?s)'May', 'June'.*--sheet June"):
        votes(content)
    assert votes(content, sheet="june") == votes(content, sheet="3") == VOTES
    with pytest.raises(FormatError, match=r"'July' is not one of the sheets.*--sheet"):
        votes(content, sheet="July")


def test_a_damaged_workbook_is_refused(load, zipped):
    with pytest.raises(FormatError, match="damaged"):
        load(zipped({"[Content_Types].xml": "<Types"}))
