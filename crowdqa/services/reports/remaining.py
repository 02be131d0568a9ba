"""What finishing a project will take."""

from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from django.db.models import Case, Count, Value, When
from django.utils import timezone

from inference.replay.forecast import labels_to_finish

from ...models import Consensus, Project
from . import learner

Closed = Consensus.Closed
# The pace is that of the latest labels, if they came within this time.
_PACE_LABELS, _PACE_TIME = 300, timedelta(minutes=15)
# Until this many tasks have closed, there is too little to forecast from.
_LEAST_CLOSED = 10
_CHECK_LABELS = 2  # A random check takes at least this many.


class Remaining(NamedTuple):
    labels_needed: int | None
    money_needed: Decimal | None
    time_needed: timedelta | None
    over_budget: int  # The budget is likely to fall short by this many labels.


def of(project: Project) -> Remaining:
    most = project.max_labels
    closed, still_open = np.zeros(most + 1, np.int64), np.zeros(most + 1, np.int64)
    waiting, for_checks = learner.is_waiting(project), 0
    is_sure = Case(When(waiting, then=True), default=False) if waiting else Value(False)
    tally = project.consensuses.values_list(
        "closed", Consensus.COMPLETE_LABELS, "is_check", is_sure
    ).annotate(count=Count("*"))
    for reason, labels, is_check, sure, tasks in tally:
        if waiting and is_check:
            for_checks += 0 if reason else tasks * max(_CHECK_LABELS - labels, 1)
        elif reason != Closed.GOLD:
            # A task that the learner is sure of will most likely close with no more labels.
            (closed if reason or sure else still_open)[min(labels, most)] += tasks
    fixed = project.routing == Project.Routing.FIXED
    if not fixed and still_open.any() and closed.sum() < _LEAST_CLOSED:
        return Remaining(None, None, None, 0)
    least = most if fixed else 1 if waiting else project.min_labels
    needed = for_checks + round(labels_to_finish(closed, still_open, least=least, most=most))
    pace, budget = _pace(project), project.budget
    return Remaining(
        labels_needed=needed,
        money_needed=needed * project.price,
        time_needed=needed * pace if pace else None,
        over_budget=0 if budget is None else max(needed - max(budget - project.ledger.spent, 0), 0),
    )


def _pace(project: Project) -> timedelta | None:
    """Return the mean time between recently bought labels, if there are enough of them."""
    now, latest = timezone.now(), project.labels.order_by("-pk").values_list("price", "updated_at")
    times = [
        at for price, at in latest[:_PACE_LABELS] if price is not None and now - at < _PACE_TIME
    ]
    return (now - min(times)) / len(times) if len(times) >= _LEAST_CLOSED else None
