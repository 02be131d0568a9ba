"""Refuse a workbook that is past a size limit, before openpyxl reads it.

openpyxl builds each row whole, including its empty cells, so it could run out of memory first.
"""

from string import digits
from xml.parsers import expat
from zipfile import ZipFile

from openpyxl.utils import column_index_from_string

from ..errors import FormatError
from ..table import check_size
from ..write.xlsx import EXCEL_ROWS


def check(archive: ZipFile) -> None:
    for name in archive.namelist():
        if name.endswith(".xml"):
            parser = expat.ParserCreate(namespace_separator=" ")
            parser.StartElementHandler, parser.EntityDeclHandler = _Counter().start, _refuse_entity
            with archive.open(name) as part:
                parser.ParseFile(part)


def _refuse_entity(*_: object) -> None:
    raise FormatError("The workbook declares XML entities, which no spreadsheet does.")


class _Counter:
    row = column = cells = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag.endswith(" c") and self.row:
            letters = attributes.get("r", "").rstrip(digits)
            column = max(column_index_from_string(letters) if letters else 0, self.column + 1)
            self.cells, self.column = self.cells + column - self.column, column
            check_size(0, column, self.cells)
        elif tag.endswith("/main row"):
            self.row, self.column = max(int(float(attributes.get("r", 0))), self.row + 1), 0
            if self.row > EXCEL_ROWS:
                raise FormatError(
                    f"A sheet has more than {EXCEL_ROWS:,} rows, which is Excel's limit."
                )
