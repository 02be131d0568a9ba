"""Telling webhooks and a host project alike that tasks closed."""

from typing import Any

from ...models import Project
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
