"""Read Excel workbooks."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from io import BytesIO
from itertools import islice
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from ..errors import FormatError, Notes, listed, quoted
from ..options import Options
from ..table import SAMPLE_ROWS, Row, Table, check_size
from ..values import as_cell
from ..write.xlsx import CONTINUED_SHEET, DATA_SHEET, OVERFLOW_MARK, OVERFLOW_SHEET
from . import xlsx_size
from .grid import in_batches, is_filled, known_roles, table_from

_CONTINUED = re.compile(re.escape(OVERFLOW_MARK) + r"([0-9]{1,7})\]\Z")


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except FormatError:
        raise
    except Exception as error:  # A damaged part can make openpyxl raise anything.
        raise FormatError("The workbook is damaged. Open it and save it again.") from error


def workbook_table(data: bytes, options: Options, notes: Notes) -> Table:
    with _reading(), warnings.catch_warnings(action="ignore"):
        xlsx_size.check(ZipFile(BytesIO(data)))
        book = load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False)
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    overflow: dict[int, str] = {}
    continued = []
    if DATA_SHEET in sheets:
        continued = [sheets.pop(t) for t in list(sheets) if t.startswith(CONTINUED_SHEET)]
        if OVERFLOW_SHEET in sheets:
            rests = _rows([sheets.pop(OVERFLOW_SHEET)], notes)
            overflow = {number: "".join(cells) for number, cells in rests}
    title = _named_sheet(list(sheets), options.sheet) or _likely_sheet(sheets, options, notes)
    rows = _rows([sheets[title], *(continued if title == DATA_SHEET else [])], notes)
    if overflow:
        rows = ((n, [_rejoined(cell, overflow) for cell in cells]) for n, cells in rows)
    return table_from(in_batches(rows), f"Excel workbook, sheet {quoted(title)}", options, notes)


def _rejoined(cell: str, overflow: dict[int, str]) -> str:
    return _CONTINUED.sub(lambda mark: overflow.get(int(mark[1]), mark[0]), cell)


def _named_sheet(titles: list[str], wanted: str | None) -> str | None:
    if not wanted:
        return None
    names = {str(number): title for number, title in enumerate(titles, 1)}
    names |= {title.strip().casefold(): title for title in titles}
    if title := names.get(wanted.strip().casefold()):
        return title
    raise FormatError(
        f"{quoted(wanted)} is not one of the sheets, {listed(titles)}.", see=["sheet"]
    )


def _likely_sheet(sheets: dict[str, Any], options: Options, notes: Notes) -> str:
    """Choose the only sheet in use, or else the only one with a header that the reader knows."""
    samples = {
        title: sample
        for title, sheet in sheets.items()
        if (sample := list(islice(filter(is_filled, _rows([sheet], Notes())), SAMPLE_ROWS)))
    }
    if not samples:
        raise FormatError("The workbook is empty.")
    if len(samples) == 1:
        return next(iter(samples))
    tables = [
        title
        for title, sample in samples.items()
        if any(sum(map(bool, cells)) > 1 and known_roles(cells, options) for _, cells in sample)
    ]
    if len(tables) != 1:
        raise FormatError(
            f"The workbook has the sheets {listed(samples)}.",
            {f"Read the sheet {quoted(title)}": {"sheet": title} for title in tables or samples},
        )
    notes.add("sheets", f"Only sheet {quoted(tables[0])} was read.", see=["sheet"])
    return tables[0]


def _rows(sheets: list[Any], notes: Notes) -> Iterator[Row]:
    number = seen = 0
    with _reading():
        for sheet in sheets:
            sheet.reset_dimensions()  # Many programs state a wrong size for the sheet.
            for cells in sheet.iter_rows():
                number, seen = number + 1, seen + len(cells)
                check_size(number, seen // number)
                yield number, [_text(cell, number, notes) for cell in cells]


def _text(cell: Any, row: int, notes: Notes) -> str:
    """Return the text that a spreadsheet would show in the cell."""
    value = cell.value
    if cell.data_type == "e":
        notes.add("errors in cells", f"Row {row} holds the spreadsheet error {quoted(str(value))}.")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    text = as_cell(unescape(value) if isinstance(value, str) else value, row, notes)
    if isinstance(value, int | float) and set(cell.number_format) == {"0"}:
        return text.zfill(len(cell.number_format))
    return text
