"""Waking a job, by Celery or in a thread, without ever holding up a request.

A wake-up may be lost or repeated. The database says what is due, and the sweep finds it.
"""

import logging
import os
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from django.db import connection
from django.utils.module_loading import import_string

from ...conf import config

logger = logging.getLogger("crowdqa.jobs")

# Jobs are named by their paths, so that services never import the Celery tasks that import them.
RUN_JOB, SWEEP = "crowdqa.tasks.run_job", "crowdqa.tasks.sweep"
RUN_IMPORT, DELIVER = "crowdqa.tasks.run_import", "crowdqa.tasks.deliver"
TRAIN, ASK = "crowdqa.tasks.train", "crowdqa.tasks.ask_model"
EMBED = "crowdqa.tasks.embed"
SWEEP_SECONDS = 2.0
# Wake-ups within this time are sent as one, so that a busy job works in batches.
_GATHER_SECONDS = 0.4
# A message that nobody took in this time is left to the sweep.
MESSAGE_SECONDS = 30
_THREADS = 4


class _Waker(threading.Thread):
    def __init__(self, celery_app: str | None) -> None:
        super().__init__(name="crowdqa-waker", daemon=True)
        self.pid = os.getpid()
        self._celery_app = celery_app
        self._waiting: set[tuple[str, int]] = set()
        self._woken, self._hurried = threading.Event(), threading.Event()
        self._pool = ThreadPoolExecutor(_THREADS, "crowdqa-job")
        self._running: dict[tuple[Any, ...], Future[None]] = {}
        self._broker: Any = None

    def wake(self, job: str, pk: int) -> None:
        self._add(job, pk)
        if job == RUN_IMPORT:  # Someone is waiting for it, and it has nothing to gather.
            self._hurried.set()

    def _add(self, job: str, pk: int) -> None:
        self._waiting.add((job, pk))
        self._woken.set()

    def run(self) -> None:
        swept = 0.0
        while threading.main_thread().is_alive():
            self._woken.wait(SWEEP_SECONDS)
            self._woken.clear()
            self._hurried.clear()
            calls = [self._waiting.pop() for _ in range(len(self._waiting))]
            if self._celery_app:
                self._publish(self._celery_app, calls)
            else:
                for call in calls:
                    if not self._submit(*call):
                        self._add(*call)
                if time.monotonic() - swept >= SWEEP_SECONDS:
                    swept = time.monotonic()
                    self._submit(SWEEP)
            self._hurried.wait(_GATHER_SECONDS)

    def _publish(self, app_path: str, calls: list[tuple[str, int]]) -> None:
        try:
            app = import_string(app_path)
            for job, pk in calls:
                # Celery's own connection waits for most of a minute on a frozen broker.
                self._broker = self._broker or app.connection_for_write(
                    connect_timeout=1,
                    transport_options={
                        **app.conf.broker_transport_options,
                        "socket_timeout": 1,
                        "socket_connect_timeout": 1,
                        "max_retries": 0,
                    },
                )
                app.send_task(
                    job,
                    [pk],
                    connection=self._broker,
                    retry=False,
                    ignore_result=True,
                    expires=MESSAGE_SECONDS,
                )
        except Exception as error:
            logger.warning("The broker took no message, so the job waits for a sweep: %s", error)
            if self._broker:
                self._broker.collect()
            self._broker = None

    def _submit(self, *call: Any) -> bool:
        self._running = {key: job for key, job in self._running.items() if not job.done()}
        if call in self._running or not threading.main_thread().is_alive():
            return False
        self._running[call] = self._pool.submit(_call, *call)
        return True


def _call(name: str, *args: int) -> None:
    try:
        import_string(name).run(*args)
    except Exception:
        logger.exception("%s failed, and will be tried again.", name)
    finally:
        connection.close()


_waker: _Waker | None = None
_starting = threading.Lock()


def start() -> _Waker | None:
    """Start this process's waker, unless it has one. A forked child needs its own."""
    global _waker
    settings = config()
    if not settings.RUN_JOBS:
        return None
    with _starting:
        if _waker is None or _waker.pid != os.getpid():
            _waker = _Waker(settings.CELERY_APP)
            _waker.start()
        return _waker


def wake(pk: int, job: str = RUN_JOB, *, after: float = 0.0) -> None:
    """Wake the job of the project or other row with this id, now or in `after` seconds."""
    # A short-lived command must not begin a job in a thread: the server's sweep will.
    if (_waker or config().CELERY_APP) and (waker := start()):
        if after:
            timer = threading.Timer(after, waker.wake, (job, pk))
            timer.daemon = True
            timer.start()
        else:
            waker.wake(job, pk)
