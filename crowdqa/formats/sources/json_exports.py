"""Flatten the nested records that labelling tools export."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from ...kinds.spelling import trim
from ..errors import FormatError, Notes
from ..options import Options
from ..table import PICKED, Table
from ..values import as_text, storable
from . import suggestions

Item = tuple[int, dict[str, Any]]

# These are the types of Label Studio control that can hold a file's only label, and then the kind
# of question that each type asks.
CHOICE_CONTROLS = ("choices", "rating", "taxonomy", "number")
CONTROL_KINDS = {
    "choices": PICKED,
    "taxonomy": PICKED,
    "rating": "rating",
    "number": "slider",
    "textarea": "text",
    "pairwise": "pair",
}
# Prodigy names no annotator unless it is run with sessions.
_UNNAMED = "annotator"


def flatten_export(
    items: Iterator[Item], table: Table, options: Options, notes: Notes
) -> Iterator[Item]:
    """Flatten a known tool's records, and store the tool's name and column roles in `table`.

    Records from no known tool are returned unchanged.
    """
    if (first := next(items, None)) is None:
        return items
    items, record = chain([first], items), first[1]
    if isinstance(record.get("data"), dict) and record.keys() & {"annotations", "completions"}:
        return _label_studio(list(items), table, options, notes)
    if isinstance(record.get("data"), dict) and isinstance(record.get("predictions"), list):
        return _before_labelling(items, table)
    if "answer" in record and record.keys() & {"_input_hash", "_task_hash"}:
        table.tool = "Prodigy export"
        table.roles = {"task": "_task_hash", "worker": "_annotator_id", "label": "answer"}
        return ((number, _prodigy(number, example, notes)) for number, example in items)
    if isinstance(record.get("results"), dict) and "judgments" in record["results"]:
        table.tool = "CrowdFlower report"
        return ((number, row) for number, unit in items for row in _crowdflower(unit))
    if isinstance(record.get("fields"), dict) and record.keys() & {"responses", "suggestions"}:
        table.tool = "Argilla export"
        return _argilla_records(items, table)
    if any(key.endswith(("-suggestion", ".responses")) for key in record):
        table.tool = "Argilla export"
    return items


def _before_labelling(items: Iterator[Item], table: Table) -> Iterator[Item]:
    """Read tasks in Label Studio's import format, which has predictions but no annotations."""
    for number, task in items:
        table.suggestions[number] = list(suggestions.of_label_studio(task))
        yield number, {key: value for key, value in task.items() if key != "predictions"}


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _annotations(task: dict[str, Any]) -> list[dict[str, Any]]:
    return _objects(task.get("annotations") or task.get("completions"))


def _label_studio(
    items: list[Item], table: Table, options: Options, notes: Notes
) -> Iterator[Item]:
    """Return a record for each annotation, with a key for each control that can be read."""
    table.tool = "Label Studio export"
    table.roles = {"task": "id", "worker": "completed_by", "seconds": "lead_time"}
    table.controls = {
        _control_of(result): str(result.get("type"))
        for _, task in items
        for annotation in _annotations(task)
        for result in _objects(annotation.get("result"))
        if "from_name" in result
    }
    controls = [name for name, control in table.controls.items() if control in CONTROL_KINDS]
    if label := _only_control(table.controls, options):
        table.roles["label"] = label
        controls = [label] if options.label_column or not controls else controls
    taken = {*table.roles.values(), *controls}
    records = []
    for number, task in items:
        data = _object(task.get("data"))
        base = {f"data.{key}" if key in taken else key: value for key, value in data.items()}
        base["id"] = task.get("id", number)
        if suggested := list(suggestions.of_label_studio(task)):
            table.suggestions[number] = suggested
        for annotation in _annotations(task) or [{}]:
            record = base | _annotation(annotation, controls)
            if annotation.get("parent_prediction") or annotation.get("prediction"):
                table.assisted.add((number, trim(as_text(record["completed_by"]))))
            if annotation.get("was_cancelled"):
                record |= dict.fromkeys(controls)
                notes.add("skips", f"Row {number} has a skipped annotation: not counted.")
            elif annotation.get("ground_truth"):
                record |= {"ground_truth": record[label]} if label else {}
                record |= {f"ground_truth.{name}": record[name] for name in controls}
            records.append((number, record))
    return iter(records)


def _control_of(result: dict[str, Any]) -> str:
    return trim(storable(str(result.get("from_name"))))


def _only_control(controls: dict[str, str], options: Options) -> str:
    """Return the name of the control that holds the label, or "" if no single control does."""
    if options.label_column:
        return options.label_column if options.label_column in controls else ""
    names = [name for name, control in controls.items() if control in CHOICE_CONTROLS]
    return names[0] if len(names) == 1 else "" if controls else "label"


def _annotation(annotation: dict[str, Any], controls: list[str]) -> dict[str, Any]:
    worker = annotation.get("completed_by")
    if isinstance(worker, dict):
        worker = worker.get("id", worker.get("email"))
    values: dict[str, list[Any]] = {}
    for result in _objects(annotation.get("result")):
        values.setdefault(_control_of(result), []).append(result.get("value"))
    return {
        "completed_by": worker,
        "lead_time": annotation.get("lead_time"),
        **{name: values.get(name) for name in controls},
    }


def _prodigy(number: int, example: dict[str, Any], notes: Notes) -> dict[str, Any]:
    if str(example.get("_view_id")).endswith("_manual"):
        raise FormatError(f"Row {number} marks spans or boxes. Only choices can be read.")
    record = {key: value for key, value in example.items() if not key.startswith("_")}
    answer, hashes = example.get("answer"), ["_task_hash", "_input_hash"]
    if "options" in example or "accept" in example:
        # The task's hash covers its options, whose order may differ from worker to worker.
        hashes.reverse()
        picked = record.pop("accept", None)
        record["answer"] = picked if answer == "accept" else None
    elif answer == "ignore":
        record["answer"] = None
    if record.get("answer") is None:
        notes.add("skips", f"Row {number} was not accepted: not counted.")
    return record | {
        "_task_hash": example.get(hashes[0], example.get(hashes[1])),
        "_annotator_id": example.get("_annotator_id") or example.get("_session_id") or _UNNAMED,
    }


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _crowdflower(unit: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the rows that one unit of the JSON report would have in the full CSV report."""
    for judgment in _objects(_object(unit.get("results")).get("judgments")) or [{}]:
        yield {
            "_unit_id": unit.get("id"),
            "_worker_id": judgment.get("worker_id"),
            "_tainted": bool(judgment.get("tainted") or judgment.get("rejected")),
            **_object(unit.get("data")),
            **_object(judgment.get("data")),
        }


def _argilla_records(items: Iterator[Item], table: Table) -> Iterator[Item]:
    for number, record in items:
        if suggested := list(suggestions.of_argilla(record)):
            table.suggestions[number] = suggested
        yield number, _argilla(record)


def _argilla(record: dict[str, Any]) -> dict[str, Any]:
    """Flatten an Argilla record, listing each question's responses under "QUESTION.responses"."""
    responses = record.get("responses")
    # Version 2 groups responses by question, and version 1 by user.
    questions = {name: _objects(given) for name, given in _object(responses).items()}
    for response in _objects(responses):
        for name, answer in _object(response.get("values")).items():
            user = {key: response.get(key) for key in ("user_id", "status")}
            questions.setdefault(name, []).append(user | _object(answer))
    return {
        **_object(record.get("metadata")),
        **_object(record.get("fields")),
        "id": record.get("external_id") or record.get("id"),
        **{f"{name}.responses": given for name, given in questions.items()},
    }
