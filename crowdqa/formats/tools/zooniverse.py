"""Zooniverse's classification export."""

from collections.abc import Iterator
from typing import Any

from ...kinds.multi.cells import NONE_APPLY
from ..cells import TICKED, as_object, parse_json
from ..errors import FormatError, Notes
from ..mapping import Column
from ..table import LISTED, Table
from ..values import as_text, storable
from .common import UNREADABLE, has_headers, headed, state, state_inputs


def matches(table: Table) -> bool:
    named = headed(table, "subject_ids") or headed(table, "subject_data")
    numbered = headed(table, "classification_id") or headed(table, "workflow_id")
    return bool(named and numbered) and has_headers(table, "user_name", "annotations")


def describe(table: Table, notes: Notes) -> None:
    questions = _open_annotations(table)
    _open_subjects(table)
    # A volunteer who is not logged in has a name, but no id.
    state(table, "Zooniverse classifications", task="subject_ids", worker="user_name")
    # "gold_standard" is only a flag, which marks an expert's classification as gold.
    experts = [c.lower() in TICKED for c in table.columns.get(headed(table, "gold_standard"), [])]
    for name in questions if any(experts) else ():
        cells = zip(table.columns[name], experts, strict=True)
        table.columns[f"gold.{name}"] = [cell if is_gold else "" for cell, is_gold in cells]
        table.stated[f"gold.{name}"] = Column("gold", name)
    state_inputs(table, "subject.")


def _open_annotations(table: Table) -> list[str]:
    """Give each step a column named as in the workflow, such as "T0", and return the questions."""
    workflows = table.columns.get(headed(table, "workflow_id"), [])
    several = len(set(workflows)) > 1  # Each workflow numbers its questions afresh.
    found = []
    for at, cell in enumerate(table.columns.pop(headed(table, "annotations"))):
        if not isinstance(annotations := parse_json(cell or "[]"), list):
            raise FormatError(f"Row {table.rows[at]} has annotations that are not a list in JSON.")
        prefix = f"{workflows[at]}." if several else ""
        found.append({prefix + name: answer for name, answer in _answers(annotations)})
    drawings = {name for row in found for name, cell in row.items() if cell is None}
    questions = []
    for name in table.add_records([{n: cell or "" for n, cell in row.items()} for row in found]):
        if cells := set(table.columns[name]) - {"", NONE_APPLY}:
            is_list = any(cell.startswith("[") for cell in cells)
            table.stated[name] = Column("label", kind=LISTED if is_list else "")
            questions.append(name)
        elif name in drawings:
            table.stated[name] = UNREADABLE
    return questions


def _answers(annotations: list[Any]) -> Iterator[tuple[str, str | None]]:
    """Yield each step's name and answer. The answer is None for a drawing."""
    for annotation in annotations:
        if not isinstance(annotation, dict) or "task" not in annotation:
            continue
        value = annotation.get("value")
        parts = value if isinstance(value, list) else [value]
        yield from _answers(parts)  # A combined step holds further questions.
        name = storable(str(annotation["task"]))
        if isinstance(value, str) and parse_json(value) is None:
            yield name, storable(value)
        elif picks := [as_text(pick) for part in parts if (pick := _pick(part)) not in (None, "")]:
            # A survey lists a species again for each thing that it was seen doing.
            yield name, storable(as_text(list(dict.fromkeys(picks))))
        elif not parts:
            yield name, NONE_APPLY
        elif any(isinstance(part, dict) and "task" not in part for part in parts):
            yield name, None


def _pick(part: Any) -> Any:
    """Extract a survey's species or a drop-down's entry from its object. A drawing gives None."""
    if not isinstance(part, dict):
        return part
    return part.get("label", part.get("value")) if "option" in part else part.get("choice")


def _open_subjects(table: Table) -> None:
    """Give a column to each field of the subject's data, which is JSON keyed by its id."""
    found, has_ids = [], headed(table, "subject_ids")
    for cell in table.columns.pop(headed(table, "subject_data"), []):
        subjects = as_object(parse_json(cell))
        details = {
            storable(f"subject.{name}"): storable(as_text(value))
            for data in subjects.values()
            for name, value in as_object(data).items()
            if name != "retired"
        }
        found.append(
            details if has_ids else details | {"subject_ids": storable(";".join(subjects))}
        )
    table.add_records(found)
