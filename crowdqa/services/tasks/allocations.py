"""Assigning tasks to named people.

A task that is assigned goes only to the people of the allocations that cover it, who get it before
their other work. A task that is assigned to nobody goes to anyone who is not kept to their own.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, Q, QuerySet

from ...db import statistics
from ...db.bulk import insert, unprepared
from ...models import (
    AllocatedTask,
    Allocation,
    Assignee,
    Assignment,
    Project,
    Queue,
    Task,
    View,
    Worker,
)
from ..errors import ConflictError, InvalidError
from ..forms import choices
from ..ledger import caps, changes, ending
from . import audiences
from .filters.assigned import covered_by
from .task_filter import TaskFilter

MOST_ALLOCATIONS = 200
# What these filters take changes with no edit of a task and no new result, so nothing would notice.
# A selection is a fixed set anyway.
_UNFOLLOWED = ("assigned", "assignment", "duplicates", "review", "selection", "similar")


class Unassigned(NamedTuple):
    tasks: int  # The number of tasks that were taken out of fixed sets.
    by_filter: int  # The number that a filter keeps assigned.


@transaction.atomic
def assign(
    *,
    project: Project,
    what: TaskFilter | View | QuerySet[Task],
    people: Collection[Worker],
    nothing_else: bool = False,
) -> Allocation:
    """Assign a fixed set of tasks, or whatever a filter or a view takes now and later.

    Assigning the same filter again adds the people to its allocation. Tasks that are assigned to
    the same people again join those that they have.
    """
    if not project.traits.closes_tasks:
        raise ConflictError("A test chooses each person's questions, so they can't be assigned.")
    _lock(project)
    ids = _ids_of(project, people)
    if isinstance(what, QuerySet):
        allocation = _listed_for(project, ids, nothing_else)
        new = what.filter(project=project).exclude(allocated__allocation=allocation)
        rows = [(allocation.pk, pk) for pk in new.values_list("pk", flat=True)]
        insert(AllocatedTask, ("allocation", "task"), rows)
        statistics.refresh(AllocatedTask)
    else:
        view = what.name if isinstance(what, View) else ""
        text = _standing(TaskFilter.parse(project, what.filter) if isinstance(what, View) else what)
        same = project.allocations.filter(by_filter=True, filter=text, view=view)
        allocation = same.first() or _create(project, by_filter=True, filter=text, view=view)
    had = allocation.assignees.values_list("worker", flat=True)
    _set_people(allocation, {*had, *ids}, nothing_else or allocation.nothing_else)
    _apply(project, [allocation])
    return allocation


@transaction.atomic
def change(
    *,
    allocation: Allocation,
    people: Collection[Worker] | None = None,
    nothing_else: bool | None = None,
) -> None:
    """Give an allocation other people, or change whether they get other tasks too."""
    project = allocation.project
    _lock(project)
    if not (stored := project.allocations.filter(pk=allocation.pk).first()):
        raise ConflictError("This assignment has been removed.")
    had = set(stored.assignees.values_list("worker", flat=True))
    _set_people(
        allocation,
        had if people is None else _ids_of(project, people),
        stored.nothing_else if nothing_else is None else nothing_else,
    )
    _apply(project)


@transaction.atomic
def remove(*, allocation: Allocation) -> None:
    """Let the tasks go to anyone again, unless another allocation covers them."""
    _lock(allocation.project)
    Allocation.objects.filter(pk=allocation.pk).delete()
    _apply(allocation.project)


@transaction.atomic
def unassign(
    *, project: Project, what: QuerySet[Task], allocation: Allocation | None = None
) -> Unassigned:
    """Take tasks out of one allocation of a fixed set, or out of all such allocations."""
    if allocation and allocation.by_filter:
        raise ConflictError("This assignment covers whatever its filter takes, so no task can go.")
    _lock(project)
    standing = project.allocations.filter(by_filter=True).values_list("pk", flat=True)
    by_filter = what.filter(covered_by(project, standing, "consensus__")).count()
    rows = AllocatedTask.objects.filter(allocation__project=project, task__in=what.values("pk"))
    rows = rows.filter(allocation=allocation) if allocation else rows
    count = rows.values("task").distinct().count()
    changed = list(project.allocations.filter(pk__in=rows.values("allocation")))
    rows.delete()
    _apply(project, changed)
    return Unassigned(count, by_filter)


def can_follow(found: TaskFilter) -> bool:
    """Return whether an allocation can cover whatever a filter takes later."""
    return not any(term.subject.name in _UNFOLLOWED for term in found.terms)


def follow_view(*, view: View) -> None:
    """Have the allocations of a saved view cover what it takes now that it was saved again."""
    project = view.project
    if stale := list(project.allocations.filter(view=view.name).exclude(filter=view.filter)):
        _lock(project)
        for allocation in stale:
            allocation.filter = _standing(TaskFilter.parse(project, view.filter))
            allocation.save(update_fields=["filter"])
        _apply(project, stale)


def _standing(found: TaskFilter) -> str:
    for term in found.terms:
        if term.subject.name in _UNFOLLOWED:
            raise InvalidError(
                "filter",
                f"An assignment can't follow the condition “{term.describe()[:200]}” as it "
                "changes. Select the tasks that match it now, and assign those.",
            )
    return str(found)


def _lock(project: Project) -> None:
    """Hold up imports, edits and the job, whose changes to tasks this one would miss.

    The ledger is locked only once the tasks have been sorted out, so that work goes on meanwhile.
    """
    choices.hold_for_import(project=project)
    choices.lock_and_refresh(project=project)
    changes.hold_job(project_id=project.pk)


def _ids_of(project: Project, people: Collection[Worker]) -> set[int]:
    if not (ids := {worker.pk for worker in people}):
        raise InvalidError("workers", "Name at least one person.")
    if project.workers.filter(pk__in=ids, erased=False).count() < len(ids):
        raise ConflictError("One of these people has been erased, or merged into another.")
    return ids


def _listed_for(project: Project, ids: set[int], nothing_else: bool) -> Allocation:
    listed = project.allocations.filter(by_filter=False, nothing_else=nothing_else)
    for allocation in listed.prefetch_related("assignees"):
        if {one.worker_id for one in allocation.assignees.all()} == ids:
            return allocation
    return _create(project, by_filter=False)


def _create(project: Project, **fields: object) -> Allocation:
    if project.allocations.count() >= MOST_ALLOCATIONS:
        raise ConflictError(f"A project can have {MOST_ALLOCATIONS} assignments. Remove one first.")
    return project.allocations.create(**fields)


def _set_people(allocation: Allocation, ids: set[int], nothing_else: bool) -> None:
    allocation.nothing_else = nothing_else
    allocation.save(update_fields=["nothing_else"])
    allocation.assignees.all().delete()
    Assignee.objects.bulk_create(Assignee(allocation=allocation, worker_id=pk) for pk in ids)


def _apply(project: Project, changed: Iterable[Allocation] = ()) -> None:
    """Have routing follow the allocations at once, and take back the leases that they bar."""
    with unprepared():
        audiences.follow_allocations(project=project, changed=changed)
    held = Assignment.objects.filter(worker__project=project, state=Assignment.State.LEASED)
    rows = held.values_list("pk", F("task__consensus__audience"), "worker__audiences")
    barred = [pk for pk, audience, own in rows if audience not in ([0] if own is None else own)]
    leases = Assignment.objects.filter(pk__in=barred)
    caps.release(project_id=project.pk, leases=leases, state=Assignment.State.EXPIRED)
    # These were chosen under the old rules.
    project.workers.filter(~Q(upcoming=None)).update(upcoming=None)
    Queue.objects.filter(worker__project=project).delete()
    ending.wait_again(project=project)
    changes.everything_changed(project_id=project.pk)  # Other tasks may now be stuck.
