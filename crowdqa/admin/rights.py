"""Who may do what in the admin. That comes from a project's sharing, not from permissions."""

from collections.abc import Callable

from django.http import HttpRequest

from ..models import Project
from ..models.project import ProjectQuerySet


def is_requester(request: HttpRequest) -> bool:
    user = request.user
    return _once(
        request,
        "requester",
        lambda: user.has_perm("crowdqa.add_project") or Project.objects.managed_by(user).exists(),
    )


def is_reviewer(request: HttpRequest) -> bool:
    return is_requester(request) or _once(
        request, "reviewer", Project.objects.reviewed_by(request.user).exists
    )


def manages(request: HttpRequest, project_id: int) -> bool:
    return _once(
        request, project_id, Project.objects.managed_by(request.user).filter(pk=project_id).exists
    )


def within_reach(request: HttpRequest) -> ProjectQuerySet:
    """For the stock pages that reviewers may read. Whatever they post there finds no rows."""
    if request.method in ("GET", "HEAD"):
        return Project.objects.reviewed_by(request.user)
    return Project.objects.managed_by(request.user)


def _once(request: HttpRequest, question: object, answer: Callable[[], bool]) -> bool:
    known: dict[object, bool] = vars(request).setdefault("crowdqa_rights", {})
    if question not in known:
        known[question] = answer()
    return known[question]
