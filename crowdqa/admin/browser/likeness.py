"""The part of a task's pane that leads to similar tasks, and points out near duplicates."""

from typing import Any

from django.http import HttpRequest

from ...models import Task, Vector
from ...services.tasks.filters.likeness import differing
from ..pages import frame

_MOST_SHOWN = 3


def context(request: HttpRequest, task: Task) -> dict[str, Any] | None:
    if not Vector.objects.filter(task=task).exists():
        return None
    project = task.project
    pairs = task.near_duplicates.filter(differing(project.form.asked)).select_related("other")
    return {
        "similar_url": frame.tasks_url(project, {"similar": task.key}),
        "differing": [pair.other for pair in pairs.order_by("other")[:_MOST_SHOWN]],
    }
