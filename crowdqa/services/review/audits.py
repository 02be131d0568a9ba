"""Measuring the export's accuracy, by answering a random sample of it blind."""

import secrets
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from inference.analysis.sampling import share_interval, shuffled

from ...db.bulk import batched
from ...kinds import Question
from ...models import Audit, AuditItem, Claim, Consensus, Gold, Project
from ..errors import ConflictError, InvalidError
from ..tasks import gold
from . import blind, claims

MOST_TASKS = 2000


class AuditSummary(NamedTuple):
    """The outcome of an audit. Its shares are of all closed tasks, with gold counted as right."""

    audit: Audit
    question: Question
    answered: int
    right: int
    unclear: int
    accuracy: float | None
    low: float
    high: float
    claimed: float


def start(*, project: Project, size: int, question: Question | None = None) -> None:
    """Start an audit of one question. If an audit is under way, that one goes on instead."""
    if not 1 <= size <= MOST_TASKS:
        raise InvalidError("size", f"Give from 1 to {MOST_TASKS:,} tasks.")
    question = blind.question_of(project, question)
    keyed = project.tasks.filter(gold.on(question))
    answered = project.estimates.filter(question=question.id, applies=True).exclude(label="")
    closed = answered.exclude(task__consensus__closed="").exclude(closed=Consensus.Closed.GOLD)
    by_crowd = closed.exclude(task__in=keyed.values("pk"))
    rows = list(by_crowd.order_by("task_id").values_list("task", "label", "confidence"))
    if not rows:
        raise ConflictError("The crowd has closed no task yet, so there is nothing to audit.")
    with suppress(IntegrityError), transaction.atomic():
        audit = project.audits.create(
            question=question.id,
            population=len(rows),
            claimed=sum(confidence or 0 for *_, confidence in rows) / len(rows),
            gold=keyed.count(),
        )
        drawn = shuffled(secrets.token_hex(), len(rows))[:size]
        for batch in batched(rows[number] for number in drawn):
            AuditItem.objects.bulk_create(
                AuditItem(audit=audit, task_id=pk, label=label) for pk, label, _ in batch
            )


def under_way(project: Project) -> Audit | None:
    return project.audits.filter(finished=False).first()


def take_next(audit: Audit, user: Any) -> AuditItem | None:
    """Claim the first unanswered task that no colleague has, so that the sample stays random."""
    free = unanswered(audit).exclude(task__in=claims.of_others(user))[:10]
    return blind.take_first(free, audit.project, user)


def unanswered(audit: Audit) -> QuerySet[AuditItem]:
    return audit.items.filter(answered=False, task__isnull=False).order_by("pk")


@transaction.atomic
def answer(*, item: AuditItem, choice: Any, user: Any, shown_at: datetime | None = None) -> None:
    """Record an auditor's answer, which becomes gold.

    An empty `choice` says that the auditor can't tell, and takes any earlier answer back.
    """
    name, audit = user.get_username(), Audit.objects.select_for_update().filter(pk=item.audit_id)
    stored = AuditItem.objects.filter(
        pk=item.pk, audit=audit.filter(finished=False).first()
    ).first()
    if stored is None or (task := stored.task) is None:
        raise ConflictError("This audit has ended, or the task is gone.")
    blind.check_is_free(stored, user)
    mine = Claim.objects.filter(task=task, reviewer=name).exists()
    if not (stored.answered or mine or stored == take_next(stored.audit, user)):
        raise ConflictError("Tasks are audited in order, or the sample would not be random.")
    question, source = stored.audit.question, Gold.Source.AUDIT
    blind.record(
        item=stored,
        task=task,
        question=question,
        choice=choice,
        user=user,
        source=source,
        shown_at=shown_at,
    )


@transaction.atomic
def finish(*, audit: Audit) -> None:
    """End an audit. Tasks not yet reached are dropped, which leaves a smaller random sample."""
    row = Audit.objects.select_for_update().filter(pk=audit.pk, finished=False)
    if not row.first():
        return
    if last := audit.items.filter(answered=True).order_by("pk").last():
        audit.items.filter(pk__gt=last.pk).delete()
        row.update(finished=True)
    else:
        row.delete()


def results(project: Project, most: int = 10) -> list[AuditSummary]:
    """Return the summaries of the project's finished audits, the newest first."""
    return [
        result_of(audit) for audit in project.audits.filter(finished=True).order_by("-pk")[:most]
    ]


def result_of(audit: Audit) -> AuditSummary:
    question = audit.project.form.by_id[audit.question]
    pairs = list(audit.items.values_list("label", "answer"))
    answered, unclear = len(pairs), sum(not answer for _, answer in pairs)
    right = sum(question.agrees(label, answer) for label, answer in pairs if answer)

    def overall(share: float) -> float:
        return (share * audit.population + audit.gold) / (audit.population + audit.gold)

    # Tasks that the auditor could not judge may be all wrong, or all right.
    return AuditSummary(
        audit,
        *(question, answered, right, unclear),
        accuracy=overall(right / (answered - unclear)) if answered > unclear else None,
        low=overall(share_interval(right, answered, audit.population)[0]),
        high=overall(share_interval(right + unclear, answered, audit.population)[1]),
        claimed=overall(audit.claimed),
    )
