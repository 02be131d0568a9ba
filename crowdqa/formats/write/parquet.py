"""Write rows as Parquet, with a type for each column."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import islice
from numbers import Integral, Real
from tempfile import TemporaryFile
from typing import Any

from ..values import as_text
from .streamed_zip import Pipe

_ROWS_IN_A_GROUP = 10_000


def parquet_chunks(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Yield a Parquet file in chunks.

    A column's type depends on all of its values, so the rows first go to a temporary file.
    """
    import pyarrow as pa  # Imported here because pyarrow is slow to load.
    import pyarrow.parquet as pq

    types = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), str: pa.string()}
    types[datetime] = pa.timestamp("us", "UTC")
    seen: list[set[type]] = [set() for _ in columns]
    groups, remaining, pipe = 0, iter(rows), Pipe()
    with TemporaryFile() as waiting:
        while batch := list(islice(remaining, _ROWS_IN_A_GROUP)):
            group = [list(map(_plain, values)) for values in zip(*batch, strict=True)]
            for found, values in zip(seen, group, strict=True):
                found.update(type(value) for value in values if value is not None)
            pickle.dump(group, waiting)
            groups += 1
        waiting.seek(0)
        kinds = list(map(_common_type, seen))
        schema = pa.schema(
            [(_text(name), types[kind]) for name, kind in zip(columns, kinds, strict=True)]
        )
        with pq.ParquetWriter(pipe, schema) as writer:
            for _ in range(groups):
                arrays = list(map(_converted, pickle.load(waiting), kinds))
                writer.write_batch(pa.record_batch(arrays, schema=schema))
                yield from pipe.drain()
    yield from pipe.drain()


def _plain(value: Any) -> object:
    """Convert a value to one of the types that a column can have, or to None."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        return int(value) if abs(int(value)) < 2**63 else str(value)
    if isinstance(value, Real | Decimal):
        return float(value) if value == value else None  # Only NaN differs from itself.
    if isinstance(value, datetime) and value.tzinfo:
        return value
    return _text(value)


def _text(value: object) -> str:
    # A lone surrogate must not break a download halfway.
    return as_text(value).encode(errors="backslashreplace").decode()


def _common_type(found: set[type]) -> type:
    if found == {int, float}:
        return float
    return next(iter(found)) if len(found) == 1 else str


def _converted(values: list[Any], kind: type) -> list[Any]:
    if kind not in (str, float):
        return values
    convert = as_text if kind is str else float
    return [None if value is None else convert(value) for value in values]
