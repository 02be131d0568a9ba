"""Letting known people in: by personal links, by their logins, or as oneself."""

from collections.abc import Iterable
from typing import NamedTuple

from django.contrib import messages
from django.contrib.auth import get_user_model
from django.core.exceptions import ObjectDoesNotExist
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from ...db.lookups import is_storable
from ...models import Project
from ...services.errors import ConflictError, InvalidError
from ...services.people import recruiting, workers
from ...web import identity, join_urls
from . import frame

MOST_AT_ONCE = 500


class NewLink(NamedTuple):
    name: str
    url: str
    labels: int
    has_own_link: bool


def _names(request: HttpRequest) -> list[str]:
    lines = (line.strip() for line in request.POST.get("names", "").splitlines())
    if not 1 <= len(names := list(dict.fromkeys(filter(None, lines)))) <= MOST_AT_ONCE:
        raise InvalidError("names", f"Give from 1 to {MOST_AT_ONCE} names, one to a line.")
    return names


@transaction.atomic
def make_links(
    request: HttpRequest, project: Project, names: Iterable[str], *, replace: bool = True
) -> list[NewLink]:
    made = (recruiting.personal_link(project=project, name=name, replace=replace) for name in names)
    return [
        NewLink(
            own.name, join_urls.personal(request, secret), own.labels.count(), own.links.count() > 1
        )
        for own, secret in made
    ]


def links_page(
    request: HttpRequest, project: Project, made: list[NewLink], had: Iterable[str] = ()
) -> HttpResponse:
    context = {"made": made, "had": had, "workers_url": frame.list_url("worker", project)}
    return frame.project_page(request, project, "personal_links", "Invite", context)


@require_POST
def personal_links(request: HttpRequest, project: Project) -> HttpResponse:
    """Make links for those who have none. It signs nobody out, even if a list is pasted again."""
    try:
        found = {name: workers.find(project=project, name=name) for name in _names(request)}
        had = [
            name
            for name, own in found.items()
            if own and (own.revoked or own.links.filter(own=False).exists())
        ]
        # Two names may be one merged worker.
        names = dict.fromkeys(
            own.name if own else name for name, own in found.items() if name not in had
        )
        # A link that someone made for their other device goes on working. Where only requesters'
        # links let people in, it has been shut out already, and must not come back to life.
        replace = project.access == Project.Access.LINKS
        made = make_links(request, project, names, replace=replace)
        return links_page(request, project, made, had)
    except (ConflictError, InvalidError) as error:
        return _refused(request, project, error)


@require_POST
def add_users(request: HttpRequest, project: Project) -> HttpResponse:
    try:
        with transaction.atomic():
            for name in (names := _names(request)):
                _add_user(project, name)
    except (ConflictError, InvalidError) as error:
        return _refused(request, project, error)
    messages.success(request, f"{len(names)} can now label, from {join_urls.home(request)}")
    return redirect(frame.url("invite", project))


def _add_user(project: Project, name: str) -> None:
    try:
        user = get_user_model()._default_manager.get_by_natural_key(
            name if is_storable(name) else ""
        )
    except ObjectDoesNotExist:
        raise InvalidError("names", f"No user logs in as {name[:100]!r}.") from None
    # A worker of that name who has never been here is theirs, from an import or an archive.
    imported = project.workers.filter(name=name, last_seen=None, user=None)
    is_theirs = imported.exists() and not project.workers.filter(user=user).exists()
    recruiting.add_user(project=project, user=user, name=name if is_theirs else None)


def _refused(request: HttpRequest, project: Project, error: Exception) -> HttpResponse:
    context = {
        "refusal": getattr(error, "message", str(error)),
        "names": request.POST.get("names", ""),
    }
    return frame.project_page(request, project, "names", "Invite", context, 422)


@require_POST
def label(request: HttpRequest, project: Project) -> HttpResponse:
    worker = recruiting.worker_of(project=project, user=request.user)
    recruiting.extend(worker=worker, until=None)
    identity.enter(request, worker)
    identity.remember_desk(request, project.slug, frame.url("overview", project))
    return redirect("crowdqa:work", project.slug)
