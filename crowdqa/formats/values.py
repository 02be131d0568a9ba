"""Convert typed values to the text of a cell."""

import json
import math
from datetime import date, time

from ..kinds.spelling import UNSTORABLE
from .errors import Notes


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool | dict | list | tuple):
        return as_json(value)
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value)


def as_cell(value: object, row: int, notes: Notes) -> str:
    """Convert a value from JSON or a workbook to the text that it would have in a CSV file."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    text = as_text(value)
    if not UNSTORABLE.search(text):
        return text
    notes.add("broken characters", f"Row {row} has a NUL or half a character, now shown as �.")
    return storable(text)


def as_json(value: object) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=_plain)
    except ValueError:
        # Standard JSON has no NaN or infinity. Python's dialect has both, so write the value in
        # that dialect and read them back as null.
        loose = json.dumps(value, default=_plain)
        return as_json(json.loads(loose, parse_constant=lambda _: None))


def _plain(value: object) -> object:
    """Convert a NumPy value to Python's own type, and anything else to text."""
    return value.tolist() if hasattr(value, "tolist") else as_text(value)


def storable(text: str) -> str:
    """Replace each NUL and lone surrogate with U+FFFD, since PostgreSQL refuses them."""
    return UNSTORABLE.sub("\ufffd", text)
