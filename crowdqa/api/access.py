from typing import Any

from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from ..models import Project
from ..models.project import ProjectQuerySet
from ..services import tokens


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Any:
        return tokens.user_of(secret=token)


def requester(request: HttpRequest) -> Any:
    return vars(request)["auth"]


def visible(request: HttpRequest) -> ProjectQuerySet:
    return Project.objects.visible_to(requester(request))


def project_of(request: HttpRequest, slug: str) -> Project:
    """Somebody else's project looks like no project."""
    try:
        return (
            visible(request).select_related("ledger", "model").get(slug=slug.replace("\x00", "?"))
        )
    except Project.DoesNotExist:
        raise HttpError(404, f"slug: you have no project {slug[:100]!r}.") from None
