"""Settings for queries that a user has composed, and that may read a whole project."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from .bulk import unprepared

_SETTINGS = "SELECT set_config('jit', 'off', true), set_config('work_mem', '64MB', true)"


@contextmanager
def searching() -> Iterator[None]:
    """Have PostgreSQL plan each query in the block for its own values, and run it in memory.

    It would also compile any query that looks costly, which takes longer than to run it.
    """
    if connection.vendor != "postgresql":
        yield
        return
    with transaction.atomic(), unprepared():
        with connection.cursor() as cursor:
            cursor.execute(_SETTINGS)
        yield
