"""Clean the answers to named questions, treating each question as if it were the only one."""

from collections.abc import Collection
from dataclasses import replace

from ...kinds import KINDS
from ...kinds.spelling import as_number, folded, trim
from ..cells import parse_answer
from ..cleaning.answers import clean_answers
from ..cleaning.draft import NOT_GOLD, Draft
from ..errors import FormatError, listed, prefixed_errors, quoted
from ..options import marks_in
from ..records import Context, Labels, QuestionRecord, TaskRecord
from ..vocabulary import MISSING_MARKS


def with_answers(rows: Labels, cells: list[str]) -> Labels:
    """Return the labels of the rows that have an answer among these cells."""
    labels = replace(rows, label=cells)
    return labels if all(cells) else labels.where(list(map(bool, cells)))


def clean_questions(
    draft: Draft, answers: dict[str, list[str]], context: Context
) -> list[QuestionRecord]:
    """Clean each question's answers, and return the questions that were read.

    Afterwards the draft has one label for each task and worker. An answer or gold that names no
    question belongs to the main one.
    """
    kinds: dict[str, str] = {}
    for roles in (("label", "tick"), ("gold",)):
        for column in map(draft.mapping.columns.__getitem__, draft.mapping.having(*roles)):
            if column.question or "gold" not in roles:
                kinds[column.question] = kinds.get(column.question) or column.kind
    main = context.main.name if context.asked or "" in kinds else next(iter(kinds))
    names = list(dict.fromkeys(name or main for name in kinds))
    questions, answered = [], {}
    for name in dict.fromkeys([*names, main]):
        own = [cells for which, cells in answers.items() if (which or main) == name]
        cells = own[0] if len(own) == 1 else [a or b for a, b in zip(*own, strict=True)]
        part = Draft(draft.mapping, tasks=_tasks_for(draft, name, name == main))
        part.labels = with_answers(draft.labels, cells) if own else Labels()
        with prefixed_errors(f"In {quoted(name)}: "):
            asked = context.question(name)
            question = asked or _new_question(name, kinds.get(name) or "choice", _answers(part))
            clean_answers(part, question)
        draft.notes.absorb(part.notes, f"In {quoted(name)}: ")
        for key, task in draft.tasks.items():
            if task.gold_answers.pop(name, "") and part.tasks[key].gold:
                task.gold_answers[name] = part.tasks[key].gold
            if name == main and task.gold:
                task.gold = part.tasks[key].gold
        if not asked and question.cell_format.takes_answers_as_choices:
            question = _described(name, question.kind, _answers(part))
        if name in names:
            questions.append(question)
            answered[name] = part.labels
    draft.labels = _joined(draft.labels, answered)
    return questions


def predicted_questions(
    draft: Draft, labels: dict[str, list[str]], context: Context
) -> list[QuestionRecord]:
    """Return the questions that the project lacks, and that these predictions are mapped to."""
    columns = map(draft.mapping.columns.__getitem__, draft.mapping.having("label"))
    return [
        _described(column.question, column.kind, set(labels[column.question]) - {""})
        for column in columns
        if column.kind and not context.question(column.question)
    ]


def _tasks_for(draft: Draft, name: str, is_main: bool) -> dict[str, TaskRecord]:
    """Return the tasks with only one question's choices and gold."""
    tasks = {}
    for key, task in draft.tasks.items():
        plain = task.gold if is_main else ""
        gold = task.gold_answers.get(name, plain)
        if plain and folded(plain) != folded(gold):
            both = f"both {quoted(plain)} and {quoted(gold)} as gold for {quoted(name)}"
            raise FormatError(f"Row {task.row} has {both}. Correct one.", NOT_GOLD)
        choices = task.question_choices.get(name, task.choices if is_main else ())
        tasks[key] = TaskRecord(key, choices=choices, gold=gold, row=task.row)
    return tasks


def _answers(part: Draft) -> set[str]:
    cells = {*part.labels.label, *(task.gold for task in part.tasks.values())}
    gaps = {"", *marks_in(part.mapping.missing)}
    return {cell for cell in cells if trim(cell) not in gaps}


def _new_question(name: str, kind: str, cells: Collection[str]) -> QuestionRecord:
    """Describe a new question of the given kind, taking a rating's scale from its answers.

    Other kinds get their choices later, once the spellings have been merged.
    """
    cell_format = KINDS[kind].cell_format
    if not cell_format.has_scale:
        return _described(name, kind, () if cell_format.takes_answers_as_choices else cells)
    found = [parse_answer(cell) or "" for cell in cells]
    values = {part for value in found for part in (value if isinstance(value, list) else [value])}
    values -= {"", *MISSING_MARKS}
    if (words := sorted(value for value in values if not as_number(value))) or not values:
        raise FormatError(
            f"It is to be a {kind}, but holds {listed(words, 5) or 'no numbers'}, whose order is "
            "not known. Add the question to the project first, or give it another kind.",
            see=["answer_columns"],
        )
    if len(numbers := {float(as_number(value) or 0) for value in values}) == 1:
        # Workers will need more than the one level that was used, and most scales start at 1.
        values.add("1" if (only := min(numbers)) >= 2 else f"{only + 1:g}")
    return _described(name, kind, values)


def _described(name: str, kind: str, cells: Collection[str]) -> QuestionRecord:
    """Return a question with the settings that its kind works out from these answers."""
    settings = KINDS[kind].cell_format.settings(cells, {})
    return QuestionRecord(name, KINDS[kind].kind, tuple(settings.pop("choices", ())), settings)


def _joined(rows: Labels, answered: dict[str, Labels]) -> Labels:
    """Join the answers to all questions into one label for each task and worker.

    The label takes its row number and its seconds from the last row that gave one of its answers.
    """
    answers: dict[tuple[str, str], dict[str, str]] = {}
    last: dict[tuple[str, str], int] = {}
    for name, labels in answered.items():
        for *pair, cell, row in zip(
            labels.task, labels.worker, labels.label, labels.row, strict=True
        ):
            key = pair[0], pair[1]
            answers.setdefault(key, {})[name] = str(cell)
            last[key] = max(last.get(key, 0), row)
    own = [
        answers.pop((task, worker), {}) if last.get((task, worker)) == row else {}
        for task, worker, row in zip(rows.task, rows.worker, rows.row, strict=True)
    ]
    return replace(rows, label=[""] * len(rows), answers=own).where(list(map(bool, own)))
