"""Jobs that only wait on the network, for minutes or hours.

Each gets a thread of its own. In one of Celery's few processes, a slow server could hold up every
other job of the site.
"""

import logging
import threading
from collections.abc import Callable

from django.db import connection

logger = logging.getLogger("crowdqa.jobs")

_NAME = "crowdqa-detached"
_ending = threading.Event()


def start(job: Callable[[], object]) -> None:
    def run() -> None:
        try:
            job()
        except Exception:
            logger.exception("A job failed, and will be tried again.")
        finally:
            connection.close()

    threading.Thread(target=run, name=_NAME, daemon=False).start()


def is_ending() -> bool:
    """Return whether the process is exiting. A job should then finish what it has begun."""
    return _ending.is_set() or not threading.main_thread().is_alive()


def finish() -> None:
    """Tell the detached jobs to end, and wait for them.

    Call this in a process that would exit without waiting for its threads, as Celery's children do.
    """
    _ending.set()
    for thread in threading.enumerate():
        if thread.name == _NAME:
            thread.join()
