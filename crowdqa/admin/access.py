"""The rights of the admin's user. The admin asks many times in a request, so answers are kept."""

from django.db.models import QuerySet
from django.http import HttpRequest

from ..models import Project
from ..services.access import rights
from ..services.access.rights import Role


def has_role(request: HttpRequest, role: Role, project_id: int | None = None) -> bool:
    """Return whether the user has this role in the project.

    Without a project, it is enough to have the role in any, or to be able to create one.
    """
    known, user = vars(request).setdefault("crowdqa_roles", {}), request.user
    if (role, project_id) not in known:
        known[role, project_id] = (
            rights.has_role(user, role, project_id)
            if project_id
            else rights.may_create_projects(user) or rights.projects(user, role).exists()
        )
    return bool(known[role, project_id])


def managed(request: HttpRequest) -> QuerySet[Project]:
    return rights.projects(request.user, Role.REQUESTER)


def within_reach(request: HttpRequest) -> QuerySet[Project]:
    """Return the projects that a stock admin page may use. Reviewers may read, but not post."""
    reading = request.method in ("GET", "HEAD")
    return rights.projects(request.user, Role.REVIEWER if reading else Role.REQUESTER)
