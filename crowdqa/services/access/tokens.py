"""Issuing, finding and revoking API tokens."""

import hashlib
import secrets
from typing import Any, cast

from django.db.models import Q, QuerySet
from django.utils import timezone

from ...db import queries
from ...models import Project, Token
from ..errors import InvalidError
from . import rights


def issue(
    *, user: Any, note: str = "", project: Project | None = None, read_only: bool = False
) -> tuple[Token, str]:
    """Make a token, and return it with its secret, which is not stored."""
    if project and not rights.has_role(user, rights.Role.REQUESTER, project.pk):
        raise InvalidError("project", f"{user} is not a requester of {project.slug!r}.")
    secret = f"cq_{secrets.token_urlsafe(32)}"
    scope = {"user": user, "project": project, "read_only": read_only}
    token = Token.objects.create(note=note, digest=digest_of(secret), prefix=secret[:9], **scope)
    return token, secret


def revoke(*, tokens: QuerySet[Token]) -> int:
    """Revoke tokens permanently, and return how many. Their rows stay as a record."""
    return tokens.filter(revoked_at=None).update(revoked_at=timezone.now())


def named(*, user: Any, name: str) -> QuerySet[Token]:
    """Return the user's tokens that have `name` as their secret or their prefix."""
    found = Token.objects.filter(Q(digest=digest_of(name)) | Q(prefix=name), user=user)
    if not found.exists():
        raise InvalidError("token", f"{user} has no such token. Give all of it, or its prefix.")
    return found


def valid(*, secret: str) -> Token | None:
    for token, user in queries.objects("token", digest=digest_of(secret)):
        if user.is_active:
            token.user = user
            return cast(Token, token)
    return None


def digest_of(secret: str) -> str:
    # The secret is random and long, so a fast hash is enough.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
