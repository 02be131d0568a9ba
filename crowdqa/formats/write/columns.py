"""Represent a table as batches of columns, which is the fastest form to write as CSV."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..batches import in_lists

Column = Iterable[Any]


@dataclass
class NumbersByName:
    """A column of dicts that all map the same names to numbers, stored as one array."""

    names: Collection[str]
    numbers: NDArray[np.float64]  # There is a row for each dict, and a column for each name.

    def __iter__(self) -> Iterator[dict[str, float]]:
        return (dict(zip(self.names, row, strict=True)) for row in self.numbers.tolist())


@dataclass
class ByColumn:
    """Batches of columns that any writer can read as rows. They can be read only once."""

    batches: Iterable[Sequence[Column]]

    def __iter__(self) -> Iterator[Sequence[object]]:
        for columns in self.batches:
            yield from zip(*columns, strict=True)


def column_batches(rows: Iterable[Sequence[object]], width: int) -> Iterable[Sequence[Column]]:
    if isinstance(rows, ByColumn):
        return rows.batches
    return (list(zip(*batch, strict=True)) for batch in in_lists(rows, width))
