"""Storing labels: answers to assignments, and labels bought elsewhere."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from ..formats import Labels
from ..models import Assignment, Label, Project
from ..models.text import validate_line, validate_storable
from . import changes, ledger, workers
from .batches import batched, upsert
from .errors import ConflictError, InvalidError, checking, not_a_choice

State = Assignment.State
_TOO_LATE = {
    "task": "the task has since got all its labels",
    "budget": "the budget has since been spent",
    "worker": "the worker has since been paused or reached the cap",
}


def answer(*, assignment: Assignment, choice: str) -> None:
    """Store the answer. Sent again it changes nothing, and another one replaces it for free."""
    task = assignment.task
    if choice not in task.options:
        raise InvalidError("label", not_a_choice(choice, task.options))
    row, now = Assignment.objects.filter(pk=assignment.pk), timezone.now()
    with transaction.atomic():
        if row.filter(state=State.LEASED).update(state=State.ANSWERED) or _answered_late(
            assignment
        ):
            Label.objects.create(
                project_id=task.project_id,
                task=task,
                worker_id=assignment.worker_id,
                choice=choice,
                price=task.project.price,
                seconds=(now - assignment.leased_at).total_seconds(),
            )
        else:
            label = Label.objects.filter(task=task, worker=assignment.worker_id)
            if not label.exclude(choice=choice).update(choice=choice, updated_at=now):
                return
        changes.tasks_changed(project_id=task.project_id, task_ids=[task.pk])


def _answered_late(assignment: Assignment) -> bool:
    """Take an expired lease's places again, if they are still free. False if already answered."""
    project, row = assignment.task.project, Assignment.objects.filter(pk=assignment.pk)
    ledger.lock(project_id=project.pk)
    if row.filter(state=State.SKIPPED).exists():
        raise ConflictError("This task was skipped, so it can't be answered.")
    if Label.objects.filter(task=assignment.task_id, worker=assignment.worker_id).exists():
        return False
    if row.filter(state=State.LEASED).update(state=State.ANSWERED):
        return True
    try:
        ledger.take(project=project, task_id=assignment.task_id, worker_id=assignment.worker_id)
    except ledger.FullError as full:
        raise ConflictError(
            f"The lease ran out and {_TOO_LATE[full.cap]}, so this answer was not stored."
        ) from None
    return bool(row.update(state=State.ANSWERED))


class Imported(NamedTuple):
    created: int
    changed: int


@transaction.atomic
def add(*, project: Project, labels: Labels) -> Imported:
    """Store labels bought elsewhere, all or none. They cost no budget, and no cap refuses them."""
    by_task: dict[str, list[int]] = {}
    for index, key in enumerate(labels.task):
        by_task.setdefault(key, []).append(index)
    first_use: dict[str, int] = {}
    for index, name in enumerate(labels.worker):
        first_use.setdefault(name, index)
    for name, index in first_use.items():
        with checking("worker", index):
            validate_line(name)
    ledger.lock(project_id=project.pk)
    worker_ids = workers.ids_of(project=project, names=first_use)
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    created = changed = 0
    touched: set[int] = set()
    for keys in batched(by_task):
        rows = {
            (task_id, worker_ids[labels.worker[index]]): index
            for task_id, index in _checked(project, labels, {key: by_task[key] for key in keys})
        }
        task_ids = {task_id for task_id, _ in rows}
        _end_leases(project, task_ids, rows)
        stored = Label.objects.filter(task__in=task_ids).values_list("task", "worker", "choice")
        for task_id, worker_id, choice in stored:
            if (found := rows.get((task_id, worker_id))) is not None:
                if labels.label[found] == choice:
                    del rows[task_id, worker_id]
                else:
                    created, changed = created - 1, changed + 1
        upsert(
            Label,
            ("project", "task", "worker", "choice", "seconds", "updated_at"),
            (
                (project.pk, *pair, labels.label[i], labels.seconds[i], now)
                for pair, i in rows.items()
            ),
            key=("task", "worker"),
            update=("choice", "updated_at"),
        )
        created += len(rows)
        touched.update(task_id for task_id, _ in rows)
    ledger.recount(task_ids=touched)
    changes.tasks_changed(project_id=project.pk, task_ids=touched)
    return Imported(created, changed)


def _checked(
    project: Project, labels: Labels, by_task: dict[str, list[int]]
) -> Iterator[tuple[int, int]]:
    """Each label's task id and index."""
    for key, indexes in by_task.items():
        with checking("task", indexes[0]):
            validate_storable(key)
    found = project.tasks.filter(key__in=by_task).values_list("key", "pk", "choices")
    tasks = {key: (pk, own or project.choices) for key, pk, own in found}
    for key, indexes in by_task.items():
        if key not in tasks:
            raise InvalidError("task", f"The project has no task {key[:100]!r}.", indexes[0])
        task_id, choices = tasks[key]
        for index in indexes:
            if labels.label[index] not in choices:
                raise InvalidError("label", not_a_choice(labels.label[index], choices), index)
            yield task_id, index


def _end_leases(project: Project, task_ids: set[int], pairs: dict[tuple[int, int], int]) -> None:
    """Nobody need be paid for a label that is being imported."""
    leased = Assignment.objects.filter(task__in=task_ids, state=State.LEASED)
    if ids := [
        pk
        for pk, task, worker in leased.values_list("pk", "task", "worker")
        if (task, worker) in pairs
    ]:
        ledger.release(project_id=project.pk, leases=leased.filter(pk__in=ids), state=State.EXPIRED)
