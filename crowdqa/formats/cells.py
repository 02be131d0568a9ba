"""Parse cells according to their role, such as a task's key, its choices or an answer."""

import hashlib
import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..kinds import KINDS
from ..kinds.multi.cells import NONE_APPLY
from ..kinds.spelling import trim
from .values import as_json, as_text, storable

TICKED, UNTICKED = ("true", "1", "1.0", "on", "x", "✓", "✔"), ("false", "0", "0.0", "off")

_KEY_CHARS = 200
_ITEM = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^\s,]+)""")
# This matches a tuple, a set, a PostgreSQL array or an R vector.
WRAPPED_LIST = re.compile(r"\s*(?:c?\((.*)\)|\{([^:]*)\})\s*", re.DOTALL)
# A pick's own name may start and end with a round bracket, so those count only around quotes.
WRAPPED_PICKS = re.compile(r"""\s*(?:c?\(['"].*['"],?\)|\{[^:]*\})\s*""", re.DOTALL)


def rewritten(cells: list[str], change: Callable[[str], str]) -> list[str]:
    """Return a column with `change` applied to each cell. If none changes, it is the same list."""
    changes = {cell: new for cell in dict.fromkeys(cells) if (new := change(cell)) != cell}
    return list(map(changes.get, cells, cells)) if changes else cells


def trimmed(cells: list[str]) -> list[str]:
    """Return a column with each cell trimmed, and as plain text whatever its type was."""
    distinct = set(cells)
    joined = "".join(distinct)
    if joined.isprintable() and " " not in joined and set(map(type, distinct)) <= {str}:
        return cells
    return list(map({cell: trim(cell) for cell in distinct}.__getitem__, cells))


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


def split_list(cell: str, separator: str) -> list[str]:
    """Return the items of a cell that lists them, either in brackets or with a separator."""
    if separator and (inside := WRAPPED_LIST.fullmatch(cell)):
        cell = f"[{inside[1] or inside[2] or ''}]"
    if (items := parse_list(cell)) is not None:
        return items
    if not cell.strip():
        return []
    parts = cell.split(None if separator == " " else separator) if separator else [cell]
    return [part.strip() for part in parts]


def split_picks(cell: str, separator: str) -> list[str]:
    """Return the picks that a separator joins. Inside round brackets, it is part of a name."""
    parts, depth = [""], 0
    for piece in re.split(f"({re.escape(separator)}|\n)", cell):
        if piece in (separator, "\n") and depth <= 0:
            parts.append("")
        else:
            parts[-1] += piece
            depth += piece.count("(") - piece.count(")") if ")" in cell else 0
    return list(dict.fromkeys(filter(None, map(trim, parts))))


def parse_answer(cell: str) -> str | list[str] | None:
    """Return the single value or the list of picks in a cell, removing any JSON around it.

    Return None for an answer with nested parts, such as spans and boxes.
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


def region_kind(value: object) -> str:
    """Return the kind of question that a list of regions answers, or "" for any other value."""
    keys = as_object(value[0]).keys() if isinstance(value, list) and value else set()
    formats = ((name, kind.cell_format.region_keys) for name, kind in KINDS.items())
    return next((name for name, own in formats if own and own <= keys), "")


def region_kind_of(cells: Iterable[str]) -> str:
    """Return the kind of the regions in a column, going by its first cell that marks anything."""
    return region_kind(parse_json(next((c for c in cells if c.strip() not in ("", "[]")), "")))


def parse_share(cell: str) -> float:
    """Return the number in a cell such as 0.5, 0,5 or 50%, or NaN if it holds none."""
    try:
        return float(cell.removesuffix("%").replace(",", ".")) / (100 if "%" in cell else 1)
    except ValueError:
        return math.nan


def count_ticks(columns: Iterable[Sequence[str]]) -> list[int]:
    """Return how many of these columns each row ticks, or [] if they are not check boxes."""
    marks = []
    for cells in columns:
        if not {cell.strip().lower() for cell in set(cells)} <= {"", *TICKED, *UNTICKED}:
            return []
        marks.append([cell.strip().lower() for cell in cells])
    if not any(map(any, marks)):
        return []
    return [sum(mark in TICKED for mark in row) for row in zip(*marks, strict=True)]


def ticked_choices(boxes: dict[str, list[str]]) -> list[str]:
    """Combine a column of ticks for each choice into one column that lists the ticked choices."""
    combined = []
    for cells in zip(*boxes.values(), strict=True):
        marks = [cell.strip().lower() for cell in cells]
        picks = [choice for choice, mark in zip(boxes, marks, strict=True) if mark in TICKED]
        combined.append(as_json(picks) if picks else NONE_APPLY if any(marks) else "")
    return combined


def transposed(columns: dict[str, Any]) -> list[dict[str, Any]]:
    """Turn columns into records. pandas and Hugging Face write each column as a list or object."""
    records: dict[object, dict[str, Any]] = {}
    for header, column in columns.items():
        for index, value in column.items() if isinstance(column, dict) else enumerate(column):
            records.setdefault(index, {})[header] = value
    return list(records.values())


def as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def parse_json(cell: str) -> object:
    if not cell.lstrip().startswith(("[", "{")):
        return None
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        return None
