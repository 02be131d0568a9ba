"""What each project needs next from its requester. Any number of projects take one query."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import Any

from django.db.models import Case, Exists, OuterRef, Q, Subquery, When
from django.utils import timezone

from ...models import Assignment, Consensus, Flag, Label, Project, SampleItem, Worker
from ..ledger import caps
from ..work import routing


class Need(StrEnum):
    TASKS = "tasks"
    RESTART = "restart"
    BUDGET = "budget"
    WORKERS = "workers"  # Nobody has come to work yet, and some tasks have no result.
    CHECKS = "checks"  # Nobody has come, and every task has only models' unchecked answers.
    RESULTS = "results"  # Nobody has come, but what was imported gives every task a result.
    LABELS = "labels"  # Workers have come, but nobody is working just now.
    NOTHING = "nothing"  # Labels are coming in.
    REVIEW = "review"
    EXPORT = "export"
    SCORES = "scores"  # People have sat this test.


def of(projects: Iterable[Project]) -> dict[int, Need]:
    """Return each project's need, by its id."""
    own = Q(project=OuterRef("pk"))
    # The ordering makes the database use the index of open tasks, and not a scan.
    still_open = Consensus.objects.filter(own, closed="").order_by("-priority", "-need")
    latest = Label.objects.filter(own).order_by("-pk")
    leases = Assignment.objects.filter(
        worker__project=OuterRef("pk"), state=Assignment.State.LEASED
    )
    visitors = Exists(Worker.objects.filter(own, last_seen__isnull=False))
    unanswered = Exists(still_open.filter(labels=0, confidence=None))
    checks = SampleItem.objects.filter(sample__project=OuterRef("pk"), answered=True)
    rows = Project.objects.filter(pk__in=[project.pk for project in projects]).annotate(
        open_task=Subquery(still_open.values("pk")[:1]),
        labelled_at=Subquery(latest.values("updated_at")[:1]),
        latest_price=Subquery(latest.values("price")[:1]),
        has_leases=Exists(leases),
        has_visitors=visitors,
        # These two may read many rows, and matter only while nobody has come.
        has_unanswered=Case(When(~visitors, then=unanswered)),
        has_checks=Case(When(~visitors, then=Exists(checks))),
        has_doubts=Exists(Consensus.objects.filter(own).exclude(review_reason="")),
        has_flags=Exists(Flag.objects.filter(own, resolved=False)),
    )
    now = timezone.now()
    return {row.pk: _need(row, now) for row in rows.select_related("ledger")}


def _need(project: Any, now: datetime) -> Need:
    if not project.ledger.tasks:
        return Need.TASKS
    if project.traits.closes_tasks and (project.finished_at or project.open_task is None):
        return Need.REVIEW if project.has_doubts or project.has_flags else Need.EXPORT
    if not project.running:
        return Need.RESTART
    if caps.is_budget_spent(project) and not project.has_leases:
        return Need.BUDGET
    # An imported label has no price, and says nothing of who is at work.
    is_fresh = project.latest_price is not None and now - project.labelled_at < routing.ACTIVE
    if is_fresh and project.has_leases:
        return Need.NOTHING
    if project.traits.scores_people and project.labelled_at:
        return Need.SCORES
    if project.has_visitors:
        return Need.LABELS
    if project.has_unanswered or not project.traits.closes_tasks:
        return Need.WORKERS
    return Need.RESULTS if project.labelled_at or project.has_checks else Need.CHECKS
