"""What has been bought, and what is owed for it. Deleting a task changes neither."""

from decimal import Decimal
from typing import Any

from django.db.models import (
    BigIntegerField,
    ExpressionWrapper,
    F,
    OuterRef,
    QuerySet,
    Subquery,
    Sum,
)
from django.db.models.functions import Cast, Coalesce, Round
from django.utils import timezone

from ...db import queries
from ...db.amounts import PLACES, as_money
from ...db.lookups import count_of
from ...models import Assignment, Label, Project, Worker


class _Amount(BigIntegerField):
    def from_db_value(self, value: int | None, *_: Any) -> Decimal:
        return as_money(value or 0)


def _units(field: str) -> Cast:
    return Cast(Round(F(field) * 10**PLACES), BigIntegerField())


def _leases(**whose: OuterRef) -> Subquery:
    return count_of(Assignment.objects.filter(state=Assignment.State.LEASED, **whose))


def with_bought(projects: QuerySet[Project]) -> QuerySet[Any]:
    """Annotate projects with `bought`: the places taken under the budget, minus live leases."""
    return projects.annotate(bought=F("ledger__spent") - _leases(worker__project=OuterRef("pk")))


def with_earnings(workers: QuerySet[Worker]) -> QuerySet[Any]:
    """Annotate workers with `bought`, a number of labels, and `owed`, a Decimal."""
    labels = Label.objects.filter(worker=OuterRef("pk")).values("worker")
    prices = Coalesce(Subquery(labels.annotate(sum=Sum(_units("price"))).values("sum")), 0)
    return workers.annotate(
        bought=F("spent") - _leases(worker=OuterRef("pk")),
        owed=ExpressionWrapper(prices + _units("owed_for_deleted"), _Amount()),
    )


def earnings(worker: Worker) -> tuple[int, Decimal]:
    """Return one worker's labels bought and amount owed, quickly enough for every label."""
    [(count, units)] = queries.rows("earnings", worker=worker.pk) or [(0, 0)]
    return count, as_money(units)


def bought(project: Project) -> int:
    return int(with_bought(Project.objects.filter(pk=project.pk)).values_list("bought").get()[0])


def cost(project: Project) -> Decimal:
    return sum(with_earnings(project.workers.all()).values_list("owed", flat=True), Decimal(0))


def paid_for(labels: QuerySet[Label]) -> Decimal:
    return Decimal(labels.aggregate(sum=Sum(_units("price"), output_field=_Amount()))["sum"])


def keep_owed(*, labels: QuerySet[Label]) -> None:
    """Move what is owed for these labels onto their workers. Call it before deleting them."""
    sums = labels.exclude(price=None).values_list("worker")
    for pk, owed in list(sums.annotate(owed=Sum(_units("price"), output_field=_Amount()))):
        Worker.objects.filter(pk=pk).update(
            owed_for_deleted=F("owed_for_deleted") + owed, changed_at=timezone.now()
        )
