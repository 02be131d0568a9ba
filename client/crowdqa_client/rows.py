"""Turning dicts, DataFrames and Hugging Face data sets into the rows that the API takes.

Neither pandas nor datasets is imported here. Their objects are known by what they can do.
"""

import hashlib
import json
import math
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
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

TASK_FIELDS = frozenset(
    {"id", "text", "image", "audio", "video", "choices", "question_choices"}
    | {"gold", "gold_answers", "extra", "priority"}
)
# This prefix marks a task's own column whose name would otherwise mean something else.
OWN = "extra."
# pandas turns whole numbers into floats when one is missing. In these fields, 7.0 means "7".
_NAMING_FIELDS = ("id", "task", "worker", "model", "label", "gold")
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
            if name in _NAMING_FIELDS and isinstance(row[name], float) and row[name].is_integer():
                row[name] = int(row[name])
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
        named = [name for name in rows.index.names if name is not None and name not in rows.columns]
        frame = rows.reset_index(named) if named else rows
        if twice := [name for name, times in Counter(frame.columns).items() if times > 1]:
            raise RowError([Problem("Two columns have this name.", str(twice[0]))])
        names = list(frame.columns)
        return (dict(zip(names, row, strict=True)) for row in frame.itertuples(False, None))
    if hasattr(rows, "features") and hasattr(rows, "with_format"):
        features = rows.features or {}
        return (_with_class_names(row, features) for row in rows.with_format(None))
    return iter(rows)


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


def as_json(row: Row) -> bytes:
    return json.dumps(row, default=lambda moment: moment.isoformat()).encode()


def tasks(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield rows as tasks. Columns that are not fields of a task become its own columns."""
    seen: Counter[str] = Counter()
    for position, row in enumerate(rows):
        if "id" not in row and "task" in row:
            row["id"] = row.pop("task")
        task = {name: row[name] for name in row if name in TASK_FIELDS and row[name] is not None}
        own = {name.removeprefix(OWN): row[name] for name in row if name not in TASK_FIELDS}
        if not isinstance(extra := task.get("extra", {}), dict):
            message = "This must be a dict. To keep such a column, rename it to 'extra.extra'."
            raise RowError([Problem(message, "extra", position)])
        task["extra"] = extra = extra | own
        if types := {name: kind for name in extra if (kind := _moment_type(extra[name]))}:
            task["extra_types"] = types
        if "id" not in row:
            # An id that comes from the content is the same when the row is sent again.
            digest = hashlib.sha256(as_json(dict(sorted(row.items())))).hexdigest()[:16]
            seen[digest] += 1
            task["id"] = digest if seen[digest] == 1 else f"{digest}-{seen[digest]}"
        yield task


def _moment_type(value: Any) -> str | None:
    return next((name for name, kind in MOMENTS.items() if isinstance(value, kind)), None)


def about_tasks(rows: Iterable[Row], **defaults: Any) -> Iterator[Row]:
    """Yield rows that name a task, without their missing values. `id` can stand for `task`."""
    for row in rows:
        if "task" not in row and "id" in row:
            row["task"] = row.pop("id")
        yield {
            name: value
            for given in (defaults, row)
            for name, value in given.items()
            if value is not None
        }


def with_answers(
    rows: Iterable[Row], fields: Collection[str], questions: Callable[[], Collection[str]]
) -> Iterator[Row]:
    """Move each column that is not among `fields`, and has a question's name, into `answers`."""
    for row in rows:
        if asked := [name for name in row if name not in fields and name in questions()]:
            row["answers"] = row.get("answers", {}) | {name: row.pop(name) for name in asked}
        yield row


def gold(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield rows of gold, in which `gold` can stand for `label`."""
    for row in rows:
        if "label" not in row and "gold" in row:
            row["label"] = row.pop("gold")
        yield row
