"""Turn records with nested values, from JSON or Arrow, into a table."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from sys import intern
from typing import Any

from ...kinds.spelling import normalise, trim
from ..chats import as_chat, is_chat
from ..column_types import typed
from ..errors import FormatError, Notes
from ..options import Options
from ..table import Row, Table, check_cells, check_size
from ..tools import model_outputs
from ..values import as_cell, storable
from ..vocabulary import ROLES, role_of
from .json_exports import Item, flatten_export

_WRAPPERS = ("data", "extra")
_LABEL_LISTS = ("labels", "annotations", "answers", "responses", "judgments", "votes")
# Unlike "user" or "name", these keys can only mean someone who gave labels.
_WORKERS = ROLES["worker"][0] | ROLES["worker"][1]


def records_table(items: Iterator[Item], description: str, options: Options, notes: Notes) -> Table:
    table = Table([], [], description, nested=True)
    first = list(islice(items, 1))
    items = chain(first, items)
    if tool := first and model_outputs.tool_of(first[0][1]):
        table.description = f"{tool}, {description}"
        _fill(table, model_outputs.flatten(items, tool, notes), notes)
        return table
    items = flatten_export(items, table, options, notes)
    _fill(table, items if table.tool else _flattened(items), notes)
    return table


def transposed(columns: dict[str, Any]) -> list[dict[str, Any]]:
    """Turn columns into records. pandas and Hugging Face write each column as a list or object."""
    records: dict[object, dict[str, Any]] = {}
    for header, column in columns.items():
        for index, value in column.items() if isinstance(column, dict) else enumerate(column):
            records.setdefault(index, {})[header] = value
    return list(records.values())


def _flattened(items: Iterable[Item]) -> Iterator[Item]:
    """Yield a flat record for each label that a task's record holds."""
    for number, record in items:
        if {dict, list}.isdisjoint(map(type, record.values())):
            yield number, record
            continue
        record = _unnested(record)
        for label in map(_unnested, _take_labels(record) or [{}]):
            # The task may have a label of its own, such as the majority's. It must not count as a
            # worker's label.
            own = {key for key in record if role_of(key) == "label" and _has_role(label, "label")}
            yield number, label | {f"task.{k}" if k in own else k: v for k, v in record.items()}


def _has_role(record: dict[str, Any], role: str) -> bool:
    return role in map(role_of, record)


def _names_worker(record: dict[str, Any]) -> bool:
    return not _WORKERS.isdisjoint(map(normalise, record))


def _is_one_value(record: dict[str, Any], key: str) -> bool:
    """Return whether a nested value is a single cell, rather than a list of workers' labels.

    Picks, a chat and one worker's answers are all single cells.
    """
    value = record[key]
    if isinstance(value, list) and value and not isinstance(value[0], dict):
        return True
    value = as_chat(value)
    if is_chat(value):
        return not any(map(_names_worker, value))
    is_form = key == "answers" and isinstance(value, dict) and not _names_worker(value)
    return (is_form or (key == "labels" and value == [])) and _names_worker(record)


def _take_labels(record: dict[str, Any]) -> list[dict[str, Any]]:
    for key in sorted(record, key=lambda key: key not in _LABEL_LISTS):
        value = record[key]
        if not isinstance(value, dict | list) or _is_one_value(record, key):
            continue
        if isinstance(value, dict) and all(isinstance(part, list) for part in value.values()):
            value = transposed(value) if _has_role(value, "worker") else value
        if isinstance(value, dict) and key in _LABEL_LISTS:
            value = [{"worker": worker, "label": label} for worker, label in value.items()]
        if not isinstance(value, list) or not all(isinstance(label, dict) for label in value):
            continue
        if key in _LABEL_LISTS or any(
            _has_role(label, "worker") and _has_role(label, "label") for label in value
        ):
            del record[key]
            return value
    return []


def _unnested(record: dict[str, Any]) -> dict[str, Any]:
    """Move nested keys up a level.

    For example, {"data": {"text": …}} gives "text", and {"worker": {"id": …}} gives "worker.id".
    """
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and key in _WRAPPERS:
            flat |= {f"{key}.{k}" if k in record else k: v for k, v in value.items()}
        elif isinstance(value, dict) and role_of(key) in ("task", "worker"):
            flat |= {k if role_of(k) == "text" else f"{key}.{k}": v for k, v in value.items()}
        else:
            flat[key] = value
    return flat


def cell_maker(notes: Notes) -> Callable[[Any, int], str]:
    """Return a function that makes the cell for a value in a row. Equal values share one cell."""
    known: dict[type, dict[str, str]] = defaultdict(dict)

    def cell_of(value: Any, row: int) -> str:
        text = as_cell(as_chat(value) if type(value) is dict else value, row, notes)
        if not text or isinstance(value, str):
            return intern(str(text))
        same = known[type(value)]
        return same.get(text) or same.setdefault(text, typed(value, text))

    return cell_of


def _fill(table: Table, items: Iterable[Item], notes: Notes) -> None:
    positions: dict[str, int] = {}
    rows: list[Row] = []
    cell_of = cell_maker(notes)
    for number, record in items:
        if not record.keys() <= positions.keys():
            check_size(0, len(record))
            for key in record:
                positions.setdefault(key, len(positions))
        check_size(len(rows) + 1, len(positions))
        cells = [""] * len(positions)
        for key, value in record.items():
            cells[positions[key]] = cell_of(value, number)
        check_cells((number, cells))
        if "".join(cells).strip():
            rows.append((number, cells))
    if not rows:
        raise FormatError("The file is empty.")
    for _, cells in rows:
        cells.extend([""] * (len(positions) - len(cells)))
    table.headers, table.rows = [trim(storable(key)) for key in positions], rows
