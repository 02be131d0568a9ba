"""Recording, in the transaction of a change, that the model is behind."""

from collections.abc import Collection
from functools import partial

from django.db import transaction

from ..models import Change
from . import waking

# Beyond this many tasks, fitting afresh is quicker than revisiting each.
_MOST_NOTES = 5000


def tasks_changed(*, project_id: int, task_ids: Collection[int]) -> None:
    if len(task_ids) > _MOST_NOTES:
        everything_changed(project_id=project_id)
    elif task_ids:
        _note(project_id, [Change(project_id=project_id, task_id=pk) for pk in task_ids])


def everything_changed(*, project_id: int) -> None:
    _note(project_id, [Change(project_id=project_id)])


def _note(project_id: int, changes: list[Change]) -> None:
    Change.objects.bulk_create(changes)
    transaction.on_commit(partial(waking.wake, project_id))
