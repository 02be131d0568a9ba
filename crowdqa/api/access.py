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


def _found(request: HttpRequest, query: str, **values: object) -> list[list[Any]]:
    """Run a named statement that also says whether the token's user is a requester."""
    return queries.objects(query, user=rights.user_key(token_of(request).user_id), **values)


def project_of(request: HttpRequest, slug: str) -> Project:
    """Return the project with this slug. If the token can't open it, the status is 404."""
    for project, *own, shared in _found(request, "project", slug=slug) if is_storable(slug) else ():
        if rights.token_opens(token_of(request), project.pk, shared):
            project.ledger, project.model_state = own
            return cast(Project, project)
    raise HttpError(404, f"slug: you have no project {slug[:100]!r}.")


def worker_of(request: HttpRequest, slug: str, name: str) -> Worker:
    """Return the named worker, who is created on first use.

    After that, one query finds both the worker and their project.
    """
    named = {"slug": slug, "name": name}
    found = _found(request, "project_and_worker", **named) if is_storable(slug + name) else ()
    for project, ledger, state, *own, shared in found:
        if rights.token_opens(token_of(request), project.pk, shared):
            worker = with_queue(*own)
            project.ledger, project.model_state, worker.project = ledger, state, project
            return worker
    return workers.named(project=project_of(request, slug), name=name)


def known_worker(project: Project, name: str, field: str) -> Worker:
    if not (worker := workers.find(project=project, name=name)):
        raise HttpError(404, f"{field}: the project has no worker {name[:100]!r}.")
    return worker


def task_of(project: Project, key: str, field: str = "id") -> Task:
    if not (task := matching(project.tasks.all(), key=key).first()):
        raise HttpError(404, f"{field}: the project has no task {key[:100]!r}.")
    return task


def row_of(rows: QuerySet[_Row], pk: int, what: str) -> _Row:
    if not (row := rows.filter(pk=pk).first()):
        raise HttpError(404, f"id: the project has no {what} {pk}.")
    return row


def assignment_of(request: HttpRequest, pk: int) -> Assignment:
    token, found = token_of(request), _found(request, "assignment", id=min(abs(pk), MAX_ID))
    for assignment, task, project, worker, shared in found:
        assignment.worker, worker.project = worker, project
        assignment.task, task.project = task, project
        if assignment.pk == pk and (
            rights.token_opens(token, project.pk, shared)
            or any(rights.token_opens(token, other) for other in _qualifies_for(assignment))
        ):
            return cast(Assignment, assignment)
    raise HttpError(404, f"id: you have no assignment {pk}.")


def _qualifies_for(assignment: Assignment) -> Iterator[int]:
    """Yield the id of any project for which the assignment is part of a qualification test."""
    if assignment.task.project.traits.scores_people:
        applicant = Worker.objects.filter(attempts=assignment.worker_id)
        yield from applicant.values_list("project", flat=True)
