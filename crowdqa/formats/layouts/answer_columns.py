"""Decide whether a table answers named questions, and which column answers which."""

import shlex
from collections.abc import Collection, Iterable, Sequence

from ...kinds import KINDS
from ..errors import Notes, listed, quoted
from ..records import QuestionRecord
from ..table import LISTED, PICKED
from .check_boxes import boxes_by_header, combine_box_groups, wanted_boxes
from .columns import Columns
from .question_names import (
    as_entries,
    match_name,
    name_at,
    named_answers,
    question_for,
    wanted_names,
)


def take_answers(
    columns: Columns,
    usual: Sequence[int],
    notes: Notes,
    *,
    further: Sequence[int] = (),
    pool: Sequence[int] = (),
) -> bool:
    """Assign columns to questions, or return False if the table should be read for one label.

    `usual` holds the columns that a single label would be chosen from, and `further` holds others
    that are known to hold answers. `pool` lists, in order, every column that may be asked for by
    name.
    """
    table = columns.table
    if table.asked is None:
        return False
    if "label" in columns.given:
        _follow_label_column(columns, table.asked)
        return True
    pool = [at for at in pool or usual if at not in columns.roles.values()]
    if not columns.answer_columns:
        pool = [at for at in pool if table.headers[at] not in table.shown]
    moved = combine_box_groups(columns, wanted_boxes(columns, pool), notes)
    several = len(usual) > 1
    pool = _after(moved, pool)
    usual = [at for at in _after(moved, usual) if at in pool]
    if columns.answer_columns:
        kinds = named_answers(columns, pool)
        name_answers(columns, {at: kinds[at] for at in pool if at in kinds}, usual, notes)
        return True
    wanted = wanted_names(table, ())
    matched = [at for at in pool if match_name(name_at(table, at), wanted)]
    columns.further = [at for at in _after(moved, further) if at in pool]
    if not matched and not several:
        return False
    # If some columns match the project's questions, columns of remarks are only offered, not read.
    chosen = {*matched, *usual, *(columns.further if not matched and len(usual) > 1 else ())}
    _take_chosen(columns, [at for at in pool if at in chosen], usual, notes)
    return "label" in columns.roles or bool(columns.answers)


def _take_chosen(columns: Columns, chosen: list[int], usual: Sequence[int], notes: Notes) -> None:
    table, asked = columns.table, columns.table.asked or ()
    new = [at for at in chosen if not question_for(name_at(table, at), asked)]
    if len(chosen) == 1 and (new or question_for(name_at(table, chosen[0]), asked) is asked[0]):
        columns.assign("label", chosen[0])
        return
    moved = combine_box_groups(columns, boxes_by_header(table, new), notes)
    name_answers(columns, dict.fromkeys(_after(moved, chosen), ""), usual, notes)
    if columns.answers and new:
        notes.ask(
            f"The file was read as answers to {listed(columns.answers)}. To take only some, give "
            "--answer-columns. To take one as the label, give --label-column.",
            columns.ways("label", [at for at in usual if at not in moved]),
        )


def _after(moved: dict[int, int], positions: Iterable[int]) -> list[int]:
    return list(dict.fromkeys(moved.get(at, at) for at in positions))


def _follow_label_column(columns: Columns, asked: Sequence[QuestionRecord]) -> None:
    """Give the column from --label-column to the question that it is named after, if any.

    Otherwise it stays the label, and so answers the main question.
    """
    question = question_for(name_at(columns.table, columns.roles["label"]), asked)
    if question and question is not asked[0]:
        columns.add_answer(question.name, columns.roles.pop("label"), "")


def name_answers(
    columns: Columns, kinds: dict[int, str], usual: Sequence[int], notes: Notes
) -> None:
    """Make each of these columns the answers to a question.

    `kinds` maps each column's position to the kind that the user gave for it, or to "".
    """
    table, asked = columns.table, columns.table.asked or ()
    questions = {at: question_for(name_at(table, at), asked) for at in kinds}
    for at, kind in kinds.items():
        header, question = table.headers[at], questions[at]
        hint = kind or table.kinds.get(header, "")
        is_label = asked and [at] == list(usual) and asked[0] not in questions.values()
        if is_label and not question and _may_be(hint, asked[0]):
            question = asked[0]
            notes.add("columns", f"{quoted(header)} was read as {quoted(question.name)}.")
        name = question.name if question else name_at(table, at)
        if question and kind and not _may_be(kind, question):
            raise table.refusal(
                f"--answer-columns gives {quoted(header)} the kind {kind}, but the project's "
                f"{quoted(name)} has the kind {question.kind}. Leave out the kind."
            )
        if name in columns.answers:
            raise table.refusal(
                f"{listed([table.headers[columns.answers[name]], header])} both answer "
                f"{quoted(name)}. Rename one, or choose with --answer-columns or --label-column.",
                columns.ways("label", [columns.answers[name], at]),
            )
        columns.add_answer(name, at, hint)


def _may_be(hint: str, question: QuestionRecord) -> bool:
    return hint in ("", LISTED, PICKED) or (hint in KINDS and KINDS[hint].kind == question.kind)


def offer_further(columns: Columns, found: Collection[int], notes: Notes) -> None:
    """Add a note about columns that seem to hold answers but were not read."""
    table, taken = columns.table, columns.taken()
    left = [at for at in found if at not in taken]
    if not left or table.asked is None or "label" in columns.given or columns.answer_columns:
        return
    read = list(columns.answers.values()) or [columns.roles["label"]]
    entries = as_entries(table, sorted([*read, *left]))
    notes.ask(
        f"{listed(table.headers[at] for at in left)} may hold further answers, which were not "
        f"read. To read each as a question, give --answer-columns {shlex.quote(entries)}.",
        {"Read each as a question": {"answer_columns": entries}},
    )
