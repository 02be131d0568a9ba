"""Clean the answers to named questions, treating each question as if it were the only one."""

from collections import Counter
from dataclasses import replace

from ...kinds import KINDS
from ...kinds.multi.cells import NONE_APPLY
from ...kinds.spelling import folded, trim
from ..errors import FormatError, prefixed_errors, quoted
from ..layouts.draft import Draft
from ..options import Expect, Options
from ..records import Labels, QuestionRecord, TaskRecord
from ..table import PICKED
from .answers import clean_answers
from .gold import check_gold_column, doubt_about, votes_on
from .guessing import described, guess_kind, is_ranking, new_question
from .repeats import without_repeats
from .shapes import parse_answer


def clean_questions(draft: Draft, expect: Expect | None, options: Options) -> list[QuestionRecord]:
    """Clean each question's answers, and return the questions that were read.

    Afterwards the draft has one label for each task and worker.
    """
    asked = {question.name: question for question in draft.asked or ()}
    main = next(iter(asked), "label" if any(draft.labels.label) else next(iter(draft.hints)))
    hints = ({main: ""} if any(draft.labels.label) else {}) | draft.hints
    questions, answered = [], {}
    for name in dict.fromkeys([*hints, main]):
        part = _draft_for_question(draft, name, name == main)
        with prefixed_errors(f"In {quoted(name)}: "):
            question = _question(part, name, asked.get(name), hints.get(name, ""), options)
            if question:
                clean_answers(part, question, options)
                part.labels = without_repeats(part.labels, part.notes)
            # In the other kinds, it is normal for no worker to match the gold exactly, so that is
            # no sign of a wrong column.
            if question and question.cell_format.is_class:
                _check_gold(draft, part, question, expect, options)
        draft.notes.absorb(part.notes, f"In {quoted(name)}: ")
        _copy_gold_back(draft, part.tasks if question else {}, name, name == main)
        if question and name in hints:
            questions.append(question if name in asked else _with_choices(question, part))
            answered[name] = part.labels
    draft.labels = _joined(draft.labels, answered)
    return questions


def _draft_for_question(draft: Draft, name: str, is_main: bool) -> Draft:
    """Return a draft that holds only one question's labels and gold.

    A label or gold answer that names no question belongs to the main one.
    """
    labels = draft.labels
    cells = [
        answers.get(name, label if is_main else "")
        for answers, label in zip(labels.answers, labels.label, strict=True)
    ]
    part = Draft(labels=replace(labels, label=cells, answers=[]).where(list(map(bool, cells))))
    for key, task in draft.tasks.items():
        plain = task.gold if is_main else ""
        gold = task.gold_answers.get(name, plain)
        if plain and folded(plain) != folded(gold):
            raise FormatError(
                f"Row {task.row} has both {quoted(plain)} and {quoted(gold)} as gold for "
                f"{quoted(name)}. Correct one, or give --no-gold.",
                {"It is not gold": {"no_gold": "true"}},
            )
        choices = task.question_choices.get(name, task.choices if is_main else ())
        part.tasks[key] = TaskRecord(key, "", "", "", choices, gold, task.extra, row=task.row)
    return part


def _question(
    part: Draft, name: str, asked: QuestionRecord | None, hint: str, options: Options
) -> QuestionRecord | None:
    """Return the question that these answers belong to.

    If the answers can't be read, add a note that says why, and return None.
    """
    cells = Counter(part.labels.label) + Counter(task.gold for task in part.tasks.values())
    for mark in ("", *map(trim, (options.missing or "").split(","))):
        del cells[mark]
    kind = asked.kind if asked else hint if hint in KINDS else ""
    given = dict.fromkeys(part.labels.label) or cells
    is_verbatim = bool(kind) and KINDS[kind].cell_format.is_verbatim
    nested = [] if is_verbatim else [cell for cell in given if parse_answer(cell) is None]
    if nested and (kind or all(cell.lstrip().startswith(("[", "{")) for cell in cells)):
        why = f"Spans, boxes and rankings such as {quoted(nested[0])} can't be read"
    elif asked:
        return asked
    elif not cells.keys() - {NONE_APPLY}:
        why = "Nothing was answered"
    elif not (kind or hint) and is_ranking(cells):
        why = "The answers are rankings, which can't be read"
    else:
        return _new(part, name, kind or ("text" if nested else ""), hint, cells)
    part.notes.add("questions", f"{why}, so the question was left out.")
    return None


def _new(part: Draft, name: str, kind: str, hint: str, cells: Counter[str]) -> QuestionRecord:
    kind = kind or guess_kind(name, hint, cells)
    question = new_question(name, kind, cells)
    if hint not in (*KINDS, PICKED):
        ends = question.choices or [
            f"{question.settings[end]:g}" for end in ("low", "high") if end in question.settings
        ]
        scale = f", from {ends[0]} to {ends[-1]}" if ends else ""
        advice = "add the question to the project first"
        if part.labels:
            advice = "list the columns in --answer-columns, with this one as NAME:KIND"
        guess = f"The kind was guessed to be {kind}{scale}."
        part.notes.add("questions", f"{guess} For another, {advice}.")
    return question


def _check_gold(
    draft: Draft, part: Draft, question: QuestionRecord, expect: Expect | None, options: Options
) -> None:
    """Check that a question's gold resembles its labels.

    A doubtful column is refused if it names no question, and only gets a note if it names one.
    """
    if not any(question.name in task.gold_answers for task in draft.tasks.values()):
        part.mapping = draft.mapping
        check_gold_column(part, question.choices, expect, options)
        return
    gold = {key: task.gold for key, task in part.tasks.items() if task.gold}
    answers = {*question.choices, *part.labels.label}
    if doubt := doubt_about(gold, votes_on(gold, part.labels), answers):
        part.notes.ask(
            f"The gold is doubtful: {doubt} If it is not gold, give --no-gold.",
            {"It is not gold": {"no_gold": "true"}},
        )


def _copy_gold_back(draft: Draft, cleaned: dict[str, TaskRecord], name: str, is_main: bool) -> None:
    for key, task in draft.tasks.items():
        gold = cleaned[key].gold if cleaned else ""
        if task.gold_answers.pop(name, "") and gold:
            task.gold_answers[name] = gold
        if is_main and task.gold:
            task.gold = gold


def _with_choices(question: QuestionRecord, part: Draft) -> QuestionRecord:
    """Give a new question the answers in the file as its choices, if its kind works that way."""
    if not question.cell_format.takes_answers_as_choices:
        return question
    cells = {*part.labels.label, *(task.gold for task in part.tasks.values())} - {""}
    return described(question.name, question.kind, cells)


def _joined(rows: Labels, answered: dict[str, Labels]) -> Labels:
    """Join the answers to all questions into one label for each task and worker.

    The label takes its row number and its seconds from that worker's last row for the task.
    """
    last = {pair: at for at, pair in enumerate(zip(rows.task, rows.worker, strict=True))}
    answers: list[dict[str, str]] = [{} for _ in range(len(rows))]
    for name, labels in answered.items():
        for task, worker, cell in zip(labels.task, labels.worker, labels.label, strict=True):
            answers[last[task, worker]][name] = cell
    return replace(rows, label=[""] * len(rows), answers=answers).where(list(map(bool, answers)))
