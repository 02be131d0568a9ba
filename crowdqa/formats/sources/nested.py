"""Turn records with nested values, from JSON or Arrow, into a table."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from sys import intern
from typing import Any

from ...kinds.spelling import normalise, trim
from .. import tools
from ..cells import region_kind, transposed
from ..chats import as_chat, is_chat
from ..column_types import typed
from ..errors import FormatError, Notes
from ..table import Item, Table, check_cells, check_size
from ..values import as_cell, storable
from ..vocabulary import HEADERS, LABELLERS, role_of

_WRAPPERS = ("data", "extra")
_LABEL_LISTS = ("labels", "annotations", "answers", "responses", "judgments", "votes")


def records_table(items: Iterator[Item], table: Table, notes: Notes) -> Table:
    """Fill an empty table with these records."""
    _fill(table, tools.flatten(items, table, notes, otherwise=_flattened), notes)
    return table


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
    return not LABELLERS.isdisjoint(map(normalise, record))


def _is_label(record: dict[str, Any]) -> bool:
    """Return whether a record is a worker's label. A "user" with a "rating" could be anything."""
    is_plain = _names_worker(record) or not HEADERS["label"][0].isdisjoint(map(normalise, record))
    return is_plain and _has_role(record, "worker") and _has_role(record, "label")


def _is_one_value(record: dict[str, Any], key: str) -> bool:
    """Return whether a nested value is a single cell, rather than a list of workers' labels.

    Picks, regions, a chat and one worker's answers are all single cells.
    """
    value = record[key]
    if isinstance(value, list) and value and (region_kind(value) or not isinstance(value[0], dict)):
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
        if isinstance(value, dict) and key in _LABEL_LISTS and not _has_role(value, "text"):
            value = [{"worker": worker, "label": label} for worker, label in value.items()]
        if not isinstance(value, list) or not all(isinstance(label, dict) for label in value):
            continue
        if key in _LABEL_LISTS or any(map(_is_label, value)):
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
    columns: dict[str, list[str]] = {}
    rows, cell_of = table.rows, cell_maker(notes)
    for number, record in items:
        if not record.keys() <= columns.keys():
            check_size(len(rows), len(columns | record))
            columns |= {key: [""] * len(rows) for key in record if key not in columns}
        check_size(len(rows) + 1, len(columns))
        cells = [cell_of(record[key], number) if key in record else "" for key in columns]
        check_cells((number, cells))
        if "".join(cells).strip():
            rows.append(number)
            for column, cell in zip(columns.values(), cells, strict=True):
                column.append(cell)
    if not rows:
        raise FormatError("The file is empty.")
    table.fill([trim(storable(key)) for key in columns], columns.values())
