"""Django's `migrate`, made safe for machines that start together."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from time import sleep
from typing import Any

from django.core.management.commands import migrate
from django.db import connections

from ....django_internals import second_connection

# This lock can't clash with those of db/locks.py, whose keys have two numbers.
_LOCK = 0x63716100


class Command(migrate.Command):
    def handle(self, *args: Any, **options: Any) -> None:
        with _one_at_a_time(options["database"]):
            super().handle(*args, **options)


@contextmanager
def _one_at_a_time(alias: str) -> Iterator[None]:
    if connections[alias].vendor != "postgresql":
        yield
        return
    # The lock is held by a transaction on a second connection, because a connection pooler could
    # lose a session's lock.
    with closing(second_connection(alias)) as holder:
        holder.set_autocommit(False)
        with holder.cursor() as cursor:
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            # Poll for the lock, because a statement that waits for it could block the building of
            # an index.
            while not cursor.execute(f"SELECT pg_try_advisory_xact_lock({_LOCK})").fetchone()[0]:
                sleep(0.2)
        yield
