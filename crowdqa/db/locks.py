"""A lock that many readers can share, held until the transaction ends."""

from django.db import connection

_OURS = 0x63716100  # This keeps our locks apart from a host's own advisory locks.


def advisory(number: int, *, shared: bool) -> None:
    """Take an advisory lock on PostgreSQL.

    SQLite needs none, since it runs one writing transaction at a time.
    """
    if connection.vendor == "postgresql":
        function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s::int, %s::int)", [_OURS, number % 2**31])
