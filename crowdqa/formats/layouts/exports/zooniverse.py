"""Read Zooniverse's classification export."""

from collections.abc import Iterator
from typing import Any

from ...errors import FormatError, Notes, listed
from ...options import Expect, Options
from ...table import LISTED, NONE_TICKED, Table
from ...values import as_text, storable
from ..cells import TICKED, parse_json
from ..columns import Columns, named_columns
from .common import assign, choose_label, columns_headed, has_headers, keep_inputs, prefixed


def matches(table: Table) -> bool:
    named = has_headers(table, "subject_ids") or has_headers(table, "subject_data")
    return named and has_headers(table, "classification_id", "user_name", "annotations")


def columns_of(table: Table, expect: Expect | None, options: Options, notes: Notes) -> Columns:
    questions, drawings = _open_annotations(table)
    _open_subjects(table)
    if not questions and expect != "tasks":
        raise FormatError("This Zooniverse export has only drawings. Only choices can be read.")
    experts = columns_headed(table, "gold_standard")
    table.replace_columns([], [{"gold": ""}] * len(table.load()))
    columns = named_columns(table, options, "Zooniverse classifications")
    # A volunteer who is not logged in has a name, but no id.
    assign(columns, task="subject_ids", worker="user_name")
    choose_label(columns, {name: table.headers.index(name) for name in questions}, expect, notes)
    if columns.answers and drawings:
        notes.add("questions", f"Drawings can't be read, so {listed(drawings)} was left out.")
    if experts and columns.answers and not columns.no_gold:
        _copy_experts(columns, experts[0])
    if experts and "label" in columns.roles:
        # "gold_standard" is only a flag, which marks an expert's classification as gold.
        for _, cells in table.load():
            if cells[experts[0]].lower() in TICKED:
                cells[-1] = cells[columns.roles["label"]]
        columns.choose("gold", [len(table.headers) - 1])
    keep_inputs(columns, prefixed(table, "subject."), notes)
    return columns


def _copy_experts(columns: Columns, flag: int) -> None:
    """Add a gold column for each question, holding the answers in the experts' rows."""
    table = columns.table
    for name, at in columns.answers.items():
        gold = (cells[at] if cells[flag].lower() in TICKED else "" for _, cells in table.load())
        table.replace_columns([], [{f"gold.{name}": cell} for cell in gold])
        columns.golds[name] = len(table.headers) - 1


def _open_annotations(table: Table) -> tuple[list[str], list[str]]:
    """Give each question a column named as in the workflow, such as "T0".

    Return the names of those columns, and the names of the steps that are drawings.
    """
    rows, at = table.load(), columns_headed(table, "annotations")[0]
    workflow = columns_headed(table, "workflow_id")
    # Each workflow numbers its questions afresh.
    several = len({cells[column] for _, cells in rows for column in workflow}) > 1
    found = []
    for number, cells in rows:
        if not isinstance(annotations := parse_json(cells[at] or "[]"), list):
            raise FormatError(f"Row {number} has annotations that are not a list in JSON.")
        prefix = f"{cells[workflow[0]]}." if several else ""
        found.append({prefix + name: answer for name, answer in _answers(annotations)})
    answered = {name for row in found for name, cell in row.items() if cell and cell != NONE_TICKED}
    drawings = {name for row in found for name, cell in row.items() if cell is None} - answered
    kept = [
        {name: cell for name, cell in row.items() if cell and name in answered} for row in found
    ]
    table.kinds |= dict.fromkeys(
        (name for row in kept for name, cell in row.items() if cell.startswith("[")), LISTED
    )
    return table.replace_columns([at], kept), sorted(drawings)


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
        elif picks := [pick for part in parts if (pick := _pick(part)) not in (None, "")]:
            yield name, storable(as_text(picks))
        elif not parts:
            yield name, NONE_TICKED
        elif any(isinstance(part, dict) and "task" not in part for part in parts):
            yield name, None


def _pick(part: Any) -> Any:
    """Extract a survey's species or a drop-down's entry from its object. A drawing gives None."""
    if not isinstance(part, dict):
        return part
    if "option" in part:
        return part.get("label", part.get("value"))
    return part.get("choice")


def _open_subjects(table: Table) -> None:
    """Give a column to each field of the subject's data, which is JSON keyed by its id."""
    for at in columns_headed(table, "subject_data")[:1]:
        found, has_ids = [], has_headers(table, "subject_ids")
        for _, cells in table.load():
            subjects = parsed if isinstance(parsed := parse_json(cells[at]), dict) else {}
            details = {
                storable(f"subject.{name}"): storable(as_text(value))
                for data in subjects.values()
                if isinstance(data, dict)
                for name, value in data.items()
                if name != "retired"
            }
            found.append(details if has_ids else details | {"subject_ids": ";".join(subjects)})
        table.replace_columns([at], found)
