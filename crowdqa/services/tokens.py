import hashlib
import secrets
from typing import Any

from django.db.models import QuerySet

from ..models import Token
from .quick_sql import compiled


def issue(*, user: Any, note: str = "") -> tuple[Token, str]:
    """A new token and its secret, which can't be had again."""
    secret = f"cq_{secrets.token_urlsafe(32)}"
    return Token.objects.create(
        user=user, note=note, digest=_digest(secret), prefix=secret[:9]
    ), secret


def user_of(*, secret: str) -> Any:
    return next((token.user for token in _find(_digest(secret)) if token.user.is_active), None)


@compiled
def _find(digest: str) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(digest=digest)


def _digest(secret: str) -> str:
    # The secret is random and long, so a fast hash is enough.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
