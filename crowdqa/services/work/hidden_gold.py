"""Mixing gold into a worker's tasks, to check them."""

import random
from collections.abc import Sequence

from django.db.models import Exists, OuterRef

from inference.analysis.diligence import early_check_chance

from ...db import queries
from ...models import Assignment, PracticeAnswer, Worker
from ..ledger import seen
from ..people import visits
from ..routing import label_values, stored_model
from ..tasks import gold

_TO_DRAW_FROM = 40


def draw(*, worker: Worker, among: Sequence[str] | None = None, count: int = 1) -> list[int]:
    """Draw the gold tasks, if any, to put among the worker's next `count` tasks."""
    project, policy = worker.project, stored_model.policy(worker.project)
    early = _early_chance(worker) if project.gold_share else 0.0
    drawn = [random.random() for _ in range(count)]
    if min(drawn) >= max(early, policy.gold_chance(1.0)):
        return []
    if not (found := _unseen(worker, max(count, _TO_DRAW_FROM))):
        return []
    chance = max(early, policy.gold_chance(label_values.probation(worker)))
    allowed = [pk for pk, key in found if among is None or key in among]
    return random.sample(allowed, min(sum(one < chance for one in drawn), len(allowed)))


def _early_chance(worker: Worker) -> float:
    """Return the raised chance of gold for a visitor from Prolific, or 0 for anyone else.

    A visit is too short for the usual share of gold to tell anything.
    """
    visit = visits.latest(worker)
    if not (visit and visit.invitation and visit.invitation.quota):
        return 0.0
    states = (Assignment.State.ANSWERED, Assignment.State.LEASED)
    had = worker.assignments.filter(leased_at__gte=visit.started_at, state__in=states)
    with_gold = worker.project.tasks.filter(gold.on_any(), pk__in=had.values("task"))
    return early_check_chance(
        quota=visit.invitation.quota,
        done=worker.spent - visit.spent_before,
        checked=with_gold.count(),
    )


def _unseen(worker: Worker, most: int) -> list[tuple[int, str]]:
    project = worker.project
    if not queries.rows("any_gold", project=project.pk):
        return []
    rows = project.tasks.filter(gold.hidden(project))
    # The task may once have been a practice task, whose answer the worker was told.
    told = PracticeAnswer.objects.filter(task=OuterRef("pk"), worker=worker.pk)
    return list(seen.not_by(worker, rows.filter(~Exists(told))).values_list("pk", "key")[:most])
