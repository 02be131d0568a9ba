"""Make the tasks that a table's rows describe."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from ...kinds.multi.cells import NONE_APPLY
from ...kinds.spelling import as_whole_number, folded, trim
from ..cells import content_key, parse_choices
from ..cleaning.draft import Draft
from ..errors import FormatError, Ways, listed, quoted
from ..mapping import CONTENT_ROLES
from ..records import Context, TaskRecord
from ..table import Table
from .layouts import Rows, Slot

_DETAILS = (*CONTENT_ROLES, "choices", "gold", "priority", "extra")
PRIORITY = re.compile("[+-]?[0-9]{1,100}")
_HIGHEST = 2**31 - 1


def read_tasks(rows: Rows, table: Table, draft: Draft, context: Context) -> None:
    details = {slot: cells for slot, cells in rows.slots.items() if slot[0] in _DETAILS}
    keys, mapping = rows.get("task"), draft.mapping
    is_list = mapping.holds not in ("labels", "predictions") and mapping.layout == "long"
    if is_list:
        _read_list(rows, details, table, draft)
    elif details:
        firsts: dict[tuple[str, ...], int] = {}  # Most rows only repeat an earlier one's details.
        deque(map(firsts.setdefault, zip(keys, *details.values(), strict=True), rows.numbers), 0)
        for (key, *cells), row in firsts.items():
            task = _record(key, row, zip(details, cells, strict=True), draft)
            if key and (known := draft.tasks.setdefault(key, task)) is not task:
                draft.merge(known, task)
    else:
        numbers: dict[str, int] = {}
        deque(map(numbers.setdefault, keys, rows.numbers), 0)
        draft.tasks = {key: TaskRecord(key, row=row) for key, row in numbers.items() if key}
        if mapping.layout == "long" and not table.tool and not all(workers := rows.get("worker")):
            for row, key, worker in zip(rows.numbers, keys, workers, strict=True):
                if key and not worker and numbers[key] == row:
                    message = f"Row {row} holds only {quoted(key)}, read as an unlabelled task."
                    draft.notes.add("unlabelled tasks", message)
    if mapping.holds == "gold" and context.asked is None and context.main.cell_format.has_picks:
        for task in draft.tasks.values():
            task.gold = task.gold or NONE_APPLY
    if is_list and mapping.holds == "tasks" and not table.loose:
        _note_empty(draft, context.shown)


def _record(key: str, row: int, cells: Iterable[tuple[Slot, str]], draft: Draft) -> TaskRecord:
    """Build the task that a row describes. Its text and extras stay exactly as written."""
    task = TaskRecord(key, row=row)
    for (role, which), cell in cells:
        if not cell.strip():
            continue
        if role == "extra":
            task.extra[which] = cell
        elif role == "priority":
            task.priority = _priority(as_whole_number(trim(cell)), row, draft)
        elif role == "choices" and which:
            task.question_choices[which] = parse_choices(cell)
        elif role == "choices":
            task.choices = parse_choices(cell)
        elif which:
            task.gold_answers[which] = str(cell)
        else:
            setattr(task, role, str(cell) if role in ("text", "gold") else cell.strip())
    return task


def _priority(cell: str, row: int, draft: Draft) -> int:
    if not PRIORITY.fullmatch(cell):
        raise FormatError(f"Row {row} has the priority {quoted(cell)}, which is no whole number.")
    priority = max(-_HIGHEST, min(int(cell), _HIGHEST))
    if priority != int(cell):
        message = f"Row {row} has the priority {quoted(cell)}, read as {priority}."
        draft.notes.add("priorities", message)
    return priority


def _read_list(rows: Rows, details: dict[Slot, list[str]], table: Table, draft: Draft) -> None:
    """Read a table that should have each task in one row."""
    ids = draft.mapping.having("task")
    for row, key, *cells in zip(rows.numbers, rows.get("task"), *details.values(), strict=True):
        if not key:
            raise table.refusal(
                f"Row {row} has nothing in {listed(ids or draft.mapping.key)} to identify its "
                "task. Fill it in, delete the row, or choose another column.",
                see=["task_column"],
            )
        task = _record(key, row, zip(details, cells, strict=True), draft)
        earlier = draft.tasks.setdefault(key, task)
        if earlier is not task and not ids and _subject(earlier) != _subject(task):
            # The same wording may be asked about different things, so the key must tell them apart.
            choices = chain(task.choices, *task.question_choices.values())
            task.key = content_key([key, *choices, *task.extra.values()])
            earlier = draft.tasks.setdefault(task.key, task)
        if earlier is task:
            continue
        both = f"Rows {earlier.row} and {row}"
        if ids and _content(earlier) != _content(task):
            raise table.refusal(
                f"{both} are different tasks with the same id, {quoted(key)}. Change one, or "
                "choose another column.",
                _other_ids(table),
                see=["task_column"],
            )
        draft.merge(earlier, task)
        if not table.tool:
            draft.notes.add(
                "repeated tasks", f"{both} are both task {quoted(key)}. It counts once."
            )


def _other_ids(table: Table) -> Ways:
    unique = [name for name, cells in table.columns.items() if len(set(cells)) == len(cells)]
    return {f"{quoted(name)} is the task": {"task_column": name} for name in unique[:4]}


def _subject(task: TaskRecord) -> tuple[object, ...]:
    return task.choices, task.question_choices, task.extra


def _content(task: TaskRecord) -> TaskRecord:
    bare = replace(task, gold="", gold_answers={}, extra={}, priority=None)
    return replace(bare, text=task.text.strip(), row=0)


def _note_empty(draft: Draft, shown: Sequence[str]) -> None:
    """Add a note for each task that has nothing to show.

    The file is not refused, because the row may update a task that already has its content.
    """
    mapping = draft.mapping
    roles = " or ".join(role for role in CONTENT_ROLES if mapping.having(role))
    what = roles or listed(name for name in mapping.having("extra") if name in shown)
    for task in draft.tasks.values() if what else ():
        if not (task.text or task.link) and task.extra.keys().isdisjoint(shown):
            effect = f"so task {quoted(task.key)} has nothing to show"
            draft.notes.add("empty tasks", f"Row {task.row}: the {what} is empty, {effect}.")


def match_keys(draft: Draft, keys: Sequence[str]) -> None:
    """Rename an answer key's tasks to match the test's questions, such as 1 or q1 to Q1."""
    known = set(keys)
    for form in () if known >= draft.tasks.keys() else (folded, number_in):
        forms = Counter(map(form, known))
        names = {form(key): key for key in known if form(key) and forms[form(key)] == 1}
        renames = {key: names[form(key)] for key in draft.tasks if form(key) in names}
        if len(set(renames.values())) == len(draft.tasks):
            for task in draft.tasks.values():
                task.key, task.text = renames[task.key], "" if task.text == task.key else task.text
            draft.tasks = {task.key: task for task in draft.tasks.values()}
            message = f"The tasks {listed(renames, 3)} were read as {listed(renames.values(), 3)}."
            draft.notes.add("task spellings", message)
            return


def number_in(key: str) -> str:
    """Return the number in a question's name, such as "Q7", or "" if it is no such name."""
    match = re.fullmatch(r"(?:q|question|item|no)?\W*0*([0-9]+)\W?", folded(key))
    return match[1] if match else ""
