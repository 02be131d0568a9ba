"""Audits: samples of the closed tasks that have a fixed size, and a result that never changes."""

from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet

from inference.analysis.sampling import share_interval

from ...kinds import Question
from ...models import Project, Sample, SampleItem
from ..samples import accuracy, drawing, strata


class AuditSummary(NamedTuple):
    """The outcome of an audit. Its shares are of all closed tasks, with gold counted as right."""

    audit: Sample
    question: Question
    answered: int
    right: int
    unclear: int  # The reviewer could not tell on these of the answered tasks.
    unanswered: int  # These tasks came before the last answered one, and got no answer.
    accuracy: float | None
    low: float
    high: float
    claimed: float


def of(project: Project) -> QuerySet[Sample]:
    return project.samples.filter(purpose=Sample.Purpose.AUDIT)


def start(
    *, project: Project, size: int, question: Question | None = None, user: Any = None
) -> Sample:
    """Start an audit of one question. If an audit is under way, that one goes on instead."""
    return drawing.audit(project=project, size=size, question=question, user=user)


def under_way(project: Project) -> Sample | None:
    return of(project).filter(finished=False).first()


def unanswered(audit: Sample) -> QuerySet[SampleItem]:
    return drawing.unanswered(audit.items.all())


@transaction.atomic
def finish(*, audit: Sample) -> None:
    """End an audit. Tasks not yet reached are dropped, which leaves a smaller random sample."""
    row = Sample.objects.select_for_update().filter(pk=audit.pk, finished=False)
    if not row.first():
        return
    given = audit.items.filter(answered=True)
    # An answer from before the audit says nothing of how far the audit has come.
    given = given.filter(Q(answered_at=None) | Q(answered_at__gte=audit.created_at))
    if last := given.order_by("lot", "pk").last():
        later = audit.items.filter(Q(lot__gt=last.lot) | Q(lot=last.lot, pk__gt=last.pk))
        if later.filter(answered=False).exists():
            later.delete()
        row.update(finished=True, size=audit.items.count())
    else:
        row.delete()


def results(project: Project, most: int = 10) -> list[AuditSummary]:
    """Return the summaries of the project's finished audits, the newest first."""
    return list(map(result_of, of(project).filter(finished=True).order_by("-pk")[:most]))


def result_of(audit: Sample) -> AuditSummary:
    question = audit.project.form.by_id[audit.question]
    members = list(strata.members_of(audit.items.filter(answered=True), question))
    _, answered, right, unclear = accuracy.tally(audit.population, members, question)
    skipped = audit.size - answered

    def overall(share: float) -> float:
        return (share * audit.population + audit.gold) / (audit.population + audit.gold)

    # The tasks that nobody judged may be all wrong, or all right.
    return AuditSummary(
        audit,
        *(question, answered, right, unclear, skipped),
        accuracy=overall(right / (answered - unclear)) if answered > unclear else None,
        low=overall(share_interval(right, audit.size, audit.population)[0]),
        high=overall(share_interval(right + unclear + skipped, audit.size, audit.population)[1]),
        claimed=overall(audit.claimed),
    )
