"""Which tasks wait for a reviewer, and why."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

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
    return project.consensuses.exclude(review_reason="").filter(_is_undecided("pk"))


def in_doubt() -> QuerySet[Estimate]:
    """Return the results that have a reason for review, and that nobody has decided."""
    # The queue must move on at once, even if a job that began before the decision writes later.
    decided = Gold.objects.filter(
        task=OuterRef("task"), question=OuterRef("question"), source__in=Gold.DECIDED
    )
    return Estimate.objects.filter(~Exists(decided)).exclude(review_reason="")


def _is_undecided(task: str) -> Exists:
    return Exists(in_doubt().filter(task=OuterRef(task)))


def requested(project: Project) -> QuerySet[ReviewRequest]:
    """Return the requests that no decision has answered yet. An undo brings one back."""
    since = Decision.objects.filter(task=OuterRef("task"), created_at__gte=OuterRef("created_at"))
    return project.review_requests.filter(~Exists(since.exclude(choice="")))


def waiting(project: Project, reasons: Collection[str], task: str = "pk", consensus: str = "") -> Q:
    """Return the condition that a task waits for any of these reasons.

    `task` is the field with its id, and `consensus` leads from the query's table to its Consensus.
    """
    raised: dict[str, QuerySet] = {
        REQUESTED: requested(project),
        FLAGGED: project.flags.filter(resolved=False),
    }
    parts = [Q(**{f"{task}__in": raised[one].values("task")}) for one in raised if one in reasons]
    if doubts := [reason for reason in reasons if reason not in raised]:
        parts.append(Q(**{f"{consensus}review_reason__in": doubts}) & Q(_is_undecided(task)))
    return Q(*parts, _connector=Q.OR)
