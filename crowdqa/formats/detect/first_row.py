"""Decide whether the row that was taken as the header is really data."""

import re
from statistics import median

from ...kinds.spelling import normalise
from ..errors import listed
from ..options import is_position
from ..vocabulary import BOOKKEEPING, KEY_NAMES, role_of
from .proposal import Proposal

_NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?")
_LINK = re.compile(r"\w+://|.*\.\w{3,4}$")
_WORDS_OF_A_SENTENCE = 4


def check_first_row(p: Proposal) -> None:
    """Keep the header, treat it as data, or ask the user. A row is never dropped silently."""
    table, named = p.table, p.options.named_columns()
    row, headers = table.header_row, [table.header_of(name) for name in table.columns]
    if not row or not headers[0] or p.wanted.columns.keys() & table.columns.keys():
        return
    pairs = list(zip(headers, map(table.sample, table.columns), strict=True))
    known = sum(_is_known(header) and header not in cells for header, cells in pairs)
    # A user who names columns by number may well have no header. One known word then proves little,
    # so two are needed.
    by_number = any(is_position(name) and name not in headers for name in named.values())
    if known > by_number:
        return
    as_data = {f"Row {row} is data": {"no_header": "true"}}
    as_header = {f"Row {row} is the header": {"header_row": str(row)}}
    first = f"Row {row}, {listed(headers, 5)},"
    looks_like_data = sum(_resemblance(header, cells) for header, cells in pairs) > 0
    # A list of tasks or a key has too few columns for their meaning to be in doubt.
    is_plain = len(headers) == 1 or (p.holds == "gold" and len(headers) == 2)
    if looks_like_data and is_plain and not named:
        p.use_header_as_data()
        p.notes.add("open questions", f"{first} was read as data.", as_data | as_header)
    elif looks_like_data and not _are_consecutive_numbers(headers) and p.layout in (None, "long"):
        raise p.refusal(f"Row {row} looks like data.", as_data | as_header)
    elif looks_like_data or by_number or (len(headers) == 1 and p.holds != "gold" and not named):
        p.notes.add("open questions", f"{first} was read as the header.", as_header | as_data)


def _is_known(header: str) -> bool:
    return bool(role_of(header)) or normalise(header) in BOOKKEEPING | KEY_NAMES


def _are_consecutive_numbers(headers: list[str]) -> bool:
    """Return whether the headers are consecutive numbers.

    pandas numbers the columns that have no names, and teachers number their questions.
    """
    counted = [[str(n) for n in range(start, start + len(headers))] for start in (0, 1)]
    return headers in counted


def _resemblance(first: str, cells: list[str]) -> int:
    """Return 1 if a cell resembles those below it, -1 if it stands out like a header, or else 0."""
    if not cells:
        return 0
    if first in cells:
        return 1
    shapes = {_NUMBER.sub("0", cell) for cell in cells}
    if len(shapes) == 1 and "0" in (shape := shapes.pop()):
        if _NUMBER.sub("0", first) != shape:
            return -1
        # If the column holds only a few different numbers, as labels do, a new number is no
        # evidence either way.
        return int(2 * len(set(cells)) > len(cells))
    if all(map(_LINK.match, cells)):
        return 1 if _LINK.match(first) else -1
    if len(first) > 7 and not first.isalpha() and {len(cell) for cell in cells} == {len(first)}:
        return 1  # The cells are codes of one length, such as hashes.
    words = len(first.split())
    return int(words >= _WORDS_OF_A_SENTENCE and 2 * median(len(c.split()) for c in cells) >= words)
