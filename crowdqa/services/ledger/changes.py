"""Recording, in the transaction of a change, that the model is behind."""

from collections.abc import Collection, Iterable
from functools import partial

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from ...db.bulk import insert
from ...db.lookups import adapted
from ...models import Change, ModelState
from ..background import wakeups

# Beyond this many tasks, fitting afresh is quicker than revisiting each.
_MOST_TASKS = 5000


def tasks_changed(*, project_id: int, task_ids: Collection[int]) -> None:
    if len(task_ids) > _MOST_TASKS:
        everything_changed(project_id=project_id)
    elif task_ids:
        record(project_id, task_ids)
        wake_job(project_id)


def everything_changed(*, project_id: int) -> None:
    record(project_id, [None])
    wake_job(project_id)


def restart_job(*, project_id: int) -> None:
    """Stop any job that began before this change, and ask for a refit that will see it."""
    ModelState.objects.filter(pk=project_id).update(fence=F("fence") + 1, locked_until=None)
    everything_changed(project_id=project_id)


def rebuild(*, project_id: int) -> None:
    """Restart the job and discard the model's stored state, which a change has invalidated."""
    ModelState.objects.filter(pk=project_id).update(consistent=False)
    restart_job(project_id=project_id)


def hold_job(*, project_id: int) -> None:
    """Keep the job from writing until the transaction ends. Call it before locking the ledger."""
    ModelState.objects.filter(pk=project_id).update(fence=F("fence"))


def record(project_id: int, task_ids: Iterable[int | None]) -> None:
    """Record that tasks have changed. The caller must call `wake_job` afterwards."""
    now = adapted(timezone.now())
    insert(Change, ("project", "task_id", "created_at"), [(project_id, pk, now) for pk in task_ids])


def wake_job(project_id: int) -> None:
    transaction.on_commit(partial(wakeups.wake, project_id))
