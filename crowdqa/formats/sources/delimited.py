"""Read CSV, TSV and other delimited text."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from .. import limits
from ..errors import FormatError, Notes, quoted
from ..formulas import unescape
from ..options import Options
from ..table import SAMPLE_ROWS, Row, Table, check_size
from .grid import Batch, Block, header_position, in_batches, is_filled, known_roles, table_from

_NAMES = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars"}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE_CHARS = 2**18
_BATCH_CHARS = 2**14

# This limit is global, so never lower it for other code in the process.
csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_CHARS))


def delimited_table(text: str, encoding: str, options: Options, notes: Notes) -> Table:
    if '"' not in text:  # Without quotes, each line is a row.
        check_size(text.count("\n") - 1, 0)
    delimiter = _given_delimiter(options)
    if hint := _EXCEL_HINT.match(text):
        text, delimiter = text[hint.end() :], delimiter or hint[1]
    start = text[:_SAMPLE_CHARS]
    delimiter = delimiter or max(_NAMES, key=lambda candidate: _fit(start, candidate, options))
    header, _ = _header_and_body(start, delimiter, options)
    dialect: dict[str, Any] = {
        "delimiter": delimiter,
        "skipinitialspace": delimiter == " " or any(cell.startswith(" ") for cell in header),
    }
    if '"' in text and not _parses(text, dialect):
        text = _mend_quotes(text, dialect, notes)
    description = f"{_NAMES.get(delimiter, 'CSV')}, {encoding}"
    return table_from(_batches(text, dialect), description, options, notes)


def is_delimited(text: str, options: Options) -> bool:
    """Return whether text is a table, rather than lines of prose with a comma here and there."""
    if options.delimiter or options.layout or _EXCEL_HINT.match(text):
        return True
    if not set(options.named_columns().values()) <= {"1"}:
        return True
    if options.mapping and len(options.mapping.columns) > 1:
        return True
    for delimiter in _NAMES:
        header, body = _header_and_body(text[:_SAMPLE_CHARS], delimiter, options)
        if known_roles(header, replace(options, mapping=None)):
            return True
        rows = [header, *(cells for _, cells in body)]
        regular = sum(len(cells) == len(header) > 1 for cells in rows) >= 0.9 * len(rows)
        # In prose a space follows each comma or semicolon.
        spaced = all(cell.startswith(" ") for cell in header[1:])
        if regular and not (spaced and delimiter in ",;"):
            return True
    return False


def _given_delimiter(options: Options) -> str | None:
    given = options.delimiter
    if given in ("tab", "\\t"):
        return "\t"
    if given and (len(given) > 1 or given in '"\r\n\0'):
        cause = f"A delimiter is one character or the word tab, not {quoted(given)}."
        raise FormatError(cause, see=["delimiter"])
    return given


def _header_and_body(start: str, delimiter: str, options: Options) -> tuple[list[str], list[Row]]:
    sample: list[Row] = []
    with suppress(csv.Error):
        rows = enumerate(csv.reader(io.StringIO(start, newline=""), delimiter=delimiter), 1)
        sample.extend(islice(filter(is_filled, rows), SAMPLE_ROWS))
    if not sample:
        return [], []
    position = header_position(sample, options)
    return sample[position][1], sample[position + 1 :]


def _fit(start: str, delimiter: str, options: Options) -> tuple[int, int, int]:
    """Score how well a delimiter fits the start of a file. A higher score is better.

    Known column names count first, and then rows that are as wide as the header. csv.Sniffer is not
    used because it fails on files that start with a title.
    """
    header, body = _header_and_body(
        start, delimiter, replace(options, no_header=None, mapping=None)
    )
    # Headers are compared without punctuation, so an unsplit "task;id" would pass for a known one.
    names = [cell for cell in header if not _NAMES.keys() & set(cell.strip())]
    regular = sum(len(cells) == len(header) > 1 for _, cells in body)
    return len(known_roles(names, options)), regular, len(header)


def _batches(text: str, dialect: dict[str, Any]) -> Iterator[Batch]:
    """Yield the text's rows in batches.

    If the text has no quotes, each line is a row, so it can be cut at any line break.
    """
    done = 0
    for part in [text] if '"' in text else _whole_lines(text):
        if block := _as_block(part, dialect, done):
            done = block.numbers[-1]
            yield block
            continue
        rows = _rows(part, dialect, done)
        if "'" in part:
            rows = ((number, [unescape(cell) for cell in cells]) for number, cells in rows)
        for batch in in_batches(rows):
            done = batch[-1][0]
            yield batch


def _whole_lines(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BATCH_CHARS) + 1 or len(text)
        yield text[start:end]
        start = end


def _as_block(text: str, dialect: dict[str, Any], above: int) -> Block | None:
    """Split lines straight into columns, or return None if they need the CSV parser.

    They need it unless all are equally wide and no cell needs unquoting, unescaping or trimming.
    """
    if len(text) > limits.MAX_CELL_CHARS or dialect["skipinitialspace"]:
        return None
    text, delimiter = text.replace("\r\n", "\n"), dialect["delimiter"]
    if not text.endswith("\n") or any(mark in text for mark in "\"'\r"):
        return None
    # Each line break becomes a cell. The lines are equally wide if those cells are evenly spaced.
    cells = text.replace("\n", f"{delimiter}\n{delimiter}").split(delimiter)[:-1]
    width, lines = cells.index("\n"), text.count("\n")
    if cells[width :: width + 1] != ["\n"] * lines:
        return None
    columns = [cells[at :: width + 1] for at in range(width)]
    return Block(range(above + 1, above + 1 + lines), columns)


def _rows(text: str, dialect: dict[str, Any], above: int = 0) -> Iterator[Row]:
    # StringIO would keep four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")
    number = above
    try:
        for number, cells in enumerate(csv.reader(lines, strict=True, **dialect), above + 1):
            yield number, cells
    except csv.Error as error:
        cause = (
            f"a cell of over {limits.MAX_CELL_CHARS:,} characters, or a quote that is never closed"
            if "limit" in str(error)
            else 'a quote that is not closed at the end of its cell. Inside quotes, write " as ""'
        )
        raise FormatError(f"Row {number + 1} has {cause}.") from None


def _parses(text: str, dialect: dict[str, Any]) -> bool:
    try:
        deque(_rows(text, dialect), maxlen=0)
    except FormatError:
        return False
    return True


def _mend_quotes(text: str, dialect: dict[str, Any], notes: Notes) -> str:
    """Make text with irregular quotes readable, if possible.

    This handles spaces after a closing quote, and TSV in which a quote is an ordinary character.
    """
    tight = re.sub(rf'" +(?=[{re.escape(dialect["delimiter"])}\r\n]|\Z)', '"', text)
    if _parses(tight, dialect):
        return tight
    if dialect["delimiter"] == "\t":
        dialect["quoting"] = csv.QUOTE_NONE
        notes.add("quotes", "The quotes in this file don't enclose cells, so they were kept.")
    return text
