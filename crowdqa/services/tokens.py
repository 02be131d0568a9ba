import hashlib
import secrets
from typing import Any

from ..models import Token


def issue(*, user: Any, note: str = "") -> tuple[Token, str]:
    """A new token and its secret, which can't be had again."""
    secret = f"cq_{secrets.token_urlsafe(32)}"
    return Token.objects.create(
        user=user, note=note, digest=_digest(secret), prefix=secret[:9]
    ), secret


def user_of(*, secret: str) -> Any:
    try:
        user = Token.objects.select_related("user").get(digest=_digest(secret)).user
    except Token.DoesNotExist:
        return None
    return user if user.is_active else None


def _digest(secret: str) -> str:
    # The secret is random and long, so a fast hash is enough.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
