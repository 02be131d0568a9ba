"""Label Studio's exports: the full JSON, and the flat CSV and JSON-MIN."""

from collections.abc import Iterator
from typing import Any

from ...kinds.spelling import trim
from ..cells import as_object, as_objects, parse_json
from ..errors import Notes
from ..mapping import Column
from ..table import PICKED, Item, Table
from ..values import as_cell, storable
from .common import ADDED, ASSISTED, SUGGESTIONS, UNCOUNTED, UNREADABLE, has_headers, state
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


def writes(record: dict[str, Any]) -> bool:
    keys = record.keys() & {"annotations", "completions", "predictions"}
    return isinstance(record.get("data"), dict) and bool(keys)


def flatten(items: Iterator[Item], table: Table) -> Iterator[Item]:
    """Yield a record for each annotation, with a key for each control."""
    tasks, controls = list(items), dict[str, Column]()
    for annotation in (one for _, task in tasks for one in _annotations(task)):
        for name, values in _results(annotation).items():
            if controls.get(name) != UNREADABLE:
                controls[name] = _column(values)
    golds = {f"ground_truth.{name}": Column("gold", name) for name in controls}
    table.tool = TOOL
    table.stated = {name: Column(role) for name, role in _ROLES.items()} | ADDED | controls | golds
    taken = set(table.stated)
    for number, task in tasks:
        data = dict(as_object(task.get("data")))
        own_id = task["id"] if "id" in task else data.pop("id", number)
        base = {f"data.{key}" if key in taken else key: value for key, value in data.items()}
        table.stated |= dict.fromkeys(base, Column("extra"))
        base |= {"id": own_id} | ({SUGGESTIONS: s} if (s := list(_suggestions(task))) else {})
        for annotation in _annotations(task) or [{}]:
            yield number, base | _record(annotation, controls)


def _annotations(task: dict[str, Any]) -> list[dict[str, Any]]:
    return as_objects(task.get("annotations") or task.get("completions"))


def _results(annotation: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """Return the values that an annotation has for each control."""
    found: dict[str, list[dict[str, Any]]] = {}
    for result in as_objects(annotation.get("result")):
        name = trim(storable(str(result.get("from_name") or result.get("type"))))
        found.setdefault(name, []).append(as_object(result.get("value")))
    return found


def _column(values: list[dict[str, Any]]) -> Column:
    """Describe the column of a control that gave these values in one annotation."""
    keys = {key for value in values for key in value}
    kinds = [kind for key, kind in _KINDS.items() if key in keys]
    return Column("label", kind=kinds[0]) if kinds and not keys & _REGIONS else UNREADABLE


def _plain(values: list[dict[str, Any]]) -> Any:
    """Return the answer in a control's values. Those that can't be read stay as they are."""
    if _column(values) == UNREADABLE:
        return values
    key = next(key for key in _KINDS if any(key in value for value in values))
    answer = next(value[key] for value in reversed(values) if key in value)
    if not isinstance(answer, list):
        return None if (key, answer) == ("selected", "none") else answer
    if key == "text":
        return "\n".join(map(str, answer))
    # A taxonomy's pick is a path from the root.
    return [" / ".join(map(str, pick)) if isinstance(pick, list) else pick for pick in answer]


def _record(annotation: dict[str, Any], controls: dict[str, Column]) -> dict[str, Any]:
    worker = annotation.get("completed_by")
    if isinstance(worker, dict):
        worker = worker.get("id", worker.get("email"))
    answers = {name: _plain(values) for name, values in _results(annotation).items()}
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


def _suggestions(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield a task's predictions. One that is only an id has no model."""
    found = task.get("predictions")
    for prediction in found if isinstance(found, list) else ():
        if not isinstance(prediction, dict):
            yield {"model": ""}
        for result in as_objects(as_object(prediction).get("result")):
            score = result.get("score", prediction.get("score"))
            answer = _plain([as_object(result.get("value"))])
            model = prediction.get("model_version") or "Label Studio"
            yield suggestion(result.get("from_name") or result.get("type"), answer, score, model)


def matches(table: Table) -> bool:
    timed = has_headers(table, "lead_time") or has_headers(table, "updated_at")
    return timed and has_headers(table, "id", "annotation_id", "annotator")


def describe(table: Table, notes: Notes) -> None:
    """State what a flat export shows. A control's column is marked only if its cells are JSON."""
    headers = table.headers
    if table.description.startswith("JSON") and "id" in headers and headers != sorted(headers):
        # JSON-MIN has the task's data, then its id, and then the answers.
        table.stated = dict.fromkeys(headers[: headers.index("id")], Column("extra"))
    state(table, TOOL, task="id", worker="annotator", seconds="lead_time")
    for name in [name for name in headers if name not in table.stated]:
        values = {cell: found for cell in set(table.columns[name]) if (found := _values(cell))}
        columns = {_column(found) for found in values.values()}
        if UNREADABLE in columns:
            table.stated[name] = UNREADABLE
        elif columns:
            table.stated[name] = min(columns, key=lambda column: column.kind)
            table.columns[name] = [
                as_cell(_plain(values[cell]), row, notes) if cell in values else cell
                for row, cell in zip(table.rows, table.columns[name], strict=True)
            ]


def _values(cell: str) -> list[dict[str, Any]]:
    """Return the values in a cell such as [{"rating": 4}], or none if it is no control's."""
    parsed = parse_json(cell)
    values = as_objects(parsed if isinstance(parsed, list) else [parsed])
    is_control = all(
        v.keys() & _REGIONS or (len(v) == 1 and v.keys() <= _KINDS.keys()) for v in values
    )
    return values if is_control else []
