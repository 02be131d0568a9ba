"""Read Amazon Mechanical Turk's batch results."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ....kinds.spelling import normalise
from ...errors import Notes, quoted
from ...options import Expect, Options
from ...table import Table
from ...values import as_text, storable
from ...vocabulary import is_bookkeeping
from ..cells import parse_json
from ..columns import Columns, named_columns
from ..numbered import Groups, numbered_groups, split_rows
from ..one_hot import combine_check_boxes, most_ticks
from ..question_names import match_name, question_name_in, wanted_names
from .common import (
    REJECTED,
    assign,
    choose_label,
    clear_rejected_answers,
    columns_headed,
    has_headers,
    keep_inputs,
    prefixed,
)


def matches(table: Table) -> bool:
    return has_headers(table, "HITId", "WorkerId") and bool(prefixed(table, "answer."))


def columns_of(table: Table, expect: Expect | None, options: Options, notes: Notes) -> Columns:
    several, wanted = False, wanted_names(table, options.answer_entries())
    order = list(prefixed(table, "answer."))
    # A column that is asked for by name is read as it stands.
    if not (options.label_column and columns_headed(table, options.label_column)):
        _open_task_answers(table)
        order = list(prefixed(table, "answer."))
        _combine_choices(table, wanted, notes)
    numbered = [table.headers[at] for g in _groups(table, "answer.").values() for at in g.values()]
    is_wanted = any(match_name(question_name_in(header), wanted) for header in numbered)
    if not (is_wanted or (options.label_column and columns_headed(table, options.label_column))):
        several = _split_items(table, notes)
    columns = named_columns(table, options, "MTurk batch results")
    assign(columns, task="HITId", worker="WorkerId")
    if not several:
        assign(columns, seconds="WorkTimeInSeconds")
    answers = prefixed(table, "answer.")
    choose_label(columns, answers, expect, notes, pool=_in_order(answers, order))
    clear_rejected_answers(columns, "AssignmentStatus", REJECTED, notes)
    keep_inputs(columns, prefixed(table, "input."), notes)
    _note_lone_box(columns, notes)
    return columns


def _in_order(answers: dict[str, int], order: list[str]) -> list[int]:
    """Return the columns in the file's own order, from before check boxes were combined."""
    stems = [name.partition(".")[0] for name in order]
    places = {stem: place for place, stem in enumerate(dict.fromkeys(stems))}
    names = sorted(answers, key=lambda name: places.get(name.partition(".")[0], len(places)))
    return [answers[name] for name in names]


def _open_task_answers(table: Table) -> None:
    """Give each field a column, if the form put them all in one cell.

    Such a cell looks like [{"pet": {"cat": true, "dog": false}}].
    """
    for at in columns_headed(table, "Answer.taskAnswers"):
        forms = [parse_json(cells[at]) for _, cells in table.load()]
        objects = [form[0] if isinstance(form, list) and form else form for form in forms]
        found = [dict(_fields("Answer", o)) if isinstance(o, dict) else {} for o in objects]
        if any(found):
            table.replace_columns([at], found)
            return


def _fields(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and name.count(".") < 2:
        for key, part in value.items():
            yield from _fields(f"{name}.{storable(key)}", part)
    else:
        yield name, storable(as_text(value))


def _combine_choices(table: Table, wanted: list[str], notes: Notes) -> None:
    """Combine each question's radio buttons or check boxes into one column.

    MTurk gives each of them a column of its own, headed "Answer.QUESTION.CHOICE".
    """
    questions: dict[str, dict[str, str]] = defaultdict(dict)
    for name, at in prefixed(table, "answer.").items():
        if most_ticks(table, [at]) is not None and not match_name(
            question_name_in(table.headers[at]), wanted
        ):
            question, _, choice = name.partition(".")
            questions[question][choice] = table.headers[at]
    # Buttons may also each have a name of their own, as in "Answer.cat.on".
    lone = {
        name: next(iter(boxes.values())) for name, boxes in questions.items() if len(boxes) == 1
    }
    groups = {name: boxes for name, boxes in questions.items() if len(boxes) > 1}
    for question, boxes in [*groups.items(), ("choice", lone)]:
        positions = {choice: table.headers.index(header) for choice, header in boxes.items()}
        if len(boxes) < 2:
            continue
        # Columns of numbers, or boxes that share no name, could just as well answer a question
        # each.
        words = boxes is not lone and not any(
            cell.isdigit() for at in positions.values() for cell in table.sample(at)
        )
        if words or (most_ticks(table, list(positions.values())) == 1 and not _items(table, boxes)):
            combine_check_boxes(table, positions, f"Answer.{question}", notes)


def _items(table: Table, boxes: dict[str, str]) -> bool:
    """Return whether each of the columns answers a different numbered item."""
    answers = numbered_groups(list(boxes.values())).values()
    inputs = _groups(table, "input.").values()
    return any(answer.keys() == item.keys() for answer in answers for item in inputs)


def _groups(table: Table, prefix: str) -> Groups:
    groups = numbered_groups(table.headers).items()
    return {stem: group for stem, group in groups if stem.lower().startswith(prefix)}


def _split_items(table: Table, notes: Notes) -> bool:
    """Split a HIT that asks about several items into a row for each, and return whether it did.

    Such a HIT has numbered columns, like Input.word_1 and Answer.word_1.
    """
    inputs, answers = _groups(table, "input."), _groups(table, "answer.")
    for stem, answer in answers.items():
        items = {name: group for name, group in inputs.items() if group.keys() == answer.keys()}
        if items and not is_bookkeeping(stem.partition(".")[2] or "answer"):
            asked = {
                name: group for name, group in answers.items() if group.keys() == answer.keys()
            }
            # Any other answer, such as the worker's age, is not about a single item.
            ours = {at for group in asked.values() for at in group.values()}
            rest = set(prefixed(table, "answer.").values()) - ours
            first = table.headers[min(answer.values())]
            split_rows(table, items | asked, columns_headed(table, "HITId")[0], notes, without=rest)
            notes.ask(
                f"If they are questions about one item, give --label-column {quoted(first)}.",
                {"They are questions about one item": {"label_column": first}},
            )
            return True
    return False


def _note_lone_box(columns: Columns, notes: Notes) -> None:
    table = columns.table
    is_named = "label" in columns.given and "label" in columns.roles
    if not is_named or most_ticks(table, [columns.roles["label"]]) is None:
        return
    header = table.headers[columns.roles["label"]]
    question = header.rpartition(".")[0]
    if normalise(question) != "answer" and len(prefixed(table, f"{question.lower()}.")) > 1:
        notes.ask(
            f"{quoted(header)} says only whether one choice was ticked. For the choice itself, "
            f"give --label-column {question}.",
            {f"{quoted(question)} is the label": {"label_column": question}},
        )
