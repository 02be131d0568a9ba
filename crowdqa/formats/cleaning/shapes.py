"""Parse what an answer's cell holds, before its question's kind is taken into account."""

from ...kinds.spelling import trim
from ..layouts.cells import parse_json
from ..values import as_text, storable


def parse_answer(cell: str) -> str | list[str] | None:
    """Return the single value or the list of picks in a cell, removing any JSON around it.

    Return None for nested answers such as spans and boxes.
    """
    value = parse_json(cell)
    if value is None:
        return trim(cell)
    while True:
        if isinstance(value, dict) and all(isinstance(v, bool) for v in value.values()):
            return [storable(name) for name, ticked in value.items() if ticked] if value else ""
        if isinstance(value, dict) and len(value) == 1:
            [value] = value.values()
        elif isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict):
            [value] = value
        else:
            break
    parts = value if isinstance(value, list) else [value]
    if any(isinstance(part, list | dict) for part in parts):
        return None
    picks = [trim(storable(as_text(part))) for part in parts]
    return picks if isinstance(value, list) else picks[0]
