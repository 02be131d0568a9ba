from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Status
from pydantic import BaseModel

from ..db.lookups import OneOf, is_storable, matching
from ..models import Allocation, Project, Task, Worker
from ..services.errors import ConflictError, InvalidError
from ..services.people import workers
from ..services.reports import allocations as reports
from ..services.tasks import allocations
from ..services.tasks.task_filter import TaskFilter
from .access import project_of, row_of
from .schemas import Input

router = Router(tags=["workers"])
_MOST_PEOPLE, _MOST_TASKS = 500, 10_000
_WORKERS = "Their names. A worker who is new is created."
_NOTHING_ELSE = "Whether these people get no task that is assigned to nobody."


class NewAllocation(Input):
    """It takes one of `view`, `filter` and `tasks`. The first two cover later tasks too."""

    workers: list[str] = Field(min_length=1, max_length=_MOST_PEOPLE, description=_WORKERS)
    view: str | None = Field(None, description="The name of a saved view.")
    filter: str | None = Field(None, description="Such as `extra.language=de`.")
    tasks: list[str] | None = Field(
        None, min_length=1, max_length=_MOST_TASKS, description="Their ids."
    )
    nothing_else: bool = Field(False, description=_NOTHING_ELSE)


class AllocationChange(Input):
    workers: list[str] | None = Field(None, max_length=_MOST_PEOPLE, description=_WORKERS)
    nothing_else: bool | None = Field(None, description=_NOTHING_ELSE)
    remove_tasks: list[str] = Field(
        [], max_length=_MOST_TASKS, description="The ids of tasks to take out of a fixed set."
    )


class AllocationRecord(BaseModel):
    id: int
    workers: list[str]
    view: str | None
    filter: str | None = Field(description="Null if it covers a fixed set of tasks.")
    nothing_else: bool
    tasks: int
    open: int
    short_of_people: int = Field(description="Open tasks that too few people may have to finish.")
    problem: str | None
    created_at: datetime


@router.get("/projects/{slug}/allocations", response=list[AllocationRecord])
def list_allocations(request: HttpRequest, slug: str) -> list[AllocationRecord]:
    """List which tasks are assigned to whom, and how far each set has come."""
    return list(map(_record, reports.of(project_of(request, slug))))


@router.post("/projects/{slug}/allocations", response={201: AllocationRecord})
def allocate(request: HttpRequest, slug: str, body: NewAllocation) -> Status:
    """Assign tasks to named people. Only they get those tasks, and before any others."""
    project = project_of(request, slug)
    with transaction.atomic():
        made = allocations.assign(
            project=project,
            what=_chosen(project, body),
            people=_people(project, body.workers),
            nothing_else=body.nothing_else,
        )
    return Status(201, _record_of(project, made))


@router.patch("/projects/{slug}/allocations/{id}", response=AllocationRecord)
def change_allocation(
    request: HttpRequest, slug: str, id: int, body: AllocationChange
) -> AllocationRecord:
    """Give the tasks to other people, or take some out. `workers` replaces the list."""
    project = project_of(request, slug)
    allocation = row_of(project.allocations.all(), id, "allocation")
    with transaction.atomic():
        people = None if body.workers is None else _people(project, body.workers)
        allocations.change(allocation=allocation, people=people, nothing_else=body.nothing_else)
        if body.remove_tasks:
            tasks = _named_tasks(project, body.remove_tasks, "remove_tasks")
            allocations.unassign(project=project, what=tasks, allocation=allocation)
    return _record_of(project, allocation)


@router.delete("/projects/{slug}/allocations/{id}", response={204: None})
def remove_allocation(request: HttpRequest, slug: str, id: int) -> Status:
    """Let the tasks go to anyone again, unless another allocation covers them."""
    rows = project_of(request, slug).allocations.all()
    allocations.remove(allocation=row_of(rows, id, "allocation"))
    return Status(204, None)


def _chosen(project: Project, body: NewAllocation) -> Any:
    if sum(one is not None for one in (body.view, body.filter, body.tasks)) != 1:
        raise InvalidError("filter", "Give exactly one of `view`, `filter` and `tasks`.")
    if body.filter is not None:
        return TaskFilter.parse(project, body.filter)
    if body.view is not None:
        if not (view := matching(project.views.all(), name=body.view).first()):
            raise InvalidError("view", f"The project has no view {body.view[:100]!r}.")
        return view
    return _named_tasks(project, body.tasks or [], "tasks")


def _named_tasks(project: Project, keys: list[str], field: str) -> QuerySet[Task]:
    tasks = project.tasks.filter(OneOf(F("key"), list(filter(is_storable, keys))))
    if missing := set(keys) - set(tasks.values_list("key", flat=True)):
        raise InvalidError(field, f"The project has no task {min(missing)[:100]!r}.")
    return tasks


def _people(project: Project, names: list[str]) -> list[Worker]:
    return [workers.named(project=project, name=name) for name in names]


def _record_of(project: Project, allocation: Allocation) -> AllocationRecord:
    found = (one for one in reports.of(project) if one.allocation.pk == allocation.pk)
    if not (standing := next(found, None)):
        raise ConflictError("This assignment has been removed.")
    return _record(standing)


def _record(standing: reports.Standing) -> AllocationRecord:
    one = standing.allocation
    return AllocationRecord(
        id=one.pk,
        workers=[worker.name for worker in standing.people],
        view=one.view or None,
        filter=one.filter if one.by_filter else None,
        nothing_else=one.nothing_else,
        tasks=standing.tasks,
        open=standing.open,
        short_of_people=standing.short,
        problem=standing.problem or None,
        created_at=one.created_at,
    )
