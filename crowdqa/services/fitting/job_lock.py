"""The lock that lets only one job of each kind run at a time for each project."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import connection
from django.db.models import Q
from django.utils import timezone

from ...conf import config
from ...db import transactions
from ...models import ModelState, Project, Training, VectorSet

_HEARTBEAT_SECONDS = 0.5


class LostLockError(Exception):
    """The job stalled for too long, and another has taken over."""


class JobLock:
    def __init__(self, row: ModelState | Training | VectorSet) -> None:
        self.project_id = row.project_id
        self._row = type(row).objects.filter(pk=row.pk, fence=row.fence + 1)

    @classmethod
    def claim(
        cls, project_id: int, table: type[ModelState | Training | VectorSet] = ModelState
    ) -> "JobLock | None":
        """Take the lock, or return None if it is held, or if the project is resting or gone."""
        row = (
            table.objects.only("project", "fence", "locked_until")
            .filter(project=project_id)
            .first()
        )
        if row is None and Project.objects.filter(pk=project_id).exists():
            row = table.objects.get_or_create(project_id=project_id)[0]
        now = timezone.now()
        if row is None or (row.locked_until or now) > now:
            return None
        free = Q(locked_until=None) | Q(locked_until__lte=now)
        as_read = table.objects.filter(free, pk=row.pk, fence=row.fence)
        return cls(row) if as_read.update(fence=row.fence + 1, locked_until=_deadline()) else None

    def renew(self, **fields: object) -> None:
        """Extend the lock and store these fields of its row, or raise LostLockError."""
        if not self._row.update(locked_until=_deadline(), **fields):
            raise LostLockError

    def heartbeat(self, action: Callable[[], object] = lambda: None) -> Callable[[], None]:
        """Return a function for long work to call often.

        Every so often it renews the lock and calls `action`.
        """
        last = time.monotonic()

        def beat() -> None:
            nonlocal last
            if time.monotonic() - last > _HEARTBEAT_SECONDS:
                self.renew()
                action()
                last = time.monotonic()

        return beat

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Open a transaction that commits only while this job holds the lock."""
        with transactions.writing():
            if connection.vendor == "postgresql":
                # A job that freezes must not keep its rows locked from its successor.
                with connection.cursor() as cursor:
                    limit = round(1000 * config().JOB_LEASE_SECONDS)
                    cursor.execute(f"SET LOCAL idle_in_transaction_session_timeout = {limit}")
            self.renew()
            yield

    def release(self, rest: float = 0.0) -> None:
        """Release the lock, and keep any other job from starting for `rest` seconds."""
        self._row.update(locked_until=timezone.now() + timedelta(seconds=rest) if rest else None)


def _deadline() -> datetime:
    return timezone.now() + timedelta(seconds=config().JOB_LEASE_SECONDS)
