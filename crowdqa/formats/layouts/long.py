"""Read tables that have one label in each row."""

from collections.abc import Sequence
from itertools import repeat
from operator import itemgetter

from ...kinds.spelling import folded
from ..batches import Batch, batches_of, column_of, numbers_of
from ..errors import FormatError, quoted
from ..records import Labels, TaskRecord
from ..vocabulary import MISSING_MARKS
from .answer_columns import offer_further
from .cells import parse_seconds
from .columns import Columns
from .draft import Draft, filled
from .gold_columns import gold_for
from .label_marks import add_marks, read_marks
from .plain_answers import OWN_COLUMNS, remarks

_DETAILS = ("text", "image", "audio", "video", "choices", "gold")


def read_long(columns: Columns, draft: Draft) -> None:
    _complete(columns, draft)
    further = columns.further + ([] if columns.tool else remarks(columns))
    further = [at for at in further if set(columns.table.sample(at)) - {"[]"}]
    columns.others = columns.unexplained()
    details, marks, start = _Details(columns, draft), read_marks(columns), len(draft.labels)
    if columns.answers:
        _read_answers(columns, draft, details)
    else:
        _read_labels(columns, draft, details)
    add_marks(draft.labels, start, marks)
    details.drop_varying_extras()
    if columns.has_vague_id() and not columns.table.worker:
        _check_id_is_no_row_number(columns, draft)
    if not columns.tool:
        changing = [n for n in details.varying if n not in OWN_COLUMNS and not gold_for(n)]
        further += [columns.others[name] for name in changing]
    if not columns.paired:
        offer_further(columns, sorted(set(further)), draft.notes)


def _read_labels(columns: Columns, draft: Draft, details: "_Details") -> None:
    table, labels = columns.table, draft.labels
    # The row numbers of the batches that hold nothing but labels.
    waiting: list[Sequence[int]] = []
    for batch in batches_of(table.rows, len(table.headers)):
        found = _as_labels(columns, draft, batch)
        if not details.positions and all(found.task) and all(found.worker) and all(found.label):
            waiting.append(numbers_of(batch))
        else:
            _add_rows_and_tasks(draft, waiting)
            found = _read_task_rows(columns, draft, details, found, batch)
        labels.task += found.task
        labels.worker += found.worker
        labels.label += found.label
        labels.row += found.row
        labels.seconds += found.seconds
    _add_rows_and_tasks(draft, waiting)


def _as_labels(columns: Columns, draft: Draft, batch: Batch) -> Labels:
    """Return a label for each row, even if its task, worker or answer is empty.

    The labels' `row` list is left empty, for the caller to fill.
    """
    table, roles, numbers = columns.table, columns.roles, numbers_of(batch)

    def cells(role: str) -> list[str]:
        return column_of(batch, roles[role])

    def names(role: str) -> list[str]:
        return draft.names.of(cells(role))

    keys = names("task") if "task" in roles else [draft.key(columns, row) for _, row in batch]
    workers = names("worker") if "worker" in roles else [table.worker] * len(keys)
    if table.nested or draft.is_raw:
        answers = list(map(draft.answer, repeat(columns), cells("label"), numbers))
    else:
        answers = names("label")
    seconds = map(parse_seconds, cells("seconds")) if "seconds" in roles else [None] * len(keys)
    return Labels(keys, workers, answers, seconds=list(seconds))


def _add_rows_and_tasks(draft: Draft, waiting: list[Sequence[int]]) -> None:
    """Add the row numbers and the tasks of the labels that are still waiting for them.

    Creating these objects together puts them together in memory. That makes them quick to go
    through, and lets their memory return to the system while the names are still in use.
    """
    labels, tasks = draft.labels, draft.tasks
    for numbers in waiting:
        start = len(labels.row)
        labels.row += numbers
        for key, number in zip(labels.task[start : len(labels.row)], numbers, strict=True):
            if key not in tasks:
                tasks[key] = TaskRecord(key, row=number)
    waiting.clear()


def _read_task_rows(
    columns: Columns, draft: Draft, details: "_Details", found: Labels, batch: Batch
) -> Labels:
    """Add each row's task and its details to the draft, and return the labels that aren't empty."""
    rows = zip(found.task, found.worker, found.label, batch, strict=True)
    for at, (key, worker, label, (number, cells)) in enumerate(rows):
        if label and not (key and worker):
            raise _missing_role_error(columns, number, label, "worker" if key else "task")
        if not key:
            continue
        if worker and not label:
            found.label[at] = draft.blank
        if details.positions:
            details.add(key, number, cells)
        elif key not in draft.tasks:
            draft.tasks[key] = TaskRecord(key, row=number)
            if not worker and not columns.tool:
                message = f"Row {number} holds only {quoted(key)}, read as an unlabelled task."
                draft.notes.add("unlabelled tasks", message)
    found.row += numbers_of(batch)
    return found if all(found.label) else found.where(list(map(bool, found.label)))


def _read_answers(columns: Columns, draft: Draft, details: "_Details") -> None:
    table, labels = columns.table, draft.labels
    worker_at, seconds_at = columns.roles.get("worker"), columns.roles.get("seconds")
    draft.align_answers()
    for number, cells in table.rows:
        key, answers = draft.key(columns, cells), filled(columns.answers, cells)
        worker = table.worker if worker_at is None else draft.names[cells[worker_at]]
        if answers and not (key and worker):
            first = next(iter(answers.values()))
            raise _missing_role_error(columns, number, first, "worker" if key else "task")
        if key and details.positions:
            details.add(key, number, cells)
        elif key and key not in draft.tasks:
            draft.tasks[key] = TaskRecord(key, row=number)
        if answers:
            draft.add_label(key, worker, "", number)
            labels.answers.append(answers)
            labels.seconds[-1] = None if seconds_at is None else parse_seconds(cells[seconds_at])


def _missing_role_error(columns: Columns, row: int, label: str, role: str) -> FormatError:
    return columns.table.refusal(
        f"Row {row} has the label {quoted(label)} but no {role}. Fill it in, delete "
        f"the row, or choose another column with --{role}-column."
    )


def _complete(columns: Columns, draft: Draft) -> None:
    wide = "If there is a column for each worker or task, give --layout."
    if "worker" not in columns.roles and not columns.table.worker:
        # The worker is never guessed, because a lone unknown column beside a task and its label
        # could just as well be a score or a source.
        raise columns.table.refusal(
            "No worker column was found. Name it with --worker-column, or give --source-worker "
            f"NAME if all labels have one source. {wide}"
        )
    has_answers = "label" in columns.roles or columns.answers
    if not columns.identity and "task" not in columns.roles and not has_answers:
        raise columns.table.refusal(
            f"No task or label column was found. Give --task-column and --label-column. {wide}"
        )
    if not has_answers:
        columns.require("label", draft.notes, wide)
    if not columns.identity:
        columns.require("task", draft.notes)


class _Details:
    """Collects what a task's rows say about the task itself, such as its text and its gold."""

    def __init__(self, columns: Columns, draft: Draft) -> None:
        self.columns, self.draft = columns, draft
        self.positions = [columns.roles[role] for role in _DETAILS if role in columns.roles]
        self.positions += [*columns.others.values(), *columns.golds.values()]
        self.first: dict[str, object] = {}
        self.varying: set[str] = set()

    def add(self, key: str, number: int, cells: list[str]) -> None:
        seen = itemgetter(*self.positions)(cells)
        if self.first.get(key) == seen:
            return
        self.first.setdefault(key, seen)
        new = self.draft.record(self.columns, key, number, cells)
        task = self.draft.tasks.setdefault(key, new)
        if task is not new:
            merge_details(task, new, self.draft)
            self.varying |= {n for n, v in new.extra.items() if task.extra.setdefault(n, v) != v}

    def drop_varying_extras(self) -> None:
        """Drop the extras that change within a task, since they describe the label instead."""
        for task in self.draft.tasks.values():
            for name in self.varying:
                task.extra.pop(name, None)


def merge_details(task: TaskRecord, new: TaskRecord, draft: Draft) -> None:
    """Fill in a task's missing details from a later row about the same task."""
    for name in _DETAILS:
        old, value = getattr(task, name), getattr(new, name)
        if name == "gold" and old and value in MISSING_MARKS:
            continue
        if not old or (name == "gold" and value and old in MISSING_MARKS):
            setattr(task, name, value)
        elif value and folded(str(old)) != folded(str(value)):
            clash = f"Row {new.row} gives task {quoted(task.key)} other {name} than a row above."
            if name == "gold":
                raise FormatError(
                    f"{clash} Correct one, choose another --gold-column, or give --no-gold.",
                    {"It is not gold": {"no_gold": "true"}},
                )
            draft.notes.add("differing tasks", f"{clash} The first was kept.")
    for name, choices in new.question_choices.items():
        if task.question_choices.setdefault(name, choices) != choices:
            clash = f"Row {new.row} gives task {quoted(task.key)} other choices than a row above."
            draft.notes.add("differing tasks", f"{clash} The first were kept.")
    for name, gold in new.gold_answers.items():
        known = task.gold_answers.setdefault(name, gold)
        if known in MISSING_MARKS:
            task.gold_answers[name] = gold
        elif gold not in MISSING_MARKS and folded(known) != folded(gold):
            raise FormatError(
                f"Row {new.row} gives task {quoted(task.key)} other gold for {quoted(name)} than a "
                "row above. Correct one, or give --no-gold.",
                {"It is not gold": {"no_gold": "true"}},
            )


def _check_id_is_no_row_number(columns: Columns, draft: Draft) -> None:
    if not 1 < len(draft.labels) == len(set(draft.labels.task)):
        return
    header = quoted(columns.table.headers[columns.roles["task"]])
    doubt = f"No {header} has two labels, so it may number the rows rather than the tasks."
    contents = [(t.text, t.link) for t in draft.tasks.values()]
    if columns.content() and len(set(contents)) <= 0.75 * len(contents):
        ways = columns.ways("task", [*columns.content(), columns.roles["task"]])
        raise columns.table.refusal(f"{doubt} Name the task's column with --task-column.", ways)
    if columns.others:
        draft.notes.add("columns", f"{doubt} If so, give --task-column.")
