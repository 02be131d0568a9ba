"""Group rows into batches of a few hundred, so that a whole column can be processed at once."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from .errors import FormatError

_Item = TypeVar("_Item")

_CELLS_IN_A_BATCH = 3000


def in_lists(rows: Iterable[_Item], width: int) -> Iterator[list[_Item]]:
    """Yield the rows in lists that each hold a few thousand cells.

    If reading a row raises FormatError, the rows above it are yielded first. They may have faults
    too, and the earliest fault is the one to report.
    """
    remaining, size = iter(rows), max(_CELLS_IN_A_BATCH // max(width, 1), 1)
    while True:
        batch: list[_Item] = []
        try:
            batch.extend(islice(remaining, size))
        except FormatError:
            if batch:
                yield batch
            raise
        if not batch:
            return
        yield batch
