"""Read tables of models' predictions.

A row holds a task, a model, and either a label with an optional confidence, or the probability of
each choice.
"""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import PurePath

from ...kinds.spelling import match_choice, normalise, plain, trim
from ..errors import FormatError, Notes, Ways, listed, quoted
from ..options import Options
from ..records import PredictionRecord, QuestionRecord, TaskRecord
from ..table import Table
from ..vocabulary import MISSING_MARKS, role_of
from .cells import parse_json
from .columns import CONTENT_ROLES, Columns, named_columns
from .draft import Draft

# The model's role is called "worker", because --worker-column names it. Each role's headers are
# listed from the best match to the worst.
_MODEL = "worker"
_HEADERS = {
    _MODEL: "model modelname modelversion modelid source predictor classifier system agent",
    "label": "prediction predictedlabel predicted predlabel pred predictedclass ypred",
    "confidence": "confidence conf probability prob proba score",
    "probabilities": "probabilities probs posterior",
}
_PROBABILITY_OF = re.compile(r"(?:p|probs?|proba|probability|probabilities|score)[ _.:(]+(.+?)\)?")
_MOST_QUESTIONS = 50
AS_PREDICTIONS: Ways = {"They are a model's predictions": {"expect": "predictions"}}


def may_hold_predictions(table: Table, options: Options) -> bool:
    """Return whether a table names a model and no worker, and no option says what else it is."""
    headers = set(map(normalise, table.headers))
    roles = set(map(role_of, table.headers))
    is_told = options.named_columns() or options.layout or options.answer_columns or table.worker
    if (
        is_told
        or table.tool
        or "worker" in roles
        or headers.isdisjoint(_HEADERS[_MODEL].split()[:4])
    ):
        return False
    named = f"{_HEADERS['label']} {_HEADERS['probabilities']}".split()
    numeric = sum(_holds_probabilities(table, at) for at in range(len(table.headers)))
    return "label" in roles or not headers.isdisjoint(named) or numeric > 1


def has_content(table: Table) -> bool:
    """Return whether the table holds the tasks' content.

    If it does, a column of models may only say which model wrote each task's text.
    """
    headers = [header for header in table.headers if normalise(header) != "question"]
    return any(role_of(header) in CONTENT_ROLES or header in table.shown for header in headers)


def read_predictions_table(table: Table, options: Options, draft: Draft) -> Columns:
    """Add a table's predictions to the draft as they are written, with the tasks that they name."""
    asked, notes = draft.asked or (), draft.notes
    columns = _find_columns(table, options, asked)
    by_choice = _probability_columns(columns, asked)
    columns.set_aside(by_choice.values())
    columns.recognise_content()
    if not by_choice and "probabilities" not in columns.roles:
        columns.require("label", notes, "Or give a column for each choice's probability.")
    if unused := [name for name in columns.others if name not in draft.shown]:
        notes.add("columns", f"These columns were not read: {listed(unused)}.")
    columns.others = {name: at for name, at in columns.others.items() if name in draft.shown}
    model = "" if _MODEL in columns.roles else _only_model(columns, options, draft.file_name, notes)
    describes = columns.content() or columns.others
    for record, cells in _records(columns, by_choice, model):
        draft.predictions.append(record)
        if (key := record.task) and key not in draft.tasks:
            draft.tasks[key] = (
                draft.record(columns, key, record.row, cells)
                if describes
                else TaskRecord(key, row=record.row)
            )
    if _MODEL in columns.roles:
        columns.roles["model"] = columns.roles.pop(_MODEL)
    if by_choice:
        columns.spread["probabilities"] = listed(table.headers[at] for at in by_choice.values())
    return columns


def _find_columns(table: Table, options: Options, asked: Sequence[QuestionRecord]) -> Columns:
    columns = named_columns(table, options)
    choices = {choice for question in asked for choice in question.choices}
    for role, headers in _HEADERS.items():
        for header in () if role == _MODEL and options.source_worker else headers.split():
            named = (n for n in columns.others if normalise(n) == header and n not in choices)
            columns.choose(role, [columns.others[name] for name in named])
    columns.recognise("task", "label", *(() if options.source_worker else (_MODEL,)))
    if "task" not in columns.roles:
        cause = "No column names the tasks. Name it with --task-column."
        raise table.refusal(cause, columns.ways("task", columns.others.values()))
    for at in [at for name, at in columns.others.items() if normalise(name) == "question"]:
        columns.choose("question", [at] if _names_questions(columns, at, asked) else [])
    return columns


def _names_questions(columns: Columns, at: int, asked: Sequence[QuestionRecord]) -> bool:
    """Return whether a "question" column names questions, rather than holding each task's text."""
    rows, names = columns.table.load(), [question.name for question in asked]
    said, tasks = (
        {trim(cells[place]) for _, cells in rows} for place in (at, columns.roles["task"])
    )
    is_few = len(said) <= _MOST_QUESTIONS and len(said) != len(tasks)
    return is_few or any(match_choice(text, names) for text in said)


def _probability_columns(columns: Columns, asked: Sequence[QuestionRecord]) -> dict[str, int]:
    """Return the column of each choice's probability, headed like "spam" or "p_spam"."""
    table = columns.table
    choices = [choice for question in asked for choice in question.choices]
    if "label" in columns.roles and not choices:
        choices = list({trim(cells[columns.roles["label"]]) for _, cells in table.load()})
    known: dict[str, int] = {}
    numeric: dict[str, int] = {}
    for header, at in columns.others.items():
        prefixed = _PROBABILITY_OF.fullmatch(header.lower())
        choice = header[slice(*prefixed.span(1))] if prefixed else header
        if found := match_choice(header, choices) or match_choice(choice, choices):
            known[found] = at
        elif table.headers[at] and _holds_probabilities(table, at):
            (known if prefixed else numeric)[choice] = at
    # If the known columns only add up to 1 together with the other numeric ones, those are choices
    # too.
    whole = known | numeric
    return whole if len(whole) > 1 and _add_up(table, whole.values()) else known


def _holds_probabilities(table: Table, at: int) -> bool:
    numbers = [_number(cell) for cell in table.sample(at)]
    return bool(numbers) and all(0 <= number <= 1 for number in numbers)


def _add_up(table: Table, positions: Collection[int]) -> bool:
    sums = (sum(_number(trim(cells[at]) or "0") for at in positions) for _, cells in table.peek())
    return all(not total or abs(total - 1) < 0.05 for total in sums)


def _only_model(columns: Columns, options: Options, name: str, notes: Notes) -> str:
    if options.source_worker:
        return options.source_worker
    if not (model := PurePath(name.removesuffix(".gz")).stem):
        raise columns.table.refusal("No column names the model. Add one, or give --source-worker.")
    advice = "To name it otherwise, give --source-worker."
    notes.add("columns", f"No column names the model, so it is called {quoted(model)}. {advice}")
    return model


def _records(
    columns: Columns, by_choice: dict[str, int], model: str
) -> Iterator[tuple[PredictionRecord, list[str]]]:
    for row, cells in columns.table.rows:
        given = {role: trim(cells[at]) for role, at in columns.roles.items()}
        written = {choice: trim(cells[at]) for choice, at in by_choice.items()}
        if listing := given.get("probabilities"):
            # Python writes a dict with single quotes.
            inner = parse_json(listing) or parse_json(listing.replace("'", '"'))
            if not isinstance(inner, dict):
                example = '{"yes": 0.9, "no": 0.1}'
                raise FormatError(f"Row {row} has {quoted(listing)}. Write it as in {example}.")
            written = {trim(choice): str(number) for choice, number in inner.items()}
        shares = {choice: _probability(cell, row) for choice, cell in written.items()}
        record = PredictionRecord(
            given["task"],
            model or plain(given[_MODEL]),
            given.get("label"),
            _probability(given.get("confidence", ""), row),
            {choice: share for choice, share in shares.items() if share is not None} or None,
            given.get("question", ""),
            row,
        )
        yield record, cells


def _number(cell: str) -> float:
    with suppress(ValueError):
        return float(cell.removesuffix("%").replace(",", ".")) / (100 if "%" in cell else 1)
    return math.nan


def _probability(cell: str, row: int) -> float | None:
    if not cell or cell in MISSING_MARKS:
        return None
    if not 0 <= (number := _number(cell)) <= 1:
        raise FormatError(
            f"Row {row} has {quoted(cell)} for a probability. "
            "Give a number from 0 to 1, or a percentage with its % sign."
        )
    return number
