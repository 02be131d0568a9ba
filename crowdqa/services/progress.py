"""How far a project has come, and what holds it up."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from enum import StrEnum

from django.db.models import Count, Exists, Min, OuterRef, Sum
from django.utils import timezone

from ..models import Assignment, Label, Project
from . import beliefs, routing

# The model is stale once a change has waited this long.
STALE = timedelta(seconds=15)
# With more workers than this free to work, some are left for every task.
_SMALL_CROWD = 30


class Status(StrEnum):
    EMPTY = "no tasks"
    RUNNING = "running"
    STOPPED = "stopped"
    FINISHED = "finished"
    BUDGET_SPENT = "budget spent"
    NEEDS_WORKERS = "needs more workers"


@dataclass(frozen=True)
class Progress:
    status: Status
    tasks: int
    open: int
    closed: dict[str, int]
    stuck: int  # open tasks that every available worker has already seen
    labels: int
    bought: int
    leased: int
    cost: Decimal
    workers: int
    model_updated_at: datetime | None
    lag_seconds: float  # how long the oldest change has waited for the model
    stale: bool


def of(project: Project) -> Progress:
    closed = dict(project.consensuses.values_list("closed").annotate(count=Count("*")))
    unfinished = closed.pop("", 0)
    labels = project.labels.aggregate(count=Count("*"), bought=Count("price"), cost=Sum("price"))
    leased = Assignment.objects.filter(
        worker__project=project, state=Assignment.State.LEASED
    ).count()
    crowd = project.workers.aggregate(count=Count("*"), carried=Sum("carried", default=Decimal(0)))
    stuck, behind = 0 if project.is_test else _stuck(project, unfinished), lag(project)
    if not project.ledger.tasks:
        status = Status.EMPTY
    elif not unfinished and not project.is_test:
        status = Status.FINISHED
    elif not project.running:
        status = Status.STOPPED
    elif not leased and project.budget is not None and project.ledger.spent >= project.budget:
        status = Status.BUDGET_SPENT
    elif not leased and 0 < stuck == unfinished:
        status = Status.NEEDS_WORKERS
    else:
        status = Status.RUNNING
    return Progress(
        status=status,
        tasks=project.ledger.tasks,
        open=unfinished,
        closed=closed,
        stuck=stuck,
        labels=labels["count"],
        bought=labels["bought"],
        leased=leased,
        cost=(labels["cost"] or 0) + crowd["carried"],
        workers=crowd["count"],
        model_updated_at=beliefs.model_state(project).updated_at,
        lag_seconds=behind.total_seconds(),
        stale=behind > STALE,
    )


def lag(project: Project) -> timedelta:
    oldest = project.changes.aggregate(oldest=Min("created_at"))["oldest"]
    state = beliefs.model_state(project)
    if not state.sound and state.updated_at:  # a refit has taken its changes, and is still writing
        oldest = min(oldest or state.updated_at, state.updated_at)
    return timezone.now() - oldest if oldest else timedelta(0)


def _stuck(project: Project, unfinished: int) -> int:
    # Those known only from an import will never come.
    present = routing.available_workers(project).exclude(last_seen=None)
    available = list(present.values_list("pk", flat=True)[: _SMALL_CROWD + 1])
    if not available:
        return unfinished
    if len(available) > _SMALL_CROWD:
        return 0
    still_open, crowd = project.consensuses.filter(closed=""), len(available)
    labels = Label.objects.filter(worker__in=available)
    unanswered = Assignment.objects.filter(
        worker__in=available, state__in=["leased", "skipped"], task__in=still_open.values("pk")
    )
    # The few tasks that someone holds or skipped are looked at one by one, and the rest counted.
    few = unanswered.values("task")
    pairs = {
        pair
        for rows in (unanswered, labels.filter(task__in=few))
        for pair in rows.values_list("task", "worker")
    }
    seen_by_all = sum(n == crowd for n in Counter(task for task, _ in pairs).values())
    rest = still_open.filter(labels__gte=crowd).exclude(pk__in=few)
    for worker in available:
        rest = rest.filter(Exists(Label.objects.filter(task=OuterRef("pk"), worker=worker)))
    return seen_by_all + rest.count()
