"""Transactions that write, arranged to share SQLite's one write lock fairly.

SQLite has no queue for that lock. Those who wait for it sleep, and try again up to a tenth of a
second later. So the threads of one process first queue on a lock of their own.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import DatabaseError, connection, transaction

# These are PostgreSQL's codes for a deadlock, and for a row that refers to a deleted one.
_CLASHES, _ATTEMPTS = ("40P01", "23503"), 5

_writer, _turns, _busy = threading.Lock(), threading.RLock(), 0.0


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
def turn() -> Iterator[None]:
    """Open one of a long series of transactions, letting waiting requests write in between.

    On SQLite these run one at a time, with a pause now and then in which none begins.
    """
    global _busy
    if not _is_outermost_on_sqlite():
        with transaction.atomic():
            yield
        return
    with _turns:
        started = time.monotonic()
        with writing():
            yield
        _busy += time.monotonic() - started
        if _busy > 0.2:
            time.sleep(0.13)
            _busy = 0.0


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
