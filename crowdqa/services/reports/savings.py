"""What a project has saved so far, and what finishing it will take."""

from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from django.db.models import Case, Count, Exists, F, OuterRef, Q, Sum, When
from django.db.models.functions import Least
from django.utils import timezone

from inference.replay.forecast import labels_to_finish

from ...models import Consensus, Gold, Project, QuestionSkill

Closed = Consensus.Closed
# The pace is that of the latest labels, if they came within this time.
_PACE_LABELS, _PACE_TIME = 300, timedelta(minutes=15)
# Until this many tasks have closed, there is too little to forecast from.
_LEAST_CLOSED = 10


class Savings(NamedTuple):
    overlap: int  # Savings are counted against this many labels a task.
    labels_saved: int
    money_saved: Decimal
    labels_needed: int | None
    money_needed: Decimal | None
    time_needed: timedelta | None
    over_budget: int  # The budget is likely to fall short by this many labels.


def of(project: Project) -> Savings:
    most = project.max_labels
    closed, still_open = np.zeros(most + 1, np.int64), np.zeros(most + 1, np.int64)
    tally = project.consensuses.values_list("closed", Consensus.COMPLETE_LABELS).annotate(
        count=Count("*")
    )
    for reason, labels, tasks in tally:
        if reason != Closed.GOLD:
            (closed if reason else still_open)[min(labels, most)] += tasks
    overlap, saved = _savings(project)
    fixed = project.routing == Project.Routing.FIXED
    if not fixed and still_open.any() and closed.sum() < _LEAST_CLOSED:
        return Savings(overlap, saved, saved * project.price, None, None, None, 0)
    least = most if fixed else project.min_labels
    needed = round(labels_to_finish(closed, still_open, least=least, most=most))
    pace, budget = _pace(project), project.budget
    return Savings(
        overlap=overlap,
        labels_saved=saved,
        money_saved=saved * project.price,
        labels_needed=needed,
        money_needed=needed * project.price,
        time_needed=needed * pace if pace else None,
        over_budget=0 if budget is None else max(needed - max(budget - project.ledger.spent, 0), 0),
    )


def _savings(project: Project) -> tuple[int, int]:
    """Return the overlap that could have been bought, and how many fewer labels were bought.

    Only a task that the crowd or the models closed has saved anything, whether or not it was then
    audited or made gold. Any task can cost extra, and checks on given gold are all extra.
    """
    skills = QuestionSkill.objects.filter(worker__project=project, labels__gt=0)
    overlap = min(project.compared_overlap, skills.values("worker").distinct().count())
    source = Gold.Source
    settled = (Closed.CONFIDENT, Closed.MODELS, Closed.STABLE, Closed.MAX_LABELS)
    made_gold = _all_gold_from(source.AUDIT, source.CONSENSUS) & Q(labels__gt=0)
    by_crowd = Q(closed__in=settled) | made_gold
    saving = Case(
        When(by_crowd, then=overlap - F("labels")),
        When(_all_gold_from(source.GIVEN), then=-F("labels")),
        default=Least(overlap - F("labels"), 0),
    )
    return overlap, project.consensuses.aggregate(saved=Sum(saving, default=0))["saved"]


def _all_gold_from(*sources: str) -> Q:
    """Return the condition that a task is closed as gold, and has none from any other source."""
    other = Gold.objects.filter(task=OuterRef("pk")).exclude(source__in=sources)
    return Q(~Exists(other), closed=Closed.GOLD)


def _pace(project: Project) -> timedelta | None:
    """Return the mean time between recently bought labels, if there are enough of them."""
    now, latest = timezone.now(), project.labels.order_by("-pk").values_list("price", "updated_at")
    times = [
        at for price, at in latest[:_PACE_LABELS] if price is not None and now - at < _PACE_TIME
    ]
    return (now - min(times)) / len(times) if len(times) >= _LEAST_CLOSED else None
