"""Celery's doors onto the jobs. A thread calls the same functions where there is no broker."""

from celery import shared_task

from .services import waking
from .services.fitting import job
from .services.fitting import sweep as sweeping


@shared_task(name=waking.RUN_JOB, ignore_result=True)
def run_job(project_id: int) -> None:
    # Going to the back of the queue lets other projects have their turn.
    if job.run(project_id=project_id):
        waking.wake(project_id)


@shared_task(name=waking.SWEEP, ignore_result=True)
def sweep() -> None:
    sweeping.sweep()
