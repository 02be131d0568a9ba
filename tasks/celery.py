import gc
import logging.config
import os
from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery, signals
from django.conf import settings
from django.db import close_old_connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdqa.standalone.settings")

SWEEP_SECONDS = 2


def _verified(url: str) -> str:
    """Make a Redis URL verify the server's certificate, unless its own options say otherwise.

    By default, kombu accepts any certificate.
    """
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    options = dict(parse_qsl(parts.query))
    if "ssl_cert_reqs" not in options:
        options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true", **options}
    return parts._replace(query=urlencode(options)).geturl()


app = Celery(
    "crowdqa", broker=_verified(os.environ.get("REDIS_URL", "")) or None, include=["crowdqa.tasks"]
)
app.conf.update(
    task_default_queue="crowdqa",
    task_ignore_result=True,
    # A process that reserved a message behind a long refit would hold up a small project.
    worker_prefetch_multiplier=1,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_channel_error_retry=True,
    broker_transport_options={
        "socket_timeout": 10,
        "socket_connect_timeout": 5,
        # The sweep makes up for lost messages. Putting unacknowledged ones back is needless, and
        # doing so on a connection that has just died can crash the worker (kombu 5.7).
        "ack_emulation": False,
    },
    # Celery would open a connection for every job, which costs more than a small job does.
    CELERY_DB_REUSE_MAX=1000,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    # The schedule is one fixed entry, so beat needs no file to remember it in.
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        "sweep": {
            "task": "crowdqa.tasks.sweep",
            "schedule": SWEEP_SECONDS,
            "options": {"expires": 10},
        },
    },
)


@signals.setup_logging.connect
def _log_as_the_site_does(loglevel: int, **_: object) -> None:
    # With a receiver here, Celery installs no handlers of its own.
    logging.config.dictConfig(settings.LOGGING)
    logging.getLogger().setLevel(loglevel)


@signals.worker_init.connect
def _load_before_forking(**_: object) -> None:
    """Load the kernels once for all of a worker's processes, which then share that memory."""
    from inference.engine.ep import warm_up

    warm_up()


@signals.task_prerun.connect
def _drop_a_broken_connection(**_: object) -> None:
    close_old_connections()


@signals.worker_process_init.connect
def _stop_rescanning_modules(**_: object) -> None:
    # What the parent has loaded lives for ever, and each full collection would go through it all.
    gc.freeze()
