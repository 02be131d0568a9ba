"""One job at a time for each project."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from ...conf import config
from ...models import ModelState


class LostLeaseError(Exception):
    """The job stalled for too long, and another has taken over."""


class Lease:
    def __init__(self, project_id: int, fence: int) -> None:
        self.project_id = project_id
        self._fence = fence

    @classmethod
    def claim(cls, project_id: int) -> "Lease | None":
        fence = ModelState.objects.get_or_create(project_id=project_id)[0].fence
        free = Q(leased_until=None) | Q(leased_until__lte=timezone.now())
        row = ModelState.objects.filter(free, pk=project_id, fence=fence)
        return (
            cls(project_id, fence + 1)
            if row.update(fence=fence + 1, leased_until=_deadline())
            else None
        )

    def renew(self, **state: object) -> None:
        """Keep the lease, and store these fields of the model's state."""
        if not self._row().update(leased_until=_deadline(), **state):
            raise LostLeaseError

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that commits only while this job holds the lease."""
        with transaction.atomic():
            if connection.vendor == "postgresql":
                # A job that freezes must not keep its rows locked from its successor.
                with connection.cursor() as cursor:
                    limit = round(1000 * config().JOB_LEASE_SECONDS)
                    cursor.execute(f"SET LOCAL idle_in_transaction_session_timeout = {limit}")
            self.renew()
            yield

    def release(self, rest: float = 0.0) -> None:
        """No job can start for `rest` seconds."""
        self._row().update(leased_until=timezone.now() + timedelta(seconds=rest) if rest else None)

    def _row(self) -> QuerySet[ModelState]:
        return ModelState.objects.filter(pk=self.project_id, fence=self._fence)


def _deadline() -> datetime:
    return timezone.now() + timedelta(seconds=config().JOB_LEASE_SECONDS)
