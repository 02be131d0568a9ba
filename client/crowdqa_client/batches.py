"""Sending any number of rows, a part at a time."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator

from .connection import Connection
from .errors import ApiError, RowError
from .rows import Row, as_json

# A host project that keeps Django's default refuses a body of over 2.5 MB.
_MOST_ROWS, _MOST_BYTES = 5000, 2_000_000


def send(connection: Connection, path: str, rows: Iterable[Row], total: int | None) -> Counter[str]:
    """Post rows to a route that ignores repeats, and add up the counts that it gives back."""
    counts, stored, notices = Counter[str](), 0, set[str]()
    with connection.progress("Sending", total=total) as bar:
        try:
            for part in _parts(rows):
                reply = _post(connection, path, part, stored)
                notices = set(reply.pop("warnings", ()))
                counts.update(reply)
                stored += len(part)
                bar.update(len(part))
        except RowError as error:
            raise RowError(error.problems, stored) from None
    for notice in notices:
        warnings.warn(notice, stacklevel=4)
    return counts


def _parts(rows: Iterable[Row]) -> Iterator[list[bytes]]:
    part, size = list[bytes](), 0
    for row in map(as_json, rows):
        if part and (len(part) == _MOST_ROWS or size + len(row) > _MOST_BYTES):
            yield part
            part, size = [], 0
        part.append(row)
        size += len(row) + 1
    if part:
        yield part


def _post(connection: Connection, path: str, part: list[bytes], first: int) -> dict:
    body = b"[%s]" % b",".join(part)
    try:
        return dict(connection.send("POST", path, repeatable=True, content=body))
    except ApiError as error:
        if error.status != 422:
            raise
        placed = [p if p.row is None else p._replace(row=first + p.row) for p in error.problems]
        raise RowError(placed) from None
