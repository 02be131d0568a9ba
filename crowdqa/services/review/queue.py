"""The review queue: tasks that the model doubts, workers flagged or a requester sent."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Count, QuerySet

from ...models import Consensus, Gold, Project, Task
from ..results import QuestionResult
from ..tasks import gold, referrals
from ..tasks.referrals import FLAGGED, REASONS, REQUESTED
from . import claims

__all__ = ["FLAGGED", "REASONS", "REQUESTED"]


def counts(project: Project) -> dict[str, int]:
    """Count the queue's tasks by reason. A task may be counted under several."""
    found = dict(referrals.doubted(project).values_list("review_reason").annotate(count=Count("*")))
    found[FLAGGED] = project.flags.filter(resolved=False).values("task").distinct().count()
    found[REQUESTED] = referrals.requested(project).count()
    return {reason: found.get(reason, 0) for reason in REASONS}


def waiting(project: Project, reason: str = "") -> QuerySet[Consensus]:
    """Return all the tasks in the queue, or those that are there for one reason."""
    reasons = [reason] if reason else REASONS
    return project.consensuses.filter(referrals.waiting(project, reasons))


def take_next(project: Project, user: Any, reason: str = "", *, skipped: int = 0) -> Task | None:
    """Claim the next task to review, after passing over `skipped`. The least sure come first."""
    passed: set[int] = set()
    for name in [reason] if reason else REASONS:
        for pk in _queue(project, name).exclude(task__in=claims.of_others(user))[: skipped + 10]:
            if pk not in passed and len(passed) >= skipped and claims.take(project, pk, user):
                return project.tasks.filter(pk=pk).first()
            passed.add(pk)
    return None


def _queue(project: Project, reason: str) -> QuerySet[Any, int]:
    if reason == FLAGGED:
        flags = project.flags.filter(resolved=False).values("task").annotate(times=Count("*"))
        return flags.order_by("-times", "task_id").values_list("task", flat=True)
    if reason == REQUESTED:
        return referrals.requested(project).order_by("task_id").values_list("task", flat=True)
    doubted = referrals.doubted(project).filter(review_reason=reason)
    return doubted.order_by("confidence", "pk").values_list("pk", flat=True)


def in_doubt(found: Mapping[int, list[QuestionResult]]) -> dict[int, list[QuestionResult]]:
    """Keep those of each task's results that wait for a decision. Tasks are given by id."""
    decided = {
        (pk, question)
        for pk, own in gold.of_tasks(found).items()
        for question, known in own.items()
        if known.source in Gold.DECIDED
    }
    return {
        pk: [one for one in own if one.review_reason and (pk, one.question.id) not in decided]
        for pk, own in found.items()
    }
