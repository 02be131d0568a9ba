"""Keeping track of who may have each task, in a form that routing can use without a query.

The allocations are the record. The tasks that the same allocations cover share an *audience*, whose
id is in their `Consensus.audience`. That is 0 for a task that no allocation covers. Each worker's
row lists the audiences that they are in, and a request has read that row anyway.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import F, QuerySet

from ...db import statistics
from ...db.bulk import WIDE_BATCH, batched
from ...db.lookups import OneOf
from ...models import Allocation, Assignee, Consensus, Project, Worker
from ..errors import InvalidError
from ..ledger import caps
from .task_filter import TaskFilter

_Key = tuple[int, ...]  # The ids of the allocations that cover a task, in order.


def filter_of(allocation: Allocation) -> TaskFilter | None:
    """Return an allocation's filter, or None if it names something that is gone."""
    try:
        return TaskFilter.parse(allocation.project, allocation.filter)
    except InvalidError:
        return None


def follow_tasks(*, project: Project, task_ids: Collection[int]) -> bool:
    """Give new or edited tasks their audiences, and return whether any audience is new.

    If one is, `follow_people` must be called in the same transaction.
    """
    standing = _by_filter(project) if task_ids else []
    return bool(standing) and _sort_out(project, standing, task_ids)


def follow_results(*, project: Project, task_ids: Collection[int] | None = None) -> None:
    """Move the tasks that new results have taken into an assigned filter, or out of one.

    Without `task_ids`, every task is looked at.
    """
    moving = [
        allocation
        for allocation in _by_filter(project)
        if (tasks := filter_of(allocation)) and not tasks.is_of_content
    ]
    if moving and _sort_out(project, moving, task_ids, keep_closed=True):
        follow_people(project=project)


def follow_allocations(*, project: Project, changed: Iterable[Allocation] = ()) -> None:
    """Catch up with these allocations, and with any that were deleted. Hold the job first."""
    project.ledger.refresh_from_db(fields=["extra_columns"])
    _sort_out(project, list(changed), None)
    statistics.refresh(Consensus)
    in_use = project.consensuses.filter(audience__gt=0).values("audience")
    project.audiences.exclude(pk__in=in_use).delete()
    follow_people(project=project)


def follow_people(*, project: Project) -> None:
    """List each worker's audiences on their row. This locks the ledger."""
    caps.lock(project_id=project.pk)
    by_allocation = defaultdict(list)
    for pk, allocations in project.audiences.values_list("pk", "allocations"):
        for allocation in allocations:
            by_allocation[allocation].append(pk)
    own: dict[int, set[int]] = defaultdict(set)
    confined = set()
    named = Assignee.objects.filter(allocation__project=project)
    for worker, allocation, nothing_else in named.values_list(
        "worker", "allocation", "allocation__nothing_else"
    ):
        own[worker].update(by_allocation[allocation])
        confined |= {worker} if nothing_else else set()
    stored = dict(project.workers.filter(audiences__isnull=False).values_list("pk", "audiences"))
    for worker in sorted(own.keys() | stored.keys()):
        wanted = sorted(own[worker] | (set() if worker in confined else {0}))
        if wanted != stored.get(worker, [0]):
            row = Worker.objects.filter(pk=worker)
            row.update(audiences=None if wanted == [0] else wanted)


def people_of(project: Project, audiences: Collection[int]) -> dict[int, list[str]]:
    """Return the names of those who may have each of these audiences' tasks."""
    if not any(audiences):
        return {}
    named = Assignee.objects.filter(allocation__project=project).order_by("worker__name")
    rows = list(named.values_list("allocation", "worker__name"))
    keys = project.audiences.filter(OneOf(F("pk"), list(audiences))).values_list(
        "pk", "allocations"
    )
    return {
        pk: list(dict.fromkeys(name for allocation, name in rows if allocation in key))
        for pk, key in keys
    }


def _by_filter(project: Project) -> list[Allocation]:
    if found := list(project.allocations.filter(by_filter=True)):
        # A filter may name a column that the project had not got when it was read.
        project.ledger.refresh_from_db(fields=["extra_columns"])
    return found


def _sort_out(
    project: Project,
    again: list[Allocation],
    task_ids: Collection[int] | None,
    *,
    keep_closed: bool = False,
) -> bool:
    """Work out afresh which tasks these allocations cover, and return whether an audience is new.

    The other allocations keep their tasks. Without `task_ids`, every task is looked at.
    With `keep_closed`, no closed task leaves an allocation. It then counts as its people's work,
    and one that closed because they had all seen it is not opened again for others.
    """
    keys = {pk: tuple(key) for pk, key in project.audiences.values_list("pk", "allocations")}
    audiences: dict[_Key, int] = {key: pk for pk, key in keys.items()} | {(): 0}
    known = len(audiences)
    # An allocation whose filter can't be read any more keeps the tasks that it has.
    covering = {one.pk: rows for one in again if (rows := _covered(one)) is not None}
    present = set(project.allocations.values_list("pk", flat=True))
    kept = present - covering.keys()
    for batch in [None] if task_ids is None else batched(task_ids, WIDE_BATCH):
        among = [] if batch is None else [OneOf(F("pk"), batch)]
        assigned = project.consensuses.filter(*among, audience__gt=0)
        before: dict[int, int] = {}
        now: dict[int, _Key] = {}
        for task, audience, closed in assigned.values_list("pk", "audience", "closed"):
            staying = present if closed and keep_closed else kept
            before[task] = audience
            now[task] = tuple(pk for pk in keys.get(audience, ()) if pk in staying)
        for pk, rows in covering.items():
            for task in rows.filter(*among).values_list("pk", flat=True):
                now[task] = tuple(sorted({*now.get(task, ()), pk}))
        moved = defaultdict(list)
        for task, key in now.items():
            if key not in audiences:
                audiences[key] = project.audiences.create(allocations=key).pk
            if audiences[key] != before.get(task, 0):
                moved[audiences[key]].append(task)
        for audience, tasks in moved.items():
            for some in batched(tasks, WIDE_BATCH):
                Consensus.objects.filter(OneOf(F("pk"), some)).update(audience=audience)
    return len(audiences) > known


def _covered(allocation: Allocation) -> QuerySet | None:
    tasks = allocation.project.tasks
    if not allocation.by_filter:
        return tasks.filter(allocated__allocation=allocation)
    return None if (found := filter_of(allocation)) is None else tasks.filter(found.condition())
