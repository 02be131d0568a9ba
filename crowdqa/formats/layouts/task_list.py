"""Read tables that have one task, or one known answer, in each row."""

from dataclasses import replace
from itertools import chain
from sys import intern

from ...kinds.spelling import normalise
from ..errors import listed, quoted
from ..records import TaskRecord
from ..vocabulary import role_of
from .answer_key import find_questions, match_questions
from .cells import content_key
from .columns import CONTENT_ROLES, Columns
from .draft import Draft
from .long import merge_details

_LABEL_ROLES = ("worker", "label", "seconds")
_SHOW_SEVERAL = "To show several columns side by side, name them in the project's settings."


def read_tasks(columns: Columns, draft: Draft) -> None:
    if columns.tool:
        columns.roles = {r: at for r, at in columns.roles.items() if r not in _LABEL_ROLES}
        columns.others = columns.unexplained()
    for role in _LABEL_ROLES:
        columns.release(role)
    answers = [name for name in columns.others if role_of(name) == "label"]
    if answers and "gold" not in columns.roles:
        message = f"{listed(answers)} is kept as an extra. If it is gold, give --gold-column."
        draft.notes.add("columns", message)
    shown = [at for name, at in columns.others.items() if name in draft.shown]
    has_content = columns.content() or shown or columns.table.has_media or columns.tool
    ids = [at for name, at in columns.others.items() if name.lower() == "id"]
    if not has_content and ids:
        # If there is an id and nothing else to show, a column headed "task" or "item" is the
        # content.
        columns.release("task")
        columns.choose("task", ids)
    # A priority is never the text, so it is set aside while that is looked for.
    aside = {n: columns.others.pop(n) for n in list(columns.others) if normalise(n) == "priority"}
    if not has_content and columns.unexplained().keys() - answers:
        columns.require("text", draft.notes, _SHOW_SEVERAL)
    columns.others = dict(sorted((columns.others | aside).items(), key=lambda item: item[1]))
    if "task" not in columns.roles and not columns.identity:
        columns.identity = columns.content() + shown
    if not columns.identity:
        columns.require("task", draft.notes)
    _read_rows(columns, draft)
    if not columns.table.has_media:
        _note_empty(columns, shown, draft)


def _note_empty(columns: Columns, shown: list[int], draft: Draft) -> None:
    """Add a note for each task that has nothing to show.

    The file is not refused, because the row may update a task that already has its content.
    """
    headers = [columns.table.headers[at] for at in columns.content() + shown]
    roles = " or ".join(role for role in CONTENT_ROLES if role in columns.roles)
    for task in draft.tasks.values() if headers else ():
        if not (task.text or task.link) and task.extra.keys().isdisjoint(draft.shown):
            draft.notes.add(
                "empty tasks",
                f"Row {task.row}: the {roles or listed(headers)} is empty, so task "
                f"{quoted(task.key)} has nothing to show.",
            )


def read_gold(columns: Columns, draft: Draft) -> None:
    if "gold" not in columns.roles:
        if not columns.golds:
            columns.recognise("label")
        if "label" in columns.roles:
            columns.assign("gold", columns.roles.pop("label"))
    find_questions(columns, draft)
    if not columns.golds:
        columns.require("gold", draft.notes)
    if not columns.identity:
        columns.require("task", draft.notes)
    _read_rows(columns, draft)
    match_questions(draft)


def _read_rows(columns: Columns, draft: Draft) -> None:
    table = columns.table
    for number, cells in table.rows:
        task = draft.record(columns, draft.key(columns, cells), number, cells)
        if not task.key:
            raise table.refusal(
                f"Row {number} has nothing in {quoted(columns.mapping()['task'])} to identify "
                "its task. Fill it in, delete the row, or give --task-column."
            )
        earlier = draft.tasks.setdefault(task.key, task)
        if earlier is task:
            continue
        if "task" not in columns.roles and _differ(earlier, task):
            # The same wording may be asked about different things, so the key must tell them apart.
            choices = chain(task.choices, *task.question_choices.values())
            task.key = intern(content_key([task.key, *choices, *task.extra.values()]))
            earlier = draft.tasks.setdefault(task.key, task)
        if earlier is not task:
            _merge_repeat(columns, draft, earlier, task)


def _differ(earlier: TaskRecord, task: TaskRecord) -> bool:
    details = ("choices", "question_choices", "extra")
    return any(getattr(earlier, name) != getattr(task, name) for name in details)


def _content(task: TaskRecord) -> TaskRecord:
    return replace(task, text=task.text.strip(), row=0, gold="", gold_answers={}, extra={})


def _merge_repeat(columns: Columns, draft: Draft, earlier: TaskRecord, task: TaskRecord) -> None:
    rows = f"Rows {earlier.row} and {task.row}"
    if _content(earlier) != _content(task) and "task" in columns.roles:
        raise columns.table.refusal(
            f"{rows} are different tasks with the same id, {quoted(task.key)}. "
            "Change one, or choose another column with --task-column."
        )
    merge_details(earlier, task, draft)
    if not columns.tool:
        message = f"{rows} are both task {quoted(task.key)}. It counts once."
        draft.notes.add("repeated tasks", message)
