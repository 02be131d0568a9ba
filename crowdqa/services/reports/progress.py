"""How far a project has come, and what holds it up."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from enum import StrEnum

from django.db.models import Count, Min
from django.utils import timezone

from ...models import Assignment, ModelState, Project
from ..ledger import caps, ending, money
from ..routing import stored_model

# The model is stale once a change has waited this long.
STALE = timedelta(seconds=15)


class Status(StrEnum):
    EMPTY = "no tasks"
    RUNNING = "running"
    STOPPED = "stopped"
    FINISHED = "finished"
    BUDGET_SPENT = "budget spent"
    NEEDS_WORKERS = "needs more workers"
    # Everyone has seen every open task, and the project will end by itself if nobody else comes.
    ENDING = "ending"


@dataclass(frozen=True)
class Progress:
    status: Status
    tasks: int
    open: int
    closed: dict[str, int]
    stuck: int  # This counts the open tasks that every available worker has already seen.
    labels: int
    bought: int
    leased: int
    cost: Decimal
    workers: int
    model_updated_at: datetime | None
    lag_seconds: float  # It is 0 once the results have caught up with every change.
    stale: bool


def of(project: Project) -> Progress:
    closed = dict(project.consensuses.values_list("closed").annotate(count=Count("*")))
    unfinished = closed.pop("", 0)
    leases = Assignment.objects.filter(worker__project=project, state=Assignment.State.LEASED)
    leased, behind = leases.count(), lag(project)
    stuck = ending.stuck_count(project, unfinished) if project.traits.closes_tasks else 0
    if not project.ledger.tasks:
        status = Status.EMPTY
    elif ending.is_finished(project):
        status = Status.FINISHED
    elif not project.running:
        status = Status.STOPPED
    elif not leased and caps.is_budget_spent(project):
        status = Status.BUDGET_SPENT
    elif not leased and 0 < stuck == unfinished:
        waiting = not stored_model.model_state(project).team_complete and ending.wait_ends_at(
            project
        )
        status = Status.ENDING if waiting else Status.NEEDS_WORKERS
    else:
        status = Status.RUNNING
    return Progress(
        status=status,
        tasks=project.ledger.tasks,
        open=unfinished,
        closed=closed,
        stuck=stuck,
        labels=project.labels.count(),
        bought=money.bought(project),
        leased=leased,
        cost=money.cost(project),
        workers=project.workers.count(),
        model_updated_at=stored_model.model_state(project).updated_at,
        lag_seconds=max(behind, _until_refit(project)).total_seconds(),
        stale=behind > STALE,
    )


def lag(project: Project) -> timedelta:
    oldest = project.changes.aggregate(oldest=Min("created_at"))["oldest"]
    # Read second, since a refit marks the state before it deletes the changes that it has taken.
    state = ModelState.objects.filter(pk=project.pk).first() or ModelState()
    if not state.consistent and state.updated_at:
        oldest = min(oldest or state.updated_at, state.updated_at)
    return timezone.now() - oldest if oldest else timedelta(0)


def _until_refit(project: Project) -> timedelta:
    """Return how long the latest changes, already absorbed, have waited for a full fit."""
    state = ModelState.objects.filter(pk=project.pk).first()
    since = state.updated_at if state and state.is_refit_coming else None
    return max(timezone.now() - since, timedelta(milliseconds=1)) if since else timedelta(0)
