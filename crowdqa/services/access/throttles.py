"""Limits on how often a thing may be tried. They hold across processes."""

import logging
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.crypto import salted_hmac

from ...conf import config
from ...models import Counter, Invitation, Token
from ..background import counters
from ..errors import ThrottledError

logger = logging.getLogger("crowdqa.throttles")

_MINUTE, _HOUR = timedelta(minutes=1), timedelta(hours=1)
# An address may fail this many users' worth of logins, since an office shares one.
_USERS_AN_ADDRESS = 5


def joining(*, address: str, invitation: Invitation) -> None:
    """Count one attempt to join. Call it outside any transaction that a refusal would undo."""
    _spend("attempts to join", f"{address} {invitation.pk}", config().JOINS_PER_HOUR, _HOUR)


def failed_token(*, address: str) -> None:
    _spend("invalid tokens", address, config().TOKEN_FAILURES_PER_MINUTE, _MINUTE)


@contextmanager
def login(*, address: str, username: str) -> Iterator[None]:
    """Throttle a block that checks a password, and that raises if the password is wrong.

    The attempt is counted first and taken back on success, so that parallel guesses can't all get
    in under the limit. Attempts are never counted by user name alone, or anybody could lock the
    name's owner out.
    """
    what, limit = "failed logins", config().LOGIN_FAILURES_PER_HOUR
    limits = {address: limit * _USERS_AN_ADDRESS, f"{address} {username}": limit}
    for who, most in limits.items():
        _spend(what, who, most, _HOUR)
    yield
    for who in limits:
        counters.take_back(name=_counter_name(what, who))


@dataclass
class _TokenUsage:
    """What this process knows of one token."""

    ends_at: datetime
    uncounted: int = 0
    refused: bool = False


_usages: dict[str, _TokenUsage] = {}
_usage_lock = threading.Lock()


def api_request(*, token: Token) -> None:
    """Count a request towards its token's limit, and raise ThrottledError beyond that.

    A write for each request would slow labelling, so the shared counter is updated in steps of 1%
    of the limit.
    """
    if not (limit := config().API_REQUESTS_PER_MINUTE):
        return
    what, now, step = "requests with this token", timezone.now(), max(limit // 100, 1)
    with _usage_lock:
        usage = _usages.get(token.digest)
        if usage is None or usage.ends_at <= now:
            usage = _usages[token.digest] = _TokenUsage(now + _MINUTE)
        if usage.refused:
            raise ThrottledError(what, _seconds_until(usage.ends_at))
        usage.uncounted = (usage.uncounted + 1) % step
        if usage.uncounted:
            return
    try:
        _spend(what, token.digest, limit, _MINUTE, amount=step)
    except ThrottledError as error:
        _usages[token.digest] = _TokenUsage(now + timedelta(seconds=error.wait), refused=True)
        raise


def _spend(what: str, who: str, limit: int, period: timedelta, amount: int = 1) -> None:
    if not limit:
        return
    name = _counter_name(what, who)
    running = Counter.objects.filter(name=name, ends_at__gt=timezone.now())
    # Read first, so that a flood which is already refused causes no writes.
    if not running.filter(count__gt=limit).exists():
        if counters.add(name=name, amount=amount, lasting=period) <= limit:
            return
        logger.warning("A client passed the limit of %s %s.", limit, what)
    ends_at = running.values_list("ends_at", flat=True).first()
    raise ThrottledError(what, _seconds_until(ends_at or timezone.now()))


def _counter_name(what: str, who: str) -> str:
    # The name is hashed, because addresses are personal and a mistyped user name is often a
    # password.
    return salted_hmac(what, who.encode(errors="replace"), algorithm="sha256").hexdigest()


def _seconds_until(moment: datetime) -> int:
    return max(math.ceil((moment - timezone.now()).total_seconds()), 1)
