"""The table of headers and cells that every file becomes before its meaning is worked out."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from ..kinds.spelling import normalise, trim
from . import limits
from .batches import (
    Batch,
    Batched,
    batches_of,
    column_of,
    in_lists,
    last_number,
    length_of,
    split_last,
    widths_of,
)
from .batches import Row as Row
from .errors import FormatError, Notes, Ways, listed, quoted
from .media import Media
from .options import Options
from .records import PredictionRecord, QuestionRecord, is_read_raw
from .vocabulary import KEY_NAMES, role_of

SAMPLE_ROWS = 50
# Instead of naming a question's kind, a file may say that a column lists what was ticked, even if
# only one thing was. That is LISTED. PICKED also says that those things are unordered choices.
LISTED, PICKED = "listed", "picked"
# In such a column, this cell means that the question was asked and nothing was ticked.
NONE_TICKED = "[ ]"

_TOTAL = re.compile(r"\s*(?:Grand )?(?:Total|TOTAL)s?(?::.*)?\s*")


@dataclass
class Table:
    headers: list[str]
    # The rows are numbered as in a spreadsheet and are as wide as the header. They can be read only
    # once.
    rows: Iterable[Row]
    description: str
    nested: bool = False  # Whether an answer may be wrapped in JSON, as in ["Happy"].
    worker: str = ""  # The worker who gave the labels, if the file's name says so.
    has_media: bool = False  # Whether images or audio came with the table.
    tool: str = ""  # The tool whose JSON export the table was made from.
    # The header of each role that the file's format states.
    roles: dict[str, str] = field(default_factory=dict)
    header_row: int = 0  # The number of the row that was taken as the header, if that was a guess.
    headless: bool = False  # Whether the headers are made up, as "column 1", "column 2" and so on.
    # The embedded files, by the name that stands for each in its cell.
    media: dict[str, Media] = field(default_factory=dict)
    # The names of the classes, in order, in each column that was a Hugging Face ClassLabel.
    classes: dict[str, list[str]] = field(default_factory=dict)
    # The type of each Label Studio control, by name.
    controls: dict[str, str] = field(default_factory=dict)
    # The kind of question in each answer column, by header, if the file states it.
    kinds: dict[str, str] = field(default_factory=dict)
    # `suggestions` holds what models suggested, by row. `assisted` holds the row and the worker of
    # each answer that began from a suggestion.
    suggestions: dict[int, list[PredictionRecord]] = field(default_factory=dict)
    assisted: set[tuple[int, str]] = field(default_factory=set)
    # If the table is read for a project, these are its questions and the columns that it shows.
    asked: Sequence[QuestionRecord] | None = None
    shown: Sequence[str] = ()

    @property
    def is_read_raw(self) -> bool:
        return is_read_raw(self.asked)

    def refusal(self, cause: str, ways: Ways | None = None) -> FormatError:
        if self.headless:
            first = [cell for _, cells in self.peek(1) for cell in cells]
            return FormatError(f"{cause} Columns go by number, as in {listed(first)}.", ways)
        if self.header_row and not any(map(role_of, self.headers)) and "--no-header" not in cause:
            cause += f" If row {self.header_row} is not a header, give --no-header."
        return FormatError(f"{cause} Headers found: {listed(self.headers)}.", ways)

    def load(self) -> list[Row]:
        """Load all the rows into memory, for a reader that must go through them twice."""
        if not isinstance(self.rows, list):
            self.rows = list(self.rows)
        return self.rows

    def peek(self, count: int = SAMPLE_ROWS) -> list[Row]:
        """Return the next rows without consuming them."""
        if isinstance(self.rows, list):
            return self.rows[:count]
        start, rest = _take(self.rows, count)
        self.rows = _put_back(start, rest)
        return start

    def sample(self, position: int) -> list[str]:
        """Return the non-empty cells near the top of a column."""
        return [cell for _, cells in self.peek() if (cell := trim(cells[position]))]

    def replace_columns(self, old: Collection[int], new: Sequence[dict[str, str]]) -> list[str]:
        """Drop the `old` columns, add those of `new`, and return the added headers.

        `new` has a record for each row, which maps headers to cells.
        """
        added = list(dict.fromkeys(chain.from_iterable(new)))
        kept = [at for at in range(len(self.headers)) if at not in old]
        check_size(len(new), len(kept) + len(added))
        for (_, cells), record in zip(self.load(), new, strict=True):
            cells[:] = [cells[at] for at in kept] + [record.get(name, "") for name in added]
        self.headers = [self.headers[at] for at in kept] + added
        return added

    def demote_header(self) -> None:
        """Turn the header into the first row of data, and number the columns instead."""
        self.rows = chain([(self.header_row, self.headers)], self.rows)
        self.headers, self.header_row, self.headless = numbered(len(self.headers)), 0, True


def numbered(width: int) -> list[str]:
    return [f"column {number}" for number in range(1, width + 1)]


def is_filled(row: Row) -> bool:
    return bool("".join(row[1]).strip())


def _take(
    rows: Iterable[Row], count: int, wanted: Callable[[Row], bool] | None = None
) -> tuple[list[Row], Iterable[Row]]:
    """Return the first `count` rows that are wanted, and all the rows after them."""
    if not isinstance(rows, Batched):
        rest = iter(rows)
        return list(islice(filter(wanted, rest), count)), rest
    start: list[Row] = []
    for batch in rows.batches:
        rest = iter(batch)
        start += islice(filter(wanted, rest), count - len(start))
        if len(start) == count:
            return start, _put_back(list(rest), rows)
    return start, rows


def _put_back(start: list[Row], rest: Iterable[Row]) -> Iterable[Row]:
    if not start:
        return rest
    return (
        Batched(chain([start], rest.batches)) if isinstance(rest, Batched) else chain(start, rest)
    )


def known_roles(cells: Sequence[str], options: Options) -> set[str]:
    given = options.named_columns().items()
    named = {normalise(header): role for role, header in given if not header.isdigit()}
    short = (cell for cell in cells if cell and len(cell) < 200)
    return {role for cell in short if (role := named.get(normalise(cell)) or role_of(cell))}


def header_position(sample: Sequence[Row], options: Options) -> int:
    """Return the position of the header among the sample's rows.

    It is the first row that spans the table, unless known column names point to another row.
    """
    if options.no_header or options.header_row:
        wanted = int(options.header_row or 0)
        return next((at for at, (number, _) in enumerate(sample) if number >= wanted), 0)
    filled = [[at for at, cell in enumerate(cells) if cell.strip()] for _, cells in sample]
    ends = Counter(positions[-1] for positions in filled if len(positions) > 1)
    if not ends:
        return 0
    end = max(ends, key=lambda position: (ends[position], position))
    first = next(at for at, used in enumerate(filled) if len(used) > 1 and used[-1] >= end)
    roles = [known_roles(cells, options) for _, cells in sample]
    above = max(range(first + 1), key=lambda at: (len(roles[at]), at))
    if len(roles[above]) > 1:
        return above
    core = {"task", "worker", "label"}
    needed = 3 if roles[first] else 2
    return next((at for at, found in enumerate(roles) if len(found & core) >= needed), first)


def table_from(rows: Iterable[Row], description: str, options: Options, notes: Notes) -> Table:
    """Build a table from rows, finding its header below any title."""
    sample, rows = _take(rows, SAMPLE_ROWS, is_filled)
    if not sample:
        raise FormatError("The file is empty.")
    check_size(0, max(len(cells) for _, cells in sample))
    if options.no_header:
        headers = numbered(max(len(cells) for _, cells in sample))
        body = _without_total(_body(_put_back(sample, rows), headers), notes)
        return Table(headers, Batched(body), description, headless=True)
    position = header_position(sample, options)
    if options.header_row and sample[position][0] != int(options.header_row):
        raise FormatError(
            f"--header-row {options.header_row} is empty, or not in the first {SAMPLE_ROWS}."
        )
    if not options.header_row and _is_key_above_header(sample[position : position + 2]):
        sample[position : position + 2] = sample[position + 1], sample[position]
    for number, cells in sample[:position]:
        title = quoted(" ".join(cells).strip())
        notes.add("titles", f"Row {number}, {title}, is above the header and was left out.")
    headers = [trim(cell) for cell in sample[position][1]]
    if len(headers) > 1 and sample[position + 1 :] and _is_rule(sample[position + 1][1]):
        number, _ = sample.pop(position + 1)
        notes.add("titles", f"Row {number} only underlines the header, and was left out.")
    body = _body(_put_back(sample[position + 1 :], rows), headers)
    if not headers[-1]:
        body = _noting_unheaded(body, headers, notes)
    guessed = 0 if options.header_row else sample[position][0]
    body = _without_total(body, notes)
    return Table(headers, Batched(body), description, header_row=guessed)


def _is_key_above_header(rows: Sequence[Row]) -> bool:
    """Return whether the first row is a test's answer key, written above the questions' names."""
    starts = [cells[0] for _, cells in rows]
    return len(rows) == 2 and normalise(starts[0]) in KEY_NAMES and role_of(starts[1]) == "worker"


def _is_rule(cells: list[str]) -> bool:
    return not "".join(cells).strip("-=: ")


def _noting_unheaded(body: Iterator[Batch], headers: list[str], notes: Notes) -> Iterator[Batch]:
    end = max((at for at, header in enumerate(headers, 1) if header), default=0)
    for batch in body:
        for number, cells in batch:
            if stray := " ".join(cells[end:]).strip():
                message = f"Row {number} has {quoted(stray)} under no header."
                notes.add("cells with no header", message)
        yield batch


def _without_total(body: Iterator[Batch], notes: Notes) -> Iterator[Batch]:
    last = None
    for batch in body:
        if last:
            yield [last]
        above, last = split_last(batch)
        yield from above
    if not last:
        return
    if _TOTAL.fullmatch(last[1][0]) and not any(map(str.isalpha, "".join(last[1][1:]))):
        notes.add("totals", f"Row {last[0]}, {quoted(last[1][0])}, is a total and was left out.")
    else:
        yield [last]


def _body(rows: Iterable[Row], headers: list[str]) -> Iterator[Batch]:
    width = len(headers)
    last = min(limits.MAX_ROWS, limits.MAX_CELLS // width)
    for batch in batches_of(rows, width):
        if _is_tidy(batch, headers, last):
            yield batch
        else:
            yield from in_lists(_tidied(batch, headers, last), width)


def _is_tidy(batch: Batch, headers: list[str], last: int) -> bool:
    """Return whether a quick check of the whole batch shows that `_tidied` has nothing to do."""
    if widths_of(batch) != {len(headers)} or last_number(batch) > last:
        return False
    return (
        length_of(batch) <= limits.MAX_CELL_CHARS
        and all(map(str.strip, column_of(batch, 0)))
        and any(name not in "".join(column_of(batch, at)) for at, name in enumerate(headers))
    )


def _tidied(rows: Batch, headers: list[str], last: int) -> Iterator[Row]:
    """Yield the rows that hold data, each made as wide as the header.

    A row numbered above `last` is past the size limits, and raises FormatError.
    """
    width = len(headers)
    for row in rows:
        number, cells = row
        if number > last:
            check_size(number, width)
        text = "".join(cells)
        if not text or text.isspace():
            continue
        if len(text) > limits.MAX_CELL_CHARS:
            check_cells(row)
        if len(cells) != width:
            if "".join(cells[width:]).strip():
                raise FormatError(
                    f"Row {number} has more cells than the header, {listed(headers)}. "
                    "Put quotes round text that holds the separator, or give --delimiter."
                )
            cells[:] = (cells + [""] * width)[:width]
        # Files that were joined end to end repeat their header.
        if headers[-1] not in text or [trim(cell) for cell in cells] != headers:
            yield row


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
