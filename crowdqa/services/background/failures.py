"""Counting the jobs that fail, in whichever process they run."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal, get_args

from django.db import Error, close_old_connections, transaction

from ...models import Counter
from . import counters

Job = Literal["inference", "text", "import", "webhook", "language_model", "sweep"]


@contextmanager
def counted(job: Job) -> Iterator[None]:
    try:
        yield
    except Exception:
        # The database itself may be the cause, and the job's own error is the one to report.
        with suppress(Error):
            if transaction.get_autocommit():  # This means that no caller's transaction is open.
                close_old_connections()
            note(job)
        raise


def note(job: Job) -> None:
    counters.add(name=f"failed {job}")


def totals() -> dict[Job, int]:
    jobs = {f"failed {job}": job for job in get_args(Job)}
    counts = dict(Counter.objects.filter(name__in=jobs).values_list("name", "count"))
    return {job: counts.get(name, 0) for name, job in jobs.items()}
