"""Remember the type of a value that was not text, so that it can go out as it came in.

Every cell of a table, and every extra column of a task, is text. That is what workers see, and what
searches and filters compare. A number, a boolean, a date or a list from JSON, Parquet or the API
also has the name of its type, and `value_of` turns the two back into the value.
"""

import json
from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from .values import as_text

_PARSERS: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: text == "true",
    "integer": int,
    "float": float,
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "json": json.loads,
    "null": lambda _: None,
}
# The first that fits is taken, since a bool is also an int, and a datetime is also a date.
_NAMES = {
    bool: "boolean",
    int: "integer",
    float: "float",
    Decimal: "float",
    datetime: "datetime",
    date: "date",
    time: "time",
    list: "json",
    tuple: "json",
    dict: "json",
    type(None): "null",
}


class Typed(str):
    """The text of a value that was not text, with the name of its type."""

    __slots__ = ("type",)
    type: str


def with_type(text: str, name: str) -> str:
    """Return a cell of this type. An empty name means that it is plain text."""
    if not name:
        return text
    cell = Typed(text)
    cell.type = name
    return cell


def typed(value: object, text: str | None = None) -> str:
    """Return the cell for a value. `text` is how it is written, if that is known already."""
    name = _NAMES.get(type(value)) or next(
        (name for kind, name in _NAMES.items() if isinstance(value, kind)), ""
    )
    text = as_text(value) if text is None else text
    if name == "float" and (not text or Decimal(repr(float(text))) != Decimal(text)):
        name = "" if text else "null"  # A float would lose some of its digits, or it is NaN.
    return with_type(text, name)


def type_of(cell: str) -> str:
    return cell.type if isinstance(cell, Typed) else ""


def types_of(cells: Mapping[str, str]) -> dict[str, str]:
    """Return the type of each cell that has one."""
    return {name: cell.type for name, cell in cells.items() if isinstance(cell, Typed)}


def with_types(texts: Mapping[str, str], types: Mapping[str, str]) -> dict[str, str]:
    return {name: with_type(text, types.get(name, "")) for name, text in texts.items()}


def value_of(cell: str | None) -> Any:
    """Return the value that a cell stands for."""
    return _PARSERS[cell.type](cell) if isinstance(cell, Typed) else cell


def values_of(texts: Mapping[str, str], types: Mapping[str, str]) -> dict[str, Any]:
    """Return the values of a task's extra columns, from their texts and their types."""
    return {**texts, **{name: _PARSERS[kind](texts[name]) for name, kind in types.items()}}
