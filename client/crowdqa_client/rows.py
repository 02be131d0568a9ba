"""Reading dicts, DataFrames and Hugging Face data sets as rows of plain values.

Neither pandas nor datasets is imported here. Their objects are known by what they can do.
"""

import json
import math
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, TypeAlias
from uuid import UUID

from .errors import Problem, RowError

if TYPE_CHECKING:
    from pandas import DataFrame

# A Hugging Face data set is one of these iterables.
Rows: TypeAlias = "Iterable[Mapping[str, Any]] | DataFrame"
Row: TypeAlias = dict[str, Any]

# This prefix marks a task's own column whose name would otherwise mean something else.
OWN = "extra."
# JSON has no dates, so their types are sent beside them. A datetime is a date too, so it is first.
MOMENTS: dict[str, Any] = {"datetime": datetime, "date": date, "time": time}


def read(rows: Rows, columns: Mapping[str, str | None] | None) -> Iterator[Row]:
    """Yield each row with plain Python values, and with its `columns` renamed or left out."""
    names = dict(columns or {})
    unseen = set(names)
    for position, given in enumerate(_records(rows)):
        if not isinstance(given, Mapping):
            message = f"Each row must be a dict, and this is a {type(given).__name__}."
            raise RowError([Problem(message, row=position)])
        if position == 0 and (unknown := unseen - given.keys()) and _has_columns(rows):
            raise RowError([Problem("There is no such column.", min(unknown))])
        row: Row = {}
        for column, value in given.items():
            if (name := names.get(column, str(column))) is None:
                continue
            try:
                if name in row:
                    raise ValueError("Two columns have this name.")
                row[name] = plain(value)
            except ValueError as error:
                raise RowError([Problem(str(error), name, position)]) from None
        yield row


def _has_columns(rows: Any) -> bool:
    return hasattr(rows, "columns") or hasattr(rows, "features")


def _records(rows: Any) -> Iterator[Any]:
    if isinstance(rows, Mapping | str | bytes | PurePath):
        raise TypeError(
            "Give a list of dicts, a DataFrame, or one split of a data set. Files go to `upload`."
        )
    if hasattr(rows, "itertuples"):
        # An index with a name is one of the table's columns.
        index = [name for name in rows.index.names if name is not None and name not in rows.columns]
        frame = rows.reset_index(index) if index else rows
        names = list(map(_joined, frame.columns))
        if twice := [name for name, times in Counter(names).items() if times > 1]:
            raise RowError([Problem("Two columns have this name.", str(twice[0]))])
        return (dict(zip(names, row, strict=True)) for row in frame.itertuples(False, None))
    if hasattr(rows, "features") and hasattr(rows, "with_format"):
        features = rows.features or {}
        return (_with_class_names(row, features) for row in rows.with_format(None))
    return (row for row in rows)


def _joined(name: Any) -> Any:
    """Give a column of a MultiIndex one name, so that ("text", "en") becomes "text_en"."""
    return "_".join(filter(None, map(str, name))) if isinstance(name, tuple) else name


def _with_class_names(value: Any, feature: Any) -> Any:
    """Replace the numbers of a Hugging Face ClassLabel with its names. It has -1 for no class."""
    if value is None:
        return None
    if hasattr(feature, "int2str"):
        return feature.int2str(value) if value >= 0 else None
    if isinstance(value, dict) and isinstance(feature, dict):
        return {name: _with_class_names(part, feature.get(name)) for name, part in value.items()}
    if isinstance(value, list) and hasattr(feature, "feature"):
        return [_with_class_names(part, feature.feature) for part in value]
    return value


def plain(value: Any) -> Any:
    """Return a value as JSON or a date, with None for any way of saying that it is missing."""
    if type(value) in (str, int, bool) or value is None:
        return value
    if (pandas := sys.modules.get("pandas")) and (value is pandas.NA or value is pandas.NaT):
        return None
    if getattr(getattr(value, "dtype", None), "kind", "") in ("M", "m") and hasattr(
        value, "astype"
    ):
        # NumPy would give nanoseconds as a whole number.
        return plain(value.astype(f"{value.dtype.kind}8[us]").tolist())
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, float):
        if math.isinf(value):
            raise ValueError("An infinite number can't be stored.")
        return None if math.isnan(value) else value
    if isinstance(value, Mapping):
        return {str(name): plain(part) for name, part in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(part) for part in value]
    if isinstance(value, Decimal | UUID | PurePath):
        return str(value)
    if isinstance(value, str | int | date | time):
        return value
    raise ValueError(
        f"A value of the type {type(value).__name__} can't be sent. Convert it, or leave the "
        "column out. Pictures and sound go in as URLs, or as a ZIP file through `upload`."
    )


def named(value: Any) -> Any:
    """Return a plain value in the form that names a choice, a task or a worker.

    pandas turns whole numbers into floats when one is missing, so 7.0 means "7". True means "True".
    """
    if isinstance(value, list):
        return list(map(named, value))
    if isinstance(value, dict):
        return {name: named(part) for name, part in value.items()}
    if isinstance(value, bool):
        return str(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def as_json(row: Row) -> bytes:
    return json.dumps(row, default=lambda moment: moment.isoformat()).encode()
