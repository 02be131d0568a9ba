"""Group rows into batches of a few hundred, so that a whole column can be processed at once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from typing import TypeVar

from .errors import FormatError

Row = tuple[int, list[str]]  # A row is its number in the file and its cells.
_Item = TypeVar("_Item")

_CELLS_IN_A_BATCH = 3000


@dataclass
class Block:
    """A batch of equally wide rows, stored as columns. Rows are only built when it is iterated."""

    numbers: Sequence[int]
    columns: list[list[str]]

    def __iter__(self) -> Iterator[Row]:
        return zip(self.numbers, map(list, zip(*self.columns, strict=True)), strict=True)


Batch = list[Row] | Block  # A batch is never empty.


@dataclass
class Batched:
    """Rows that already come in batches. They can be read only once, either by row or by batch."""

    batches: Iterator[Batch]

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self.batches)


def batches_of(rows: Iterable[Row], width: int) -> Iterator[Batch]:
    return rows.batches if isinstance(rows, Batched) else in_lists(rows, width)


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


def numbers_of(batch: Batch) -> Sequence[int]:
    return batch.numbers if isinstance(batch, Block) else [number for number, _ in batch]


def last_number(batch: Batch) -> int:
    return batch.numbers[-1] if isinstance(batch, Block) else batch[-1][0]


def column_of(batch: Batch, position: int) -> list[str]:
    if isinstance(batch, Block):
        return batch.columns[position]
    return [cells[position] for _, cells in batch]


def widths_of(batch: Batch) -> set[int]:
    return {len(batch.columns)} if isinstance(batch, Block) else {len(cells) for _, cells in batch}


def length_of(batch: Batch) -> int:
    """Count the characters in all the cells of a batch."""
    lists = batch.columns if isinstance(batch, Block) else map(itemgetter(1), batch)
    return sum(map(len, map("".join, lists)))


def split_last(batch: Batch) -> tuple[list[Batch], Row]:
    """Split a batch into its other rows and its last row.

    The other rows come as a list of one batch, or as an empty list if there are none.
    """
    if isinstance(batch, list):
        return [batch[:-1]] if len(batch) > 1 else [], batch[-1]
    last = batch.numbers[-1], [column[-1] for column in batch.columns]
    rest = Block(batch.numbers[:-1], [column[:-1] for column in batch.columns])
    return [rest] if rest.numbers else [], last
