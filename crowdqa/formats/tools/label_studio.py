"""Label Studio's exports: the full JSON, and the flat CSV and JSON-MIN."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...kinds.spelling import trim
from ..cells import as_object, as_objects, parse_json
from ..errors import Notes
from ..mapping import Column
from ..table import PICKED, Item, Table
from ..values import as_cell, storable
from . import label_studio_regions as regions
from .common import ADDED, ASSISTED, SUGGESTIONS, UNCOUNTED, UNREADABLE, has_headers, headed, state
from .regions import BOXES, SPANS
from .suggestions import suggestion

TOOL = "Label Studio export"
# A control stores its value under one of these keys, which tells the kind of question that it asks.
_KINDS = {
    "choices": PICKED,
    "taxonomy": PICKED,
    "rating": "rating",
    "number": "slider",
    "text": "text",
    "selected": "pair",
}
_ROLES = {"id": "task", "completed_by": "worker", "lead_time": "seconds"}
# A value with one of these keys is about a region of the task, and not about all of it.
_REGIONS = {"start", "x", "points", "rle", "sequence", "ranges", "ranker"}
_ABOUT_A_RESULT = (*regions.SIZE, "original_length", "score")


def writes(record: dict[str, Any]) -> bool:
    keys = record.keys() & {"annotations", "completions", "predictions"}
    return isinstance(record.get("data"), dict) and bool(keys)


def flatten(items: Iterator[Item], table: Table) -> Iterator[Item]:
    """Yield a record for each annotation, with a key for each control."""
    tasks, controls, multiple = list(items), dict[str, Column](), set[str]()
    for annotation in (one for _, task in tasks for one in _annotations(task)):
        for name, values in _results(annotation).items():
            old, new = controls.get(name), _column(values)
            is_mixed = old and old != new and (old == UNREADABLE or _marks(old) or _marks(new))
            controls[name] = UNREADABLE if is_mixed else new
            if _has_several_picks(values):
                multiple.add(name)
    marking = {name: column.kind for name, column in controls.items() if _marks(column)}
    # An annotation lacks one of these controls if there was nothing to mark or to tick.
    may_be_empty = marking.keys() | {name for name in multiple if controls[name].kind == PICKED}
    golds = {f"ground_truth.{n}": Column("gold", n, marking.get(n, "")) for n in controls}
    table.tool = TOOL
    table.stated = {name: Column(role) for name, role in _ROLES.items()} | ADDED | controls | golds
    taken = set(table.stated)
    for number, task in tasks:
        data = dict(as_object(task.get("data")))
        own_id = task["id"] if "id" in task else data.pop("id", number)
        base = {f"data.{key}" if key in taken else key: value for key, value in data.items()}
        table.stated |= dict.fromkeys(base, Column("extra"))
        base |= {"id": own_id} | (
            {SUGGESTIONS: s} if (s := list(_suggestions(task, marking))) else {}
        )
        for annotation in _annotations(task) or [{}]:
            yield number, base | _record(annotation, controls, may_be_empty)


def _annotations(task: dict[str, Any]) -> list[dict[str, Any]]:
    return as_objects(task.get("annotations") or task.get("completions"))


def _results(annotation: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """Return the values that an annotation has for each control."""
    found: dict[str, list[dict[str, Any]]] = {}
    for result in as_objects(annotation.get("result")):
        name = trim(storable(str(result.get("from_name") or result.get("type"))))
        about = {key: result[key] for key in _ABOUT_A_RESULT if key in result}
        found.setdefault(name, []).append(as_object(result.get("value")) | about)
    return found


def _marks(column: Column) -> bool:
    """Return whether a control marks regions."""
    return column in (SPANS, BOXES)


def _has_several_picks(values: list[dict[str, Any]]) -> bool:
    """Return whether an answer shows its control to be a multi-select, which no export states."""
    picks = _plain(values) if _column(values).kind == PICKED else None
    return isinstance(picks, list) and len(picks) > 1


def _column(values: list[dict[str, Any]]) -> Column:
    """Describe the column of a control that gave these values in one annotation."""
    keys = {key for value in values for key in value}
    kinds = [kind for key, kind in _KINDS.items() if key in keys]
    if keys & _REGIONS:
        return regions.column_for(values) or UNREADABLE
    return Column("label", kind=kinds[0]) if kinds else UNREADABLE


def _plain(values: list[dict[str, Any]]) -> Any:
    """Return the answer in a control's values. Regions and unreadable values stay as they are."""
    if not values or (column := _column(values)) == UNREADABLE or _marks(column):
        return values
    key = next(key for key in _KINDS if any(key in value for value in values))
    answer = next(value[key] for value in reversed(values) if key in value)
    if not isinstance(answer, list):
        return None if (key, answer) == ("selected", "none") else answer
    if key == "text":
        return "\n".join(map(str, answer))
    # A taxonomy's pick is a path from the root.
    return [" / ".join(map(str, pick)) if isinstance(pick, list) else pick for pick in answer]


def _record(
    annotation: dict[str, Any], controls: dict[str, Column], may_be_empty: set[str]
) -> dict[str, Any]:
    worker = annotation.get("completed_by", annotation.get("worker"))
    if isinstance(worker, dict):
        worker = worker.get("id", worker.get("email"))
    empty: dict[str, Any] = {name: [] for name in controls if annotation and name in may_be_empty}
    answers = empty | {name: _plain(values) for name, values in _results(annotation).items()}
    record = {"completed_by": worker, "lead_time": annotation.get("lead_time")}
    record |= dict.fromkeys(controls) | answers
    if annotation.get("parent_prediction") or annotation.get("prediction"):
        record[ASSISTED] = "true"
    if annotation.get("was_cancelled"):
        record[UNCOUNTED] = "skipped"
    elif annotation.get("ground_truth"):
        readable = (name for name in answers if controls[name] != UNREADABLE)
        record |= {f"ground_truth.{name}": answers[name] for name in readable}
    return record


def _suggestions(task: dict[str, Any], marking: Iterable[str]) -> Iterator[dict[str, Any]]:
    """Yield a task's predictions. One that is only an id has no model."""
    found = task.get("predictions")
    for prediction in found if isinstance(found, list) else ():
        if not isinstance(prediction, dict):
            yield {"model": ""}
            continue
        model = prediction.get("model_version") or "Label Studio"
        unmarked: dict[str, list[dict[str, Any]]] = {name: [] for name in marking}
        for name, values in (unmarked | _results(prediction)).items():
            # The score of one region says little about the whole answer.
            own = values[-1] if values and not regions.column_for(values) else {}
            yield suggestion(name, _plain(values), own.get("score", prediction.get("score")), model)


def matches(table: Table) -> bool:
    timed = has_headers(table, "lead_time") or has_headers(table, "updated_at")
    return timed and has_headers(table, "id", "annotation_id", "annotator")


def describe(table: Table, notes: Notes) -> None:
    """State what a flat export shows. A control's column is marked only if its cells are JSON."""
    headers = table.headers
    is_min = table.description.startswith("JSON") and {"id", "annotator"} <= set(headers)
    # JSON-MIN has the task's data, then its id, the answers and the annotator, unless a program has
    # put the keys in another order.
    if is_min and headers.index("id") < headers.index("annotator"):
        table.stated = dict.fromkeys(headers[: headers.index("id")], Column("extra"))
    state(table, TOOL, task="id", worker="annotator", seconds="lead_time")
    for name in [name for name in headers if name not in table.stated]:
        values = {cell: found for cell in set(table.columns[name]) if (found := _values(cell))}
        columns = {_column(found) for found in values.values()}
        if UNREADABLE in columns or (len(columns) > 1 and any(map(_marks, columns))):
            table.stated[name] = UNREADABLE
        elif len(columns) == 1 and _marks(*columns):
            [table.stated[name]] = columns
            _read_blanks_as_empty_lists(table, name)
        elif columns:
            table.stated[name] = min(columns, key=lambda column: column.kind)
            table.columns[name] = [
                as_cell(_plain(values[cell]), row, notes) if cell in values else cell
                for row, cell in zip(table.rows, table.columns[name], strict=True)
            ]
            if any(map(_has_several_picks, values.values())):
                _read_blanks_as_empty_lists(table, name)


def _read_blanks_as_empty_lists(table: Table, name: str) -> None:
    """Take an annotator's blank to mean that there was nothing to mark or to tick."""
    pairs = zip(table.columns[name], table.columns[headed(table, "annotator")], strict=True)
    table.columns[name] = [cell or (worker and "[]") for cell, worker in pairs]


def _values(cell: str) -> list[dict[str, Any]]:
    """Return the values in a cell such as [{"rating": 4}], or none if it is no control's."""
    parsed = parse_json(cell)
    values = as_objects(parsed if isinstance(parsed, list) else [parsed])
    is_control = all(
        v.keys() & _REGIONS or (len(v) == 1 and v.keys() <= _KINDS.keys()) for v in values
    )
    return values if is_control else []
