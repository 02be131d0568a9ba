"""The one statement of who may do what.

Rights come from a project's sharing, and not from Django's permissions.
"""

from collections.abc import Collection
from enum import Enum
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet

from ...db import queries
from ...models import Project, Token, Worker
from ...models.consensus import with_queue


class Role(Enum):
    """Each value names the lists of a project's users who have the role."""

    # A reviewer may see the overview, tasks and scores, and may review and audit.
    REVIEWER = ("requesters", "reviewers")
    # A requester may do anything to the project, in the admin and through the API.
    REQUESTER = ("requesters",)


def projects(user: Any, role: Role) -> QuerySet[Project]:
    if not _is_staff(user):
        return Project.objects.none()
    return Project.objects.filter(Q() if user.is_superuser else _shared_with(user.pk, role))


def has_role(user: Any, role: Role, project_id: int) -> bool:
    """Return whether the user has the role in one project, quickly enough for every label."""
    if not _is_staff(user) or user.is_superuser:
        return _is_staff(user)
    return any(
        Project.objects.filter(pk=project_id, **{name: user.pk}).exists() for name in role.value
    )


def may_create_projects(user: Any) -> bool:
    return _is_staff(user) and bool(user.has_perm("crowdqa.add_project"))


def token_projects(token: Token) -> QuerySet[Project]:
    own = projects(token.user, Role.REQUESTER)
    return own.filter(pk=token.project_id) if token.project_id else own


def token_opens(token: Token, project_id: int, is_requester: bool | None = None) -> bool:
    """Return whether a token may act on a project.

    A caller who has read whether the token's user is among the project's requesters can say so.
    """
    user = token.user
    if token.project_id not in (None, project_id):
        return False
    if is_requester is None:
        return has_role(user, Role.REQUESTER, project_id)
    return _is_staff(user) and bool(user.is_superuser or is_requester)


def user_key(user_id: Any) -> Any:
    """Return a user's id as a named statement takes it. A host's keys may be of any type."""
    return Worker._meta.get_field("user").get_db_prep_value(user_id, connection)


def workers(user: Any, joined: Collection[int], digests: Collection[str]) -> list[Worker]:
    """Return the workers whose pages a browser may open, oldest first.

    `user` is whoever is signed in, `joined` has the ids of the workers that the browser joined as
    by invitation, and `digests` has the hashes of the personal links that it has opened.
    """
    user_id = user.pk if user.is_authenticated and user.is_active else None
    found = []
    for *own, project, ledger, state in queries.objects(
        "workers_of_browser", joined=list(joined), digests=list(digests), user=user_key(user_id)
    ):
        found.append(worker := with_queue(*own))
        worker.project, project.ledger, project.model_state = project, ledger, state
    return [
        worker
        for worker in found
        if _is_admitted(
            worker, user if user_id is not None and worker.user_id == user_id else None, digests
        )
    ]


def _is_admitted(worker: Worker, user: Any, digests: Collection[str]) -> bool:
    """Return whether the project's rule of access lets this worker in.

    `user` is None unless the worker's own account is signed in.
    """
    access = worker.project.access
    if access != Project.Access.LINKS:
        return access == Project.Access.ANYONE or user is not None
    # A link that the worker made counts only if a requester has given them one too.
    links = dict(worker.links.values_list("digest", "own"))
    invited = not all(links.values())
    if invited and (user is not None or links.keys() & set(digests)):
        return True
    return user is not None and has_role(user, Role.REVIEWER, worker.project_id)


def _is_staff(user: Any) -> bool:
    return bool(user.is_active and user.is_staff)


def _shared_with(user_id: Any, role: Role) -> Q:
    lists = (Project.objects.filter(**{name: user_id}).values("pk") for name in role.value)
    return Q(*(Q(pk__in=listed) for listed in lists), _connector=Q.OR)
