"""What a project has saved so far, and what finishing it will take."""

from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from django.db.models import Count
from django.utils import timezone

from inference.forecast import labels_to_finish

from ..models import Consensus, Project, Task

# The pace is that of the latest labels, if they came within this time.
_PACE_LABELS, _PACE_TIME = 300, timedelta(minutes=15)
# Until this many tasks have closed, there is too little to forecast from.
_LEAST_CLOSED = 10


class Prospects(NamedTuple):
    labels_saved: int
    money_saved: Decimal
    labels_needed: int | None
    money_needed: Decimal | None
    time_needed: timedelta | None
    over_budget: int  # labels that the budget is likely to fall short by


def of(project: Project) -> Prospects:
    most = project.max_labels
    closed, still_open, used = np.zeros(most + 1, np.int64), np.zeros(most + 1, np.int64), 0
    for reason, labels, tasks in project.consensuses.values_list("closed", "labels").annotate(
        count=Count("*")
    ):
        if reason != Consensus.Closed.GOLD:
            (closed if reason else still_open)[min(labels, most)] += tasks
        # Checks on gold are a cost of ours, which a fixed overlap is not taken to have.
        used += labels * tasks * bool(reason)
    # A task that was audited or reviewed needed its labels like any other.
    decided = project.tasks.exclude(gold="").exclude(gold_source=Task.GoldSource.GIVEN)
    settled = (
        int(closed.sum())
        + decided.filter(consensus__closed=Consensus.Closed.GOLD, consensus__labels__gt=0).count()
    )
    saved = project.compared_overlap * settled - used
    fixed = project.routing == Project.Routing.FIXED
    if not fixed and still_open.any() and closed.sum() < _LEAST_CLOSED:
        return Prospects(saved, saved * project.price, None, None, None, 0)
    least = most if fixed else project.min_labels
    needed = round(labels_to_finish(closed, still_open, least=least, most=most))
    pace, budget = _pace(project), project.budget
    return Prospects(
        labels_saved=saved,
        money_saved=saved * project.price,
        labels_needed=needed,
        money_needed=needed * project.price,
        time_needed=needed * pace if pace else None,
        over_budget=0 if budget is None else max(needed - max(budget - project.ledger.spent, 0), 0),
    )


def _pace(project: Project) -> timedelta | None:
    """The time from one bought label to the next."""
    now, latest = timezone.now(), project.labels.order_by("-pk").values_list("price", "updated_at")
    times = [
        at for price, at in latest[:_PACE_LABELS] if price is not None and now - at < _PACE_TIME
    ]
    return (now - min(times)) / len(times) if len(times) >= _LEAST_CLOSED else None
