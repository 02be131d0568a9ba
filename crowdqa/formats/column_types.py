"""Remember the type of a value that was not text, so that it can go out as it came in.

Every cell of a table, and every extra column of a task, is text. That is what workers see, and what
searches and filters compare. A number, a boolean, a date or a list from JSON, Parquet or the API
also has the name of its type, and `value_of` turns the two back into the value.
"""

import json
import math
from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from .values import as_text

_DEEPEST = 20  # Parquet's readers refuse lists that are nested much more deeply.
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
    if name == "float" and not (text and _is_exact_float(text)):
        name = "" if text else "null"  # NaN has no text.
    return text if name == "json" and _is_too_deep(value) else with_type(text, name)


def _is_exact_float(text: str) -> bool:
    """Return whether a float, as JSON writes it, keeps every digit of this number."""
    return math.isfinite(float(text)) and Decimal(repr(float(text))) == Decimal(text)


def _is_too_deep(value: Any, levels: int = _DEEPEST) -> bool:
    if not isinstance(value, list | tuple | dict):
        return False
    parts = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_too_deep(part, levels - 1) for part in parts)


def type_of(cell: str) -> str:
    return cell.type if isinstance(cell, Typed) else ""


def types_of(cells: Mapping[str, str]) -> dict[str, str]:
    """Return the type of each cell that has one."""
    return {name: cell.type for name, cell in cells.items() if isinstance(cell, Typed)}


def with_types(texts: Mapping[str, str], types: Mapping[str, str] | None) -> dict[str, str]:
    """Return a task's extra columns as cells, from their texts and their types."""
    return {**texts, **{name: with_type(texts[name], kind) for name, kind in (types or {}).items()}}


def value_of(cell: str | None) -> Any:
    """Return the value that a cell stands for."""
    return _PARSERS[cell.type](cell) if isinstance(cell, Typed) else cell


def values_of(texts: Mapping[str, str], types: Mapping[str, str] | None) -> dict[str, Any]:
    """Return the values of a task's extra columns, from their texts and their types."""
    return {**texts, **{name: _PARSERS[kind](texts[name]) for name, kind in (types or {}).items()}}
