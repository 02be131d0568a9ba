"""Telling webhooks and a host project that tasks closed, and webhooks that they reopened."""

from typing import Any

from django.db.models import F

from ...db.lookups import OneOf
from ...models import Project, Task
from .. import results
from . import signals, webhooks


def tasks_closed(*, project: Project, task_ids: list[int]) -> None:
    """Announce that tasks have closed.

    Call it in the transaction that closes them, once their results are stored.
    """
    if not task_ids:
        return
    hooked = project.webhooks.filter(disabled=False).exists()
    if not (hooked or signals.task_closed.has_listeners(Project)):
        return
    closed = project.consensuses.filter(pk__in=task_ids).order_by("pk")
    rows = list(closed.values("task__key", *results.fields(project.form)))
    records = list(map(_record, rows, results.of_rows(project, rows)))
    if hooked:
        webhooks.tasks_closed(project=project, records=records)
    signals.tasks_closed(project=project, records=records)


def tasks_reopened(*, project: Project, task_ids: list[int]) -> None:
    """Announce that tasks are open again, because checks no longer support the models."""
    if project.webhooks.filter(disabled=False).exists():
        tasks = Task.objects.filter(OneOf(F("id"), task_ids)).order_by("pk")
        webhooks.tasks_reopened(project=project, keys=list(tasks.values_list("key", flat=True)))


def _record(row: dict[str, Any], found: list[results.QuestionResult]) -> dict[str, Any]:
    # The top-level fields are shorthand for this one.
    main = next(result for result in found if result.question.main)
    return {
        "task": row["task__key"],
        "label": main.value,
        "confidence": main.confidence,
        "labels": row["labels"],
        "closed": row["closed"],
        "rests_on": main.rests_on or None,
        "confidence_checked": main.confidence_checked,
        "answers": {
            result.question.name: result.record() for result in found if result.question.inferred
        },
    }
