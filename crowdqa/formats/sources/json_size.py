"""Refuse JSON that is past a size limit, before the parser builds an object for each value.

The text is streamed through ijson, which keeps no values. ijson doesn't read the records too,
because it doesn't say on which line an error is, and it refuses things that real files have, such
as NaN. If it can't go on, the check just ends. The parser then reports any error, and the table's
size is checked again as it is filled.
"""

from collections.abc import Iterator
from contextlib import suppress

import ijson

from .. import limits
from ..errors import FormatError
from ..table import check_size

_Events = list[tuple[str, object]]

_PIECE_BYTES = 2**18
# JSON takes up to 12 bytes for one character, as in "\ud83d\ude00".
_MOST_BYTES_IN_A_CHARACTER = 12
_CONTROL_TO_SPACE = bytes.maketrans(bytes(range(32)), b" " * 32)


def check(text: str) -> None:
    """Raise FormatError if the text has too many rows, columns or cells, or has no cells at all."""
    # Counting the lines that start an object refuses long JSON Lines without a scan.
    check_size(text.count("\n{"), 0)
    size = _Size()
    with suppress(_CannotScanError):
        for events in _event_batches(text):
            size.count(events)
            size.check()
        if size.is_empty:
            raise FormatError("The file is empty.")


class _CannotScanError(Exception):
    """The rest of the text must be left to the parser."""


class _Size:
    """The size of the table in a JSON text, counted from ijson's events.

    Any list or object might hold the rows. A row is a line of JSON Lines, or an item of the
    document's list, which may be inside a wrapper.
    """

    def __init__(self) -> None:
        # For the text itself, and for each list or object that is open in it, these hold the number
        # of items so far and whether it is a list.
        self._items, self._is_list = [0], [False]
        self._rows = self._columns = self._widest_line = self._cells = 0
        self._has_keys = False

    @property
    def is_empty(self) -> bool:
        return self._items[0] > 0 and not (self._cells or self._has_keys)

    def count(self, events: _Events) -> None:
        items, is_list = self._items, self._is_list
        for event, _ in events:
            if event == "map_key":
                self._has_keys = True
            elif event in ("start_map", "start_array"):
                items[-1] += 1
                items.append(0)
                is_list.append(event == "start_array")
            elif event in ("end_map", "end_array"):
                self._measure(len(items) - 1)
                items.pop()
                is_list.pop()
            else:
                items[-1] += 1
                self._cells += 1

    def check(self) -> None:
        """Check the size so far. What is still open counts too, so a huge list is refused early."""
        if len(self._items) - 1 > limits.MAX_NESTING:
            raise _CannotScanError  # The parser refuses this, and says on which line.
        for depth in range(len(self._items)):
            self._measure(depth)
        is_json_lines = self._items[0] > 1
        columns = max(self._columns, self._widest_line if is_json_lines else 0)
        check_size(self._rows, columns, self._cells)

    def _measure(self, depth: int) -> None:
        items = self._items[depth]
        self._rows = max(self._rows, items)
        if depth == 1:
            self._widest_line = max(self._widest_line, items)
        elif depth in (2, 3) and self._is_list[depth - 1]:
            self._columns = max(self._columns, items)


def _event_batches(text: str) -> Iterator[_Events]:
    """Yield ijson's events for each piece of the text."""
    # The parser accepts control characters in strings, NaN and Infinity. Only the structure matters
    # here, so they are replaced with what ijson accepts.
    data = text.encode().translate(_CONTROL_TO_SPACE)
    data = data.replace(b"NaN", b"0").replace(b"Infinity", b"0")
    events = ijson.sendable_list()
    # Without `use_float`, an integer of thousands of digits makes ijson raise SystemError.
    scanner = ijson.basic_parse_coro(events, multiple_values=True, use_float=True)
    last_event = 0
    for start in range(0, len(data), _PIECE_BYTES):
        try:
            scanner.send(data[start : start + _PIECE_BYTES])
        except (ijson.JSONError, UnicodeDecodeError) as error:
            yield events
            raise _CannotScanError from error
        if events:
            last_event = start
        elif start - last_event > _MOST_BYTES_IN_A_CHARACTER * limits.MAX_CELL_CHARS:
            # ijson reads an unfinished string again with each piece, which takes quadratic time.
            # This one is too long for a cell, so the table will refuse it and name its row.
            raise _CannotScanError
        yield events
        events.clear()
