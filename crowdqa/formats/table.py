"""The table of named columns that every file becomes before its meaning is worked out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from ..kinds.spelling import trim
from . import limits
from .errors import FormatError, Ways, listed
from .mapping import Column
from .media import Media

Row = tuple[int, list[str]]  # A row is its number in the file and its cells.
Item = tuple[int, dict[str, Any]]  # A record from JSON or Arrow, with the number of its row.

SAMPLE_ROWS = 50
# The tables of a zip are joined into one, and a column with this name says where each row was.
FILE_NAME = "file name"
# Instead of naming a question's kind, a tool may say that a column lists what was ticked, even if
# only one thing was. That is LISTED. PICKED also says that those things are unordered choices.
LISTED, PICKED = "listed", "picked"


@dataclass
class Table:
    description: str
    name: str = ""  # The name of the file.
    # Each column's cells, by a name that is unique in the table.
    columns: dict[str, list[str]] = field(default_factory=dict)
    rows: list[int] = field(default_factory=list)  # Each row's number, as a spreadsheet shows it.
    # The headers that were empty or repeated, by the name that each column was given instead.
    renamed: dict[str, str] = field(default_factory=dict)
    header_row: int = 0  # The number of the row that was taken as the header, if that was a guess.
    headless: bool = False  # Whether the columns are only numbered, as "column 1" and so on.
    # The embedded files, by the name that stands for each in its cell.
    media: dict[str, Media] = field(default_factory=dict)
    loose: list[Media] = field(default_factory=list)  # The media files of a zip or folder.
    unusable: list[str] = field(default_factory=list)  # The names of its files that can't be used.
    # The names of the classes, in order, in each column that was a Hugging Face ClassLabel.
    classes: dict[str, list[str]] = field(default_factory=dict)

    # The rest is what the file's format says. For a tool's export, it is a ready-made mapping.
    tool: str = ""
    is_model_output: bool = False  # Whether a model wrote the file, as a pipeline does.
    stated: dict[str, Column] = field(default_factory=dict)
    layout: str | None = None
    key: tuple[str, ...] = ()
    separator: str = ""  # What the tool joins picks with.
    # The text of each task that has a column of its own, where the header is only the task's id.
    wordings: dict[str, str] = field(default_factory=dict)

    @property
    def headers(self) -> list[str]:
        return list(self.columns)

    def header_of(self, name: str) -> str:
        """Return a column's header as the file has it."""
        return self.renamed.get(name, name)

    def fill(self, headers: Sequence[str], columns: Iterable[list[str]]) -> None:
        """Replace all the columns, and give those with an empty or repeated header a name."""
        self.columns, self.renamed = {}, {}
        for number, (header, cells) in enumerate(zip(headers, columns, strict=True), 1):
            name = header or f"column {number}"
            while name in self.columns:
                name += f" (column {number})"
            self.columns[name] = cells
            if name != header:
                self.renamed[name] = header

    def add_records(self, records: Sequence[dict[str, str]]) -> list[str]:
        """Add a column for each key of the records, one for each row, and return their names."""
        added = list(dict.fromkeys(chain.from_iterable(records)))
        check_size(len(records), len(self.columns) + len(added))
        self.columns |= {name: [record.get(name, "") for record in records] for name in added}
        return added

    def sample(self, name: str) -> list[str]:
        """Return the non-empty cells near the top of a column, trimmed."""
        return list(filter(None, map(trim, self.columns[name][:SAMPLE_ROWS])))

    def keep_rows(self, places: Sequence[int]) -> None:
        """Keep only the rows at these places. A place may come several times."""
        check_size(len(places), len(self.columns))
        self.columns = {name: [cells[at] for at in places] for name, cells in self.columns.items()}
        self.rows = [self.rows[at] for at in places]

    def without_header(self) -> "Table":
        """Return a table in which the header is the first row of data."""
        columns = [[self.header_of(name), *cells] for name, cells in self.columns.items()]
        table = replace(self, rows=[self.header_row, *self.rows], header_row=0, headless=True)
        table.fill(numbered(len(columns)), columns)
        return table

    def refusal(self, cause: str, ways: Ways | None = None, see: Sequence[str] = ()) -> FormatError:
        if self.headless:
            first = [cell for cells in self.columns.values() for cell in cells[:1]]
            return FormatError(f"{cause} Columns go by number, as in {listed(first)}.", ways, see)
        return FormatError(f"{cause} Headers found: {listed(self.columns) or 'none'}.", ways, see)


def numbered(width: int) -> list[str]:
    return [f"column {number}" for number in range(1, width + 1)]


def check_size(rows: int, columns: int, cells: int | None = None) -> None:
    for count, limit, unit in (
        (rows, limits.MAX_ROWS, "rows"),
        (columns, limits.MAX_COLUMNS, "columns"),
        (rows * columns if cells is None else cells, limits.MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise FormatError(f"The file has more than {limit:,} {unit}. Split it up.")


def check_cells(row: Row) -> None:
    if max(map(len, row[1]), default=0) > limits.MAX_CELL_CHARS:
        raise FormatError(f"Row {row[0]} has a cell of over {limits.MAX_CELL_CHARS:,} characters.")
