"""Parse cells according to their role, such as a task's key, its choices or an answer."""

import hashlib
import json
import math
import re
from collections.abc import Iterable

from ...kinds.spelling import trim
from ..errors import FormatError, Notes, quoted
from ..values import as_text, storable

TICKED, UNTICKED = ("true", "1", "1.0", "on", "x", "✓", "✔"), ("false", "0", "0.0", "off")

_KEY_CHARS = 200
_ITEM = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^\s,]+)""")


def content_key(parts: Iterable[str]) -> str:
    """Make a key for a task that has no id: its content if short, or else its start and a hash."""
    content = "\n".join(filter(None, (" ".join(trim(part).split()) for part in parts)))
    if len(content) <= _KEY_CHARS and "\n" not in content:
        return content
    digest = hashlib.sha256(content.encode()).hexdigest()[:16]
    return f"{' '.join(content[:60].split())}… {digest}"


def parse_choices(cell: str) -> tuple[str, ...]:
    items = parse_json(cell)
    if not isinstance(items, list):
        items = cell.split("|")
    names = (trim(storable(as_text(_option_name(item)))) for item in items)
    return tuple(dict.fromkeys(filter(None, names)))


def _option_name(item: object) -> object:
    if isinstance(item, dict):
        return next((item[key] for key in ("id", "value", "text") if key in item), item)
    return item


def parse_list(cell: str) -> list[str] | None:
    """Parse a list in brackets as JSON, Python or NumPy writes it. Return None for other text."""
    cell = cell.strip()
    if not (cell.startswith("[") and cell.endswith("]")):
        return None
    if isinstance(items := parse_json(cell), list):
        return [storable(as_text(item)) for item in items]
    inner = cell[1:-1]
    if "'" in inner or '"' in inner or "," not in inner:
        found = _ITEM.findall(inner)
    else:
        found = [("", "", bare.strip()) for bare in inner.split(",")]
    return [one or two or ("" if bare in ("None", "nan") else bare) for one, two, bare in found]


def parse_seconds(cell: str) -> float | None:
    try:
        seconds = float(cell.replace(",", "."))
    except ValueError:
        return None
    return seconds if 0 <= seconds < math.inf else None


def unwrap_answer(cell: str, row: int, notes: Notes) -> str:
    """Extract the choice from JSON such as ["Happy"] or [{"tone": {"label": "Happy"}}]."""
    value = parse_json(cell)
    if value is None:
        return cell
    while isinstance(value, list | dict) and len(value) == 1:
        if isinstance(value, list) and isinstance(value[0], list) and _is_span(value[0]):
            break
        [value] = value.values() if isinstance(value, dict) else value
    if isinstance(value, dict) and value and all(isinstance(v, bool) for v in value.values()):
        value = [name for name, ticked in value.items() if ticked]
    if value == {}:
        return ""
    picks = value if isinstance(value, list) else [value]
    if any(isinstance(pick, list | dict) for pick in picks):
        raise FormatError(
            f"Row {row} has the answer {quoted(cell)}, which is not a choice. Spans and boxes "
            "can't be read. If another column holds the choice, give --label-column."
        )
    if len(set(picks)) < len(picks):
        raise FormatError(
            f"Row {row} has the answer {quoted(cell)}. With a repeat in it, that is no set of "
            "picks. If it lists several workers' labels, add a column that lists the workers."
        )
    answer = storable("|".join(sorted({trim(as_text(pick)) for pick in picks})))
    if len(picks) > 1:
        notes.add("multiple choices", f"Row {row}: {quoted(answer)} counts as one label.")
    return answer


def _is_span(items: list[object]) -> bool:
    """Return whether a list is a span as doccano writes one, which is [start, end, label]."""
    return [type(item) for item in items] == [int, int, str]


def parse_json(cell: str) -> object:
    if not cell.lstrip().startswith(("[", "{")):
        return None
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        return None
