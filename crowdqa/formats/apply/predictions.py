"""Read models' predictions, from a table of them or from a tool's export."""

from collections.abc import Iterator
from pathlib import PurePath

from ...kinds.spelling import plain, trim
from ..cells import as_objects, parse_json, parse_share
from ..cleaning.draft import Draft
from ..cleaning.predictions import clean_predictions
from ..errors import FormatError, quoted
from ..records import Context, PredictionRecord, QuestionRecord
from ..table import Table
from ..tools.model_outputs import scores_in
from ..values import as_cell
from ..vocabulary import MISSING_MARKS, match_name, question_in
from .layouts import Rows

_ROLES = ("task", "model", "confidence", "probabilities", "question")


def read_predictions(
    rows: Rows, table: Table, draft: Draft, context: Context, found: list[QuestionRecord]
) -> list[PredictionRecord]:
    """Return the predictions. `found` has the questions that the file's labels answer."""
    questions = [*(context.asked or found or [context.main]), *found]
    if rows.get("suggestions"):
        records = _suggested(rows, draft, questions)
    elif draft.mapping.holds == "predictions":
        records = _in_columns(rows, table, draft)
    else:
        return []
    tasks = context.questions or draft.tasks
    return clean_predictions(records, questions, tasks, draft.mapping.missing, draft.notes)


def _in_columns(rows: Rows, table: Table, draft: Draft) -> Iterator[PredictionRecord]:
    model = draft.mapping.source_worker or ""
    if not (model or rows.get("model")):
        if not (model := PurePath(table.name.removesuffix(".gz")).stem):
            raise table.refusal("No column names the model. Add one.", see=["source_worker"])
        message = f"No column names the model, so it is called {quoted(model)}."
        draft.notes.add("columns", message, see=["source_worker"])
    columns = {role: cells for role in _ROLES if (cells := rows.get(role))}
    question, labels = _label_column(rows, table)
    columns |= {"label": labels} if labels else {}
    by_choice = rows.having("probability")
    for at, row in enumerate(rows.numbers):
        given = {role: trim(cells[at]) for role, cells in columns.items()}
        written = {choice: trim(cells[at]) for choice, cells in by_choice.items()}
        if listing := given.get("probabilities"):
            # Python writes a dict with single quotes.
            scores = scores_in(listing)
            inner = scores or parse_json(listing) or parse_json(listing.replace("'", '"'))
            if not isinstance(inner, dict):
                example = '{"yes": 0.9, "no": 0.1}'
                raise FormatError(f"Row {row} has {quoted(listing)}. Write it as in {example}.")
            written = {trim(choice): str(number) for choice, number in inner.items()}
            if (
                len(scores) == 1
            ):  # A pipeline gives only its best label unless it is asked for more.
                given["label"], given["confidence"] = written.popitem()
        shares = {choice: _probability(cell, row) for choice, cell in written.items()}
        yield PredictionRecord(
            given["task"],
            model or plain(given["model"]),
            given.get("label"),
            _probability(given.get("confidence", ""), row),
            {choice: share for choice, share in shares.items() if share is not None} or None,
            given.get("question", question),
            row,
        )


def _label_column(rows: Rows, table: Table) -> tuple[str, list[str]]:
    """Return the question that the mapping gives the predicted labels, and those labels."""
    if len(by_question := rows.having("label")) > 1:
        raise table.refusal("Import the predictions for one question at a time.", see=["mapping"])
    return next(iter(by_question.items()), ("", []))


def _probability(cell: str, row: int) -> float | None:
    if not cell or cell in MISSING_MARKS:
        return None
    if not 0 <= (number := parse_share(cell)) <= 1:
        raise FormatError(
            f"Row {row} has {quoted(cell)} for a probability. "
            "Give a number from 0 to 1, or a percentage with its % sign."
        )
    return number


def _suggested(
    rows: Rows, draft: Draft, questions: list[QuestionRecord]
) -> Iterator[PredictionRecord]:
    """Yield a tool's suggestions that answer one of these questions, and note the others."""
    latest = {}  # If a model has several suggestions for the same question, the last one counts.
    for row, key, cell in zip(rows.numbers, rows.get("task"), rows.get("suggestions"), strict=True):
        for one in as_objects(parse_json(cell)) if key else ():
            model, control = str(one.get("model", "")), str(one.get("question", ""))
            label, sure, shares = map(one.get, ("label", "confidence", "probabilities"))
            latest[key, model, control] = PredictionRecord(key, model, label, sure, shares, row=row)
    names = _question_names({control for *_, control in latest} - {""}, draft, questions)
    formats = {question.name: question.cell_format for question in questions}
    formats[""] = questions[0].cell_format
    unread = set()
    for (*_, control), record in latest.items():
        name, label = names.get(control, ""), record.label
        parts = label if isinstance(label, list) else [label]
        is_nested = any(isinstance(part, list | dict) for part in parts)
        is_empty = label is None and not record.probabilities
        if not record.model:
            advice = "To read them, export the tasks with their predictions in full."
            unread.add(f"Some predictions are only ids, and were left out. {advice}")
        elif name in formats and formats[name].region_keys and isinstance(label, list):
            yield record._replace(question=name, label=as_cell(label, record.row, draft.notes))
        elif name not in formats or is_nested or is_empty:
            unread.add(
                f"The predictions for {quoted(control)} were left out, since they answer no "
                "question with choices, a scale, regions or a text."
            )
        else:
            texts = [as_cell(part, record.row, draft.notes) for part in parts]
            texts = ["\n".join(texts)] if formats[name].is_verbatim else texts
            answer = texts[0] if len(texts) == 1 and not formats[name].has_picks else texts
            yield record._replace(question=name, label=None if label is None else answer)
    for message in sorted(unread):
        draft.notes.add("predictions", message)


def _question_names(
    controls: set[str], draft: Draft, questions: list[QuestionRecord]
) -> dict[str, str]:
    """Map each of a tool's controls to the question that it answers, with "" for the main one."""
    columns, known = draft.mapping.columns, [question.name for question in questions]
    read = {question_in(name): columns[name].question for name in draft.mapping.having("label")}
    if len(controls) == 1 and not read and not match_name(min(controls), known):
        return dict.fromkeys(controls, "")  # Nobody has answered yet.
    return {name: read.get(name, match_name(name, known) or name) for name in controls}
