"""What a request's token may see. Every route finds its project through here."""

from collections.abc import Iterator
from typing import Any, TypeVar, cast

from django.db.models import Model, QuerySet
from django.http import HttpRequest
from ninja.errors import HttpError

from ..db import queries
from ..db.lookups import is_storable, matching
from ..models import Assignment, Project, Task, Token, Worker
from ..models.consensus import with_queue
from ..services.access import rights
from ..services.people import workers
from .schemas import MAX_ID

_Row = TypeVar("_Row", bound=Model)


def token_of(request: HttpRequest) -> Token:
    token: Token = vars(request)["auth"]
    return token


def requester(request: HttpRequest) -> Any:
    return token_of(request).user


def project_of(request: HttpRequest, slug: str) -> Project:
    """Return the project with this slug. If the token can't open it, the status is 404."""
    for project, *own in queries.objects("project", slug=slug) if is_storable(slug) else ():
        if rights.token_opens(token_of(request), project.pk):
            project.ledger, project.model_state = own
            return cast(Project, project)
    raise HttpError(404, f"slug: you have no project {slug[:100]!r}.")


def worker_of(request: HttpRequest, slug: str, name: str) -> Worker:
    """Return the named worker, who is created on first use.

    After that, one query finds both the worker and their project.
    """
    named = {"slug": slug, "name": name}
    found = queries.objects("project_and_worker", **named) if is_storable(slug + name) else ()
    for project, ledger, state, *own in found:
        if rights.token_opens(token_of(request), project.pk):
            worker = with_queue(*own)
            project.ledger, project.model_state, worker.project = ledger, state, project
            return worker
    return workers.named(project=project_of(request, slug), name=name)


def task_of(project: Project, key: str, field: str = "id") -> Task:
    if not (task := matching(project.tasks.all(), key=key).first()):
        raise HttpError(404, f"{field}: the project has no task {key[:100]!r}.")
    return task


def row_of(rows: QuerySet[_Row], pk: int, what: str) -> _Row:
    if not (row := rows.filter(pk=pk).first()):
        raise HttpError(404, f"id: the project has no {what} {pk}.")
    return row


def assignment_of(request: HttpRequest, pk: int) -> Assignment:
    for assignment, task, project, worker in queries.objects("assignment", id=min(abs(pk), MAX_ID)):
        assignment.worker, worker.project = worker, project
        assignment.task, task.project = task, project
        opened = (rights.token_opens(token_of(request), own) for own in _projects_of(assignment))
        if assignment.pk == pk and any(opened):
            return cast(Assignment, assignment)
    raise HttpError(404, f"id: you have no assignment {pk}.")


def _projects_of(assignment: Assignment) -> Iterator[int]:
    """Yield the id of the assignment's project, and of any that it is a qualification test for."""
    yield assignment.task.project_id
    if assignment.task.project.traits.scores_people:
        applicant = Worker.objects.filter(attempts=assignment.worker_id)
        yield from applicant.values_list("project", flat=True)
