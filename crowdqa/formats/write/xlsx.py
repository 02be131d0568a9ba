"""Write rows as a workbook, continuing on further sheets whatever passes Excel's limits."""

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice
from numbers import Real
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from xlsxwriter import Workbook

from ..errors import FormatError
from ..values import as_text, storable

# The reader knows these names too, and joins the parts again.
DATA_SHEET, CONTINUED_SHEET, OVERFLOW_SHEET = "Data", "Data, continued", "Overflow"
OVERFLOW_MARK = f" [continued on sheet {OVERFLOW_SHEET}, row "

EXCEL_ROWS, _COLUMNS, _CELL_UNITS = 1_048_576, 16_384, 32_767
# Excel counts UTF-16 units, and a character may take two.
_PIECE_CHARS = 16_000


def xlsx_chunks(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Return a workbook in chunks. It is written whole to a temporary file before the first one."""
    if len(columns) > _COLUMNS:
        raise FormatError(
            f"The table has {len(columns):,} columns, and Excel takes {_COLUMNS:,}. "
            "Write it as CSV or JSON Lines."
        )
    return _chunks(columns, rows)


def _chunks(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    with TemporaryDirectory() as folder, TemporaryFile() as file:
        book = _Book(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        remaining = iter(rows)
        book.fill(DATA_SHEET, chain([columns], remaining))
        # All the sheets consume the same iterator, so this loop sees only the rows that did not
        # fit.
        for number, first in enumerate(remaining, 1):
            book.fill(f"{CONTINUED_SHEET} {number}", chain([columns, first], remaining))
        book.close()
        file.seek(0)
        yield from iter(lambda: file.read(2**16), b"")


class _Book(Workbook):  # type: ignore[misc]
    overflow_rows = 0

    @cached_property
    def _dates(self) -> list[Any]:
        """The cell formats for a date, and for a date with its time."""
        return [self.add_format({"num_format": f"yyyy-mm-dd{end}"}) for end in ("", " hh:mm:ss")]

    def fill(self, title: str, rows: Iterator[Sequence[object]]) -> None:
        sheet = self.add_worksheet(title)
        for row, values in enumerate(islice(rows, EXCEL_ROWS)):
            for column, value in enumerate(values):
                self._write(sheet, row, column, value)

    def _write(self, sheet: Any, row: int, column: int, value: object) -> None:
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        # Excel rounds to 15 digits, so longer whole numbers are written as text.
        elif isinstance(value, Real | Decimal) and math.fabs(value) < 1e15:
            sheet.write_number(row, column, value)
        # Excel has no time zones, and its calendar is wrong before March 1900.
        elif isinstance(value, date) and not getattr(value, "tzinfo", None) and value.year > 1900:
            sheet.write_datetime(row, column, value, self._dates[isinstance(value, datetime)])
        elif text := self._fitted(storable(as_text(value))):
            sheet.write_string(row, column, text)

    def _fitted(self, text: str) -> str:
        """Return as much of the text as a cell can hold, and put any rest on the overflow sheet."""
        if len(text.encode("utf-16-le")) <= 2 * _CELL_UNITS:
            return text
        first, *rest = (text[at : at + _PIECE_CHARS] for at in range(0, len(text), _PIECE_CHARS))
        sheet = self.get_worksheet_by_name(OVERFLOW_SHEET) or self.add_worksheet(OVERFLOW_SHEET)
        for column, piece in enumerate(rest):
            self._write(sheet, self.overflow_rows, column, piece)
        self.overflow_rows += 1
        return f"{first}{OVERFLOW_MARK}{self.overflow_rows}]"
