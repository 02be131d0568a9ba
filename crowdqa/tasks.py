"""Celery's entry points to the jobs. A thread calls the same functions where there is no broker."""

from functools import partial

from celery import shared_task, signals

from .services.background import detached, failures, wakeups
from .services.events import webhooks
from .services.fitting import embedding, job, text_training
from .services.language_models import job as asking
from .services.operations import sweep as sweeping
from .services.transfer import uploads


@shared_task(name=wakeups.RUN_JOB, ignore_result=True)
@failures.counted("inference")
def run_job(project_id: int) -> None:
    job.run(project_id=project_id, paced=True)


@shared_task(name=wakeups.EMBED, ignore_result=True)
@failures.counted("text")
def embed(project_id: int) -> None:
    embedding.run(project_id=project_id, paced=True)


@shared_task(name=wakeups.TRAIN, ignore_result=True)
@failures.counted("text")
def train(project_id: int) -> None:
    text_training.run(project_id=project_id)


@shared_task(name=wakeups.RUN_IMPORT, ignore_result=True)
@failures.counted("import")
def run_import(upload_id: int) -> None:
    uploads.run(upload_id=upload_id)


@shared_task(name=wakeups.DELIVER, ignore_result=True)
@failures.counted("webhook")
def deliver(webhook_id: int) -> None:
    webhooks.deliver(webhook_id=webhook_id)


@shared_task(name=wakeups.ASK, ignore_result=True)
def ask_model(model_id: int) -> None:
    detached.start(partial(failures.counted("language_model")(asking.run), model_id=model_id))


@signals.worker_process_shutdown.connect
def _wait_for_replies(**_: object) -> None:
    detached.finish()


@shared_task(name=wakeups.SWEEP, ignore_result=True)
@failures.counted("sweep")
def sweep() -> None:
    sweeping.sweep()
