"""Run short requests one after another when the database is SQLite.

Python runs one thread at a time, and sqlite3 switches threads at every row. So eight short requests
at once take much longer than the same eight in sequence.
"""

import threading
import time
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

# If a request takes longer than this, the next one starts without waiting for it.
TURN_SECONDS = 0.05


class OneAtATime:
    def __init__(self, application: WSGIApplication) -> None:
        self._application = application
        self._changed = threading.Condition()
        self._turn_ends = 0.0

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with self._changed:
            while (left := self._turn_ends - time.monotonic()) > 0:
                self._changed.wait(left)
            mine = self._turn_ends = time.monotonic() + TURN_SECONDS
        try:
            return self._application(environ, start_response)
        finally:
            with self._changed:
                if self._turn_ends == mine:
                    self._turn_ends = 0.0
                    self._changed.notify()
