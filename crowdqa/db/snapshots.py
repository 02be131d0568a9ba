"""Reading the database as it was at one moment, without making any writer wait."""

import pickle
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from tempfile import TemporaryFile
from threading import Lock, Thread
from typing import Generic, TypeVar

from django.db import connection, connections, transaction

from ..django_internals import deferred_transactions, is_in_memory

_Item = TypeVar("_Item")


@contextmanager
def reading() -> Iterator[None]:
    """Make every query in the block see the database as its first query did.

    The block must not write. If the caller is in a transaction already, the block joins it and
    has that transaction's isolation. So a view that needs a snapshot opts out of a host's
    ATOMIC_REQUESTS, in `api/__init__.py` or `admin/pages/catalogue.py`.
    """
    if not transaction.get_autocommit():
        yield
    elif connection.vendor == "sqlite":
        with deferred_transactions(), transaction.atomic():
            yield
    else:
        with transaction.atomic():
            # This lasts for one transaction and not for the session, which suits a pooler.
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield


def stream(read: Callable[[], Iterable[_Item]]) -> Generator[_Item, None, None]:
    """Yield the items of `read()`, which are all read from one snapshot.

    An open snapshot takes up a connection, and keeps the database from clearing away old rows.
    So a thread reads at its own speed into a temporary file, and the snapshot ends however slowly
    the items are taken. Closing the generator stops that thread. An error in `read` is raised
    here, after the items that came before it.
    """
    spool: _Spool[_Item] = _Spool()

    def fill_in_thread() -> None:
        try:
            spool.fill(read)
        finally:
            connections.close_all()

    try:
        # Another connection could not see this one's uncommitted rows or its private database.
        if not transaction.get_autocommit() or is_in_memory():
            spool.fill(read)
        else:
            Thread(target=fill_in_thread, name="crowdqa-snapshot", daemon=True).start()
        yield from spool.drain()
    finally:
        spool.close()


class _Spool(Generic[_Item]):
    """A queue from one thread to another, which keeps its items on disk."""

    def __init__(self) -> None:
        self._file, self._lock = TemporaryFile(), Lock()  # noqa: SIM115 (`close` closes it)
        # The size of each item in the file, and at the end either None or an error.
        self._ready: SimpleQueue[int | BaseException | None] = SimpleQueue()

    def fill(self, read: Callable[[], Iterable[_Item]]) -> None:
        try:
            with reading():
                for item in read():
                    packed = zlib.compress(pickle.dumps(item), level=1)
                    with self._lock:
                        if self._file.closed:
                            break
                        self._file.seek(0, 2)
                        self._file.write(packed)
                    self._ready.put(len(packed))
        except BaseException as error:
            self._ready.put(error)
        else:
            self._ready.put(None)

    def drain(self) -> Iterator[_Item]:
        position = 0
        while isinstance(size := self._ready.get(), int):
            with self._lock:
                self._file.seek(position)
                packed = self._file.read(size)
            position += size
            yield pickle.loads(zlib.decompress(packed))
        if size is not None:
            raise size

    def close(self) -> None:
        with self._lock:
            self._file.close()
