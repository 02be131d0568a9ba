"""Transactions that write, arranged to share SQLite's one write lock fairly.

SQLite has no queue for that lock. Those who wait for it sleep, and try again up to a tenth of a
second later. So the threads of one process first queue on a lock of their own.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta

from django.apps import apps
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

# These are PostgreSQL's codes for a deadlock, and for a row that refers to a deleted one.
_CLASHES, _ATTEMPTS = ("40P01", "23503"), 5

_writer, _turns = threading.Lock(), threading.RLock()
# After turns have held SQLite's lock for the first time, in seconds, they pause for the second.
_MOST_BUSY, _PAUSE = 0.2, 0.13
# If no worker has been seen for this long, turns may hold the lock for longer before they pause.
_QUIET, _MOST_BUSY_IF_QUIET = timedelta(minutes=10), 1.0
_busy = _last_turn_ended = 0.0


def _is_outermost_on_sqlite() -> bool:
    return connection.vendor == "sqlite" and transaction.get_autocommit()


@contextmanager
def writing() -> Iterator[None]:
    """Open a transaction that first queues behind this process's other writers on SQLite.

    Use it in place of `transaction.atomic` for the transactions that every label takes.
    """
    if not _is_outermost_on_sqlite():
        with transaction.atomic():
            yield
        return
    # Callbacks run after the commit and may write too, so the first callback releases the lock.
    held = [_writer.acquire()]

    def let_go() -> None:
        if held and held.pop():
            _writer.release()

    try:
        with transaction.atomic():
            transaction.on_commit(let_go)
            yield
    finally:
        let_go()


@contextmanager
def pipelined() -> Iterator[None]:
    """Send the block's statements to PostgreSQL together, in one round trip at its end.

    Each statement still sees what was committed before it began. Reading a statement's rows within
    the block costs another round trip, and an error may be raised only as the block ends.
    """
    if pipeline := _pipeline():
        with connection.wrap_database_errors, pipeline():
            yield
    else:
        yield


@contextmanager
def writing_at_once() -> Iterator[None]:
    """Open a transaction that reads no rows, and that takes one round trip in all.

    `transaction.atomic` would wait for its BEGIN and its COMMIT, so on PostgreSQL this sends its
    own. Django does not know of them, so the block must not use `on_commit`.
    """
    if not (_pipeline() and transaction.get_autocommit()):
        with writing(), pipelined():
            yield
        return
    driver = connection.connection
    try:
        with pipelined():
            driver.execute("BEGIN")
            yield
            driver.execute("COMMIT")
    except BaseException:
        with connection.wrap_database_errors:
            driver.rollback()
        raise


def _pipeline() -> Callable[[], AbstractContextManager[object]] | None:
    """Return the driver's way to open a pipeline. It takes psycopg 3 and libpq 14."""
    connection.ensure_connection()
    if not hasattr(connection.connection, "pipeline"):
        return None
    from psycopg import Pipeline

    return connection.connection.pipeline if Pipeline.is_supported() else None


@contextmanager
def turn() -> Iterator[None]:
    """Open one of a long series of transactions, letting waiting requests write in between.

    On SQLite these run one at a time, with a pause now and then in which none begins.
    """
    global _busy, _last_turn_ended
    if not _is_outermost_on_sqlite():
        with transaction.atomic():
            yield
        return
    with _turns:
        if _busy > _MOST_BUSY_IF_QUIET or (_busy > _MOST_BUSY and _has_workers()):
            time.sleep(max(_last_turn_ended + _PAUSE - time.monotonic(), 0.0))
        started = time.monotonic()
        if started - _last_turn_ended >= _PAUSE:
            _busy = 0.0
        try:
            with writing():
                yield
        finally:
            _last_turn_ended = time.monotonic()
            _busy += _last_turn_ended - started


def _has_workers() -> bool:
    workers = apps.get_model("crowdqa", "Worker").objects
    return bool(workers.filter(last_seen__gt=timezone.now() - _QUIET).exists())


def despite_writers(delete: Callable[[], None]) -> None:
    """Run a cascading deletion in a savepoint, and start again if another writer gets in its way.

    Django deletes table by table. On PostgreSQL, a row that is added meanwhile would make the
    commit fail, and a writer that locks the same rows in another order would cause a deadlock.
    """
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            with transaction.atomic():
                delete()
                if connection.vendor == "postgresql":
                    connection.check_constraints()
                return
        except DatabaseError as error:
            if not attempts_left or getattr(error.__cause__, "sqlstate", None) not in _CLASHES:
                raise
