"""Tables with one task, or one known answer, in each row."""

from dataclasses import replace
from sys import intern

from .cells import content_key
from .columns import Columns
from .draft import Draft
from .errors import quoted
from .long import merge_details
from .records import TaskRecord


def read_task_list(columns: Columns, draft: Draft) -> None:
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
            # The same wording may well be asked about different things.
            task.key = intern(content_key([task.key, *task.choices, *task.extra.values()]))
            earlier = draft.tasks.setdefault(task.key, task)
        if earlier is not task:
            _merge_repeat(columns, draft, earlier, task)


def _differ(earlier: TaskRecord, task: TaskRecord) -> bool:
    return (earlier.choices, earlier.extra) != (task.choices, task.extra)


def _merge_repeat(columns: Columns, draft: Draft, earlier: TaskRecord, task: TaskRecord) -> None:
    rows = f"Rows {earlier.row} and {task.row}"
    same = replace(earlier, text=earlier.text.strip(), row=0, gold="", extra={}) == replace(
        task, text=task.text.strip(), row=0, gold="", extra={}
    )
    if not same and "task" in columns.roles:
        raise columns.table.refusal(
            f"{rows} are different tasks with the same id, {quoted(task.key)}. "
            "Change one, or choose another column with --task-column."
        )
    merge_details(earlier, task, draft)
    draft.notes.add("repeated tasks", f"{rows} are both task {quoted(task.key)}; it counts once.")
