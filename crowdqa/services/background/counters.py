"""Counts that every process adds to, for throttles and metrics."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from ...db import queries
from ...models import Counter


def add(*, name: str, amount: int = 1, lasting: timedelta | None = None) -> int:
    """Add to a counter, and return its new value.

    The count starts again once `lasting` has passed since it began.
    """
    now = timezone.now()
    ends_at = now + lasting if lasting else None
    return int(queries.rows("count", name=name, amount=amount, ends_at=ends_at, now=now)[0][0])


def first_in(period: timedelta, name: str) -> bool:
    """Return True to just one caller in each period, among all processes."""
    running = Counter.objects.filter(name=name, ends_at__gt=timezone.now())
    return not running.exists() and add(name=name, lasting=period) == 1


def take_back(*, name: str) -> None:
    Counter.objects.filter(name=name, count__gt=0).update(count=F("count") - 1)


def forget_ended() -> None:
    ended = Counter.objects.filter(ends_at__lte=timezone.now())
    # On SQLite, even deleting nothing would wait for the write lock.
    if ended.exists():
        ended.delete()
