"""Turn a grid of cells into a table, finding its header and passing over what is not data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from ...kinds.spelling import normalise, trim
from .. import limits
from ..batches import in_lists
from ..errors import FormatError, Notes, listed, quoted
from ..options import OPTION_ROLES, Options
from ..table import SAMPLE_ROWS, Row, Table, check_cells, check_size, numbered
from ..vocabulary import KEY_NAMES, role_of

_TOTAL = re.compile(r"\s*(?:Grand )?(?:Total|TOTAL)s?(?::.*)?\s*")
_USUAL_WIDTH = 12


class Block(NamedTuple):
    """Equally wide rows, stored as columns, so that a whole column can be handled at once."""

    numbers: Sequence[int]
    columns: Sequence[Sequence[str]]


Batch = list[Row] | Block


def in_batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    return in_lists(rows, _USUAL_WIDTH)


def is_filled(row: Row) -> bool:
    return bool("".join(row[1]).strip())


def known_roles(cells: Sequence[str], options: Options) -> set[str]:
    """Return the roles that these cells would have as headers."""
    given = [*options.named_columns().items()]
    if options.mapping:
        given += [
            (role, name) for role in OPTION_ROLES for name in options.mapping.having(role)[:1]
        ]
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


def table_from(batches: Iterable[Batch], description: str, options: Options, notes: Notes) -> Table:
    """Build a table from batches of rows, finding its header below any title."""
    rest, top = iter(batches), list[Row]()
    for batch in rest:
        top += filter(is_filled, _rows_of(batch))
        if len(top) >= SAMPLE_ROWS:
            break
    if not top:
        raise FormatError("The file is empty.")
    check_size(0, widest := max(len(cells) for _, cells in top[:SAMPLE_ROWS]))
    table = Table(description, headless=bool(options.no_header))
    number, headers = (0, numbered(widest)) if table.headless else _take_header(top, options, notes)
    table.header_row = 0 if options.header_row else number
    _fill(table, headers, chain([top], rest))
    _tidy_edges(table, notes)
    return table


def _take_header(top: list[Row], options: Options, notes: Notes) -> Row:
    """Remove the header and whatever is above it from the first rows, and return the header."""
    at = header_position(top[:SAMPLE_ROWS], options)
    if options.header_row and top[at][0] != int(options.header_row):
        cause = f"Row {options.header_row} is empty, or not in the first {SAMPLE_ROWS}"
        raise FormatError(f"{cause}, so it can't be the header.", see=["header_row"])
    starts = [cells[0] for _, cells in top[at : at + 2]]
    # A test's answer key may be written above the questions' names.
    is_key = normalise(starts[0]) in KEY_NAMES and role_of(starts[-1]) == "worker"
    number, cells = top.pop(at + 1 if is_key and not options.header_row else at)
    for above, words in top[:at]:
        title = quoted(" ".join(words).strip())
        notes.add("titles", f"Row {above}, {title}, is above the header and was left out.")
    del top[:at]
    if len(cells) > 1 and top and not "".join(top[0][1]).strip("-=: "):
        notes.add("titles", f"Row {top.pop(0)[0]} only underlines the header, and was left out.")
    return number, [trim(cell) for cell in cells]


def _fill(table: Table, headers: list[str], batches: Iterable[Batch]) -> None:
    columns: list[list[str]] = [[] for _ in headers]
    # Equal cells share one string, which saves most of the memory that a file of labels takes.
    shared: list[dict[str, str]] = [{} for _ in headers]
    for batch in batches:
        block = batch if isinstance(batch, Block) else _block_of(batch)
        if not _is_tidy(block, headers):
            block = _block_of(list(_tidied(_rows_of(batch), headers)))
        table.rows += block.numbers
        for column, known, cells in zip(columns, shared, block.columns, strict=False):
            column += map(known.setdefault, cells, cells)
    table.fill(headers, columns)


def _rows_of(batch: Batch) -> Iterable[Row]:
    if isinstance(batch, Block):
        return zip(batch.numbers, map(list, zip(*batch.columns, strict=True)), strict=True)
    return batch


def _block_of(rows: list[Row]) -> Block:
    """Turn rows into columns. If they differ in width, the block is empty."""
    numbers, cells = zip(*rows, strict=True) if rows else ((), ())
    is_even = len(set(map(len, cells))) == 1
    return Block(numbers, list(zip(*cells, strict=True))) if is_even else Block((), ())


def _is_tidy(block: Block, headers: list[str]) -> bool:
    """Return whether a quick check of the whole block shows that `_tidied` has nothing to do."""
    if len(block.columns) != len(headers):
        return False
    check_size(block.numbers[-1], len(headers))
    texts = list(map("".join, block.columns))
    return (
        max(map(len, texts)) <= limits.MAX_CELL_CHARS
        and all(map(str.strip, block.columns[0]))
        and any(header not in text for header, text in zip(headers, texts, strict=True))
    )


def _tidied(rows: Iterable[Row], headers: list[str]) -> Iterator[Row]:
    """Yield the rows that hold data, each made as wide as the header."""
    width = len(headers)
    for number, cells in rows:
        check_size(number, width)
        check_cells((number, cells))
        if "".join(cells[width:]).strip():
            raise FormatError(
                f"Row {number} has more cells than the header, {listed(headers)}. "
                "Put quotes round text that holds the separator.",
                see=["delimiter"],
            )
        text, cells = "".join(cells), (cells + [""] * width)[:width]
        # Files that were joined end to end repeat their header.
        if text.strip() and (headers[-1] not in text or list(map(trim, cells)) != headers):
            yield number, cells


def _tidy_edges(table: Table, notes: Notes) -> None:
    """Remove a closing row of totals, and point out cells to the right of the last header."""
    columns = list(table.columns.values())
    first, *others = [cells[-1] for cells in columns] if table.rows else [""]
    if _TOTAL.fullmatch(first) and not any(map(str.isalpha, "".join(others))):
        notes.add(
            "totals", f"Row {table.rows.pop()}, {quoted(first)}, is a total and was left out."
        )
        for cells in columns:
            cells.pop()
    end = max((at for at, name in enumerate(table.columns, 1) if table.header_of(name)), default=0)
    for number, *cells in zip(table.rows, *columns[end:], strict=True) if columns[end:] else ():
        if stray := " ".join(cells).strip():
            notes.add("cells with no header", f"Row {number} has {quoted(stray)} under no header.")
