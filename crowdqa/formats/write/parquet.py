"""Write rows as Parquet, with a type for each column."""

import json
import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain, islice
from numbers import Integral, Real
from tempfile import TemporaryFile
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..values import as_text
from .streamed_zip import Pipe

_ROWS_IN_A_GROUP = 10_000
_MISFITS = (pa.ArrowException, OverflowError, TypeError, ValueError)


class _Column:
    """Works out one column's type from all of its values, and then converts them to it.

    A column whose values have no type in common is text.
    """

    def __init__(self, name: str, classes: Sequence[str] | None) -> None:
        self.name = _text(name)
        self.type: pa.DataType = pa.null()
        self.has_long_integers = False
        self.shapes: set[type] = set()  # Whether its classes come singly, in lists, or both.
        # The number of each class, for as long as the column could be a Hugging Face ClassLabel.
        self.classes = None if classes is None else {name: at for at, name in enumerate(classes)}

    def see(self, values: list[Any]) -> None:
        if self.type != pa.string():
            self.type = _common_type(self.type, values)
        self.has_long_integers |= any(map(_is_long_integer, values))
        if self.classes is not None and not all(map(_names_classes, values)):
            self.classes = None
        if self.classes is not None:
            self.shapes |= {type(value) for value in values if value is not None}
            for name in chain.from_iterable(map(_parts, values)):
                if name is not None:
                    self.classes.setdefault(name, len(self.classes))

    def settle(self) -> pa.Field:
        """Fix the column's type, once it has seen every value."""
        is_lossy = self.has_long_integers and "double" in str(self.type)
        if self.type == pa.null() or is_lossy or not _can_be_written(self.type):
            self.type = pa.string()
        numbered = {pa.string(): pa.int64(), pa.list_(pa.string()): pa.list_(pa.int64())}
        if self.classes is None or self.type not in numbered or len(self.shapes) > 1:
            self.classes = None
        else:
            self.type = numbered[self.type]
        return pa.field(self.name, self.type)

    def feature(self) -> dict[str, Any]:
        """Describe the column's classes as Hugging Face's `datasets` does."""
        feature = {"names": list(self.classes or ()), "_type": "ClassLabel"}
        is_list = pa.types.is_list(self.type)
        return {"feature": feature, "_type": "Sequence"} if is_list else feature

    def array(self, values: list[Any]) -> pa.Array:
        if self.classes is not None:
            values = list(map(self._number, values))
        elif self.type == pa.string():
            values = [None if value is None else _text(value) for value in values]
        return pa.array(values, self.type)

    def _number(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._number, value))
        classes = self.classes or {}
        return None if value is None else classes[value]


def parquet_chunks(
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    classes: Mapping[str, Sequence[str]],
) -> Iterator[bytes]:
    """Yield a Parquet file in chunks. The columns that `classes` names are ClassLabels.

    A column's type depends on all of its values, so the rows first go to a temporary file.
    """
    seen = [_Column(name, classes.get(name)) for name in columns]
    groups, remaining, pipe = 0, iter(rows), Pipe()
    with TemporaryFile() as waiting:
        while batch := list(islice(remaining, _ROWS_IN_A_GROUP)):
            group = [list(map(_plain, values)) for values in zip(*batch, strict=True)]
            for column, values in zip(seen, group, strict=True):
                column.see(values)
            pickle.dump(group, waiting)
            groups += 1
        waiting.seek(0)
        schema = pa.schema([column.settle() for column in seen])
        if features := {one.name: one.feature() for one in seen if one.classes is not None}:
            described = json.dumps({"info": {"features": features}})
            schema = schema.with_metadata({"huggingface": described})
        with pq.ParquetWriter(pipe, schema) as writer:
            for _ in range(groups):
                arrays = list(map(_Column.array, seen, pickle.load(waiting)))
                writer.write_batch(pa.record_batch(arrays, schema=schema))
                yield from pipe.drain()
    yield from pipe.drain()


def _plain(value: Any) -> object:
    """Convert a value to one of the types that a column can have, or to None."""
    if value is None or isinstance(value, bool | list | date | time):
        return value
    if isinstance(value, Integral):
        return int(value) if abs(int(value)) < 2**63 else str(value)
    if isinstance(value, Real | Decimal):
        return float(value) if value == value else None  # Only NaN differs from itself.
    return _text(value)


def _text(value: object) -> str:
    # A lone surrogate must not break a download halfway.
    return as_text(value).encode(errors="backslashreplace").decode()


def _common_type(earlier: pa.DataType, values: list[Any]) -> pa.DataType:
    """Return a type that holds these values and the earlier ones without loss, or else text."""
    # pyarrow would turn true into 1.0, and cut a time of day off to fit it among dates.
    kinds = {(type(value), bool(getattr(value, "tzinfo", None))) for value in values}
    kinds -= {(type(None), False)}
    if (len(kinds) > 1 and kinds != {(int, False), (float, False)}) or (time, True) in kinds:
        return pa.string()
    try:
        found = pa.timestamp("us", "UTC") if (datetime, True) in kinds else pa.array(values).type
        schemas = [pa.schema([("", kind)]) for kind in (earlier, found)]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except _MISFITS:
        return pa.string()


def _is_long_integer(value: Any) -> bool:
    """Return whether the value is, or holds, a whole number that a float would round."""
    if isinstance(value, list | dict):
        return any(map(_is_long_integer, value.values() if isinstance(value, dict) else value))
    return type(value) is int and abs(value) > 2**53


def _names_classes(value: Any) -> bool:
    return all(isinstance(name, str | None) for name in _parts(value))


def _parts(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _can_be_written(kind: pa.DataType) -> bool:
    """Return whether Parquet can store the type. It has none for an object without keys."""
    if pa.types.is_struct(kind) and not kind.num_fields:
        return False
    return all(_can_be_written(kind.field(at).type) for at in range(kind.num_fields))
