"""What a project has saved, against the labels a task that its requester would otherwise buy."""

from decimal import Decimal
from typing import NamedTuple

from django.db.models import F, OuterRef, Q, Sum
from django.db.models.functions import Least
from django.db.models.lookups import GreaterThan

from ...db.lookups import count_of
from ...models import Consensus, Gold, Prediction, Project
from ..ledger import money
from ..predictions import sources


class Savings(NamedTuple):
    """Either amount is below 0 if the project has taken more than it is compared with."""

    overlap: int
    tasks: int  # These tasks are done, and would have taken `overlap` labels each.
    labels: int
    money: Decimal | None  # It is net of what models have cost, and None if labels have no price.


def of(project: Project) -> Savings | None:
    """Return the savings so far, or None if the requester has given nothing to compare with.

    Every label that was ever bought or imported counts against them, even if it has been set aside.
    """
    if not (overlap := project.compared_overlap):
        return None
    given = Gold.objects.filter(task=OuterRef("pk"), source=Gold.Source.GIVEN)
    is_known = Q(closed=Consensus.Closed.GOLD) & (
        Q(task__practice=True) | Q(GreaterThan(count_of(given), F("gold_count") - 1))
    )
    # This doesn't ask why a task closed, since a check or a review turns that reason into gold.
    predicted = GreaterThan(count_of(Prediction.objects.counted().filter(task=OuterRef("pk"))), 0)
    is_done = ~Q(closed="") & (Q(labels__gte=project.min_labels) | Q(predicted))
    unknown = project.consensuses.exclude(is_known)
    tasks = unknown.filter(is_done).count()
    # The other tasks have saved nothing yet, but their first labels would have been bought anyway.
    anyway = unknown.exclude(is_done).aggregate(labels=Sum(Least("labels", overlap), default=0))
    bought = money.bought(project)
    imported = sum(
        rows.filter(price=None).count() for rows in (project.labels, project.former_labels)
    )
    saved = tasks * overlap + anyway["labels"] - bought - imported
    price = money.cost(project) / bought if bought else project.price
    return Savings(overlap, tasks, saved, saved * price - sources.cost(project) if price else None)
