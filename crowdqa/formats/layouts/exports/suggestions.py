"""Collect the predictions that come along in Label Studio's and Argilla's exports."""

from collections.abc import Iterator
from typing import Any

from ....kinds.choice.cells import ChoiceCells
from ...errors import listed
from ...records import PredictionRecord, QuestionRecord
from ...sources.suggestions import suggestion
from ...table import Table
from ...values import as_cell
from ..cells import parse_json
from ..columns import Columns
from ..draft import Draft
from ..question_names import match_name, question_name_in

_ARGILLA = "Argilla export"


def take_suggestions(columns: Columns, draft: Draft) -> None:
    """Add the export's suggestions to the draft, and record which labels had one in view.

    This must be called before the rows are read.
    """
    table, worker = columns.table, columns.roles.get("worker")
    is_argilla = columns.tool == _ARGILLA
    if not (table.suggestions or is_argilla):
        return
    found: dict[tuple[str, str, str], PredictionRecord] = {}
    for number, cells in table.load():
        own = table.suggestions.get(number) or list(_in_columns(table, cells) if is_argilla else ())
        if not (own and (key := draft.key(columns, cells))):
            continue
        # If a model has several suggestions for the same question, the last one counts.
        found |= {(key, s.model, s.question): s._replace(task=key, row=number) for s in own}
        name = "" if worker is None else draft.names[cells[worker]]
        # Argilla fills in every form with its suggestion, whereas Label Studio says where it did.
        if is_argilla or (number, name) in table.assisted:
            draft.assisted.add((key, name))
    names = _question_names(columns, {record.question for record in found.values()})
    draft.suggestions += [r._replace(question=names[r.question]) for r in found.values()]


def _in_columns(table: Table, cells: list[str]) -> Iterator[PredictionRecord]:
    """Yield the suggestions in a row's columns, in Argilla's Hub format or in its old format."""
    row = dict(zip(table.headers, cells, strict=True))
    for header, cell in row.items():
        if cell and header.endswith((".suggestion", "-suggestion")):
            about = parse_json(row.get(f"{header}-metadata", ""))
            if not isinstance(about, dict):
                score = parse_json(f"[{row.get(f'{header}.score') or 'null'}]")
                about = {"agent": row.get(f"{header}.agent")}
                about["score"] = score[0] if isinstance(score, list) else None
            value = cell if (opened := parse_json(cell)) is None else opened
            question = header[: -len(".suggestion")]
            yield suggestion(question, value, about.get("score"), about.get("agent"), "Argilla")
    scored = parse_json(row.get("prediction", ""))
    if isinstance(scored, list) and scored and all(isinstance(one, dict) for one in scored):
        labels, scores = ([one.get(key) for one in scored] for key in ("label", "score"))
        record = suggestion("annotation", labels, scores, row.get("prediction_agent"), "Argilla")
        yield record._replace(label=None) if record.probabilities else record


def _question_names(columns: Columns, controls: set[str]) -> dict[str, str]:
    """Map each control to the question that it was read as, with "" for the main one."""
    headers = columns.table.headers
    read = {question_name_in(headers[at]): name for name, at in columns.answers.items()}
    if "label" in columns.roles:
        read[question_name_in(headers[columns.roles["label"]])] = ""
    known = [question.name for question in columns.table.asked or ()]
    named = controls - {""}
    if len(named) == 1 and read.keys() <= {"label"} and not match_name(min(named), known):
        return dict.fromkeys(controls, "")  # Nobody has answered yet.
    return {
        control: read.get(control, match_name(control, known) or control) for control in controls
    }


def matching_suggestions(
    draft: Draft, questions: list[QuestionRecord]
) -> Iterator[PredictionRecord]:
    """Yield the suggestions that answer one of these questions, in the form that its kind takes.

    The main question comes first in `questions`. Other suggestions are left out with a note.
    """
    kinds = {question.name: question.cell_format for question in questions}
    kinds[""] = questions[0].cell_format if questions else ChoiceCells()
    unread = set()
    for record in draft.suggestions:
        traits, label = kinds.get(record.question), record.label
        parts: list[Any] = label if isinstance(label, list) else [label]
        is_nested = any(isinstance(part, list | dict) for part in parts)
        if not record.model:
            advice = "To read them, export the tasks with their predictions in full."
            unread.add(f"Some predictions are only ids, and were left out. {advice}")
        elif (
            not traits
            or traits.is_verbatim
            or is_nested
            or not (record.probabilities or label is not None)
        ):
            unread.add(
                f"The predictions for {listed([record.question or 'label'])} were left out, since "
                "they answer no question with choices or a scale."
            )
        elif label is None:
            yield record
        else:
            texts = [as_cell(part, record.row, draft.notes) for part in parts]
            is_one = len(texts) == 1 and not traits.has_picks
            yield record._replace(label=texts[0] if is_one else texts)
    for message in sorted(unread):
        draft.notes.add("predictions", message)
