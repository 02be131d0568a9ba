"""Which tasks wait for a reviewer, and why."""

from collections.abc import Collection
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from ...models import Consensus, Decision, Estimate, Gold, Project, ReviewRequest

FLAGGED, REQUESTED = "flagged", "requested"
# These are in the order of the review queue.
REASONS = {
    REQUESTED: "Sent by a requester",
    FLAGGED: "Flagged by a worker",
    **dict(Consensus.ReviewReason.choices),
}


def doubted(project: Project) -> QuerySet[Consensus]:
    """Return the tasks that the model doubts, and that nobody has decided."""
    # The queue must move on at once, even if a job that began before the decision writes later.
    decided = Gold.objects.filter(
        task=OuterRef("task"), question=OuterRef("question"), source__in=Gold.DECIDED
    )
    waiting = Estimate.objects.filter(~Exists(decided), task=OuterRef("pk"))
    referred = project.consensuses.exclude(review_reason="")
    return referred.filter(Exists(waiting.exclude(review_reason="")))


def requested(project: Project) -> QuerySet[ReviewRequest]:
    """Return the requests that no decision has answered yet. An undo brings one back."""
    since = Decision.objects.filter(task=OuterRef("task"), created_at__gte=OuterRef("created_at"))
    return project.review_requests.filter(~Exists(since.exclude(choice="")))


def task_ids(project: Project, reasons: Collection[str]) -> QuerySet[Any, Any]:
    """Return a subquery for the tasks that wait for any of these reasons."""
    parts: list[QuerySet[Any, Any]] = []
    if REQUESTED in reasons:
        parts.append(requested(project).values("task"))
    if FLAGGED in reasons:
        parts.append(project.flags.filter(resolved=False).values("task"))
    if doubts := [reason for reason in reasons if reason in Consensus.ReviewReason.values]:
        parts.append(doubted(project).filter(review_reason__in=doubts).values("task"))
    return parts[0].union(*parts[1:]) if parts[1:] else parts[0]
