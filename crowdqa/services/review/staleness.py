"""How far a project has moved on from its certificates."""

from collections.abc import Iterator
from datetime import datetime
from functools import cache
from itertools import islice
from typing import NamedTuple

from django.db.models import Count, F, Max, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce

from ...db.lookups import OneOf
from ...db.paging import paged
from ...kinds import Question
from ...models import Certification, Estimate, Gold, ModelState, Project
from .. import snapshots
from ..forms import choices
from . import certificates, frozen

_COUNTS_KEPT = 256


class ChangeCounts(NamedTuple):
    """The numbers of tasks that have changed in each way since a certificate was issued."""

    answers: int  # These tasks' answers are no longer the certified ones.
    edited: int
    deleted: int
    added: int  # This does not count the tasks that were left out of the certificate.


class Standing(NamedTuple):
    """A question's latest certificate, and whether it still describes the project's results."""

    question: Question
    certification: Certification
    is_current: bool
    # If only a few tasks have changed, the certificate still implies this accuracy for the results.
    at_least: float | None = None


def changes_since(certification: Certification) -> ChangeCounts:
    """Count the tasks that differ between an issued certificate and the project as it is now."""
    with snapshots.reading(certification.project) as project:
        differences = list(_differences(certification, project))
        answers = sum(answer for answer, _ in differences)
        edited = sum(edit for _, edit in differences)
        return ChangeCounts(
            answers, edited, *_deleted_and_added(certification, project.tasks.count())
        )


def standings(project: Project) -> list[Standing]:
    """Return the standing of each question that has a certificate."""
    issued = project.certifications.filter(state=Certification.State.ISSUED)
    latest = issued.values("sample__question").annotate(last=Max("pk")).values("last")
    rows = issued.filter(pk__in=latest).select_related("sample").defer("card")
    found = {one.sample.question: one for one in rows}
    return [
        _standing(one, project, question)
        for question in project.form.inferred
        if (one := found.get(question.id))
    ]


def _standing(certification: Certification, project: Project, question: Question) -> Standing:
    made = certificates.of(certification)
    out_of_date = Standing(question, certification, is_current=False)
    allowance, tasks = made.counts.most_wrong, project.tasks.count()
    deleted, added = _deleted_and_added(certification, tasks)
    if made.tolerance != question.tolerance or deleted + added > allowance:
        return out_of_date
    changed = _count_changed(certification, project, made.fingerprint, most=allowance + 1)
    if not (changed or deleted or added):
        return Standing(question, certification, is_current=True)
    # At worst, all the tasks that have changed, or that the certificate lacks, are wrong.
    unchanged = made.counts.tasks - deleted - changed
    if deleted + tasks - unchanged > allowance or not tasks:
        return out_of_date
    return out_of_date._replace(at_least=max(1000 * (unchanged - allowance) // tasks, 0) / 1000)


# The Overview asks every few seconds, so a process remembers each count until anything changes.
_counts: dict[tuple[object, ...], int] = {}


def _count_changed(
    certification: Certification, project: Project, fingerprint: str, *, most: int
) -> int:
    key = fingerprint, certification.pk, *_last_changes(project)
    count = None if project.changes.exists() else _counts.get(key)
    if count is None:
        count = len(list(islice(filter(any, _differences(certification, project)), most)))
        if len(_counts) >= _COUNTS_KEPT:
            _counts.clear()
        _counts[key] = count
    return count


def _last_changes(project: Project) -> tuple[object, ...]:
    """Return values of which one changes with any edit of a task, and any update of the results."""
    fitted = ModelState.objects.filter(pk=project.pk).values_list("updated_at", flat=True).first()
    return fitted, *project.consensuses.aggregate(Max("updated_at"), Count("pk")).values()


def _deleted_and_added(certification: Certification, tasks: int) -> tuple[int, int]:
    deleted = certification.sample.items.filter(task=None).count()
    known = (
        certification.sample.population - deleted + certification.left_out + certification.set_aside
    )
    return deleted, max(tasks - known, 0)


def _differences(certification: Certification, project: Project) -> Iterator[tuple[bool, bool]]:
    """Yield whether the answer has changed and whether the task was edited, for each suspect."""
    question_id, amendments = certification.sample.question, certification.amendments
    question, made = project.form.by_id.get(question_id), certificates.of(certification)

    @cache
    def renamed(cell: str) -> str:
        return choices.renamed_since(project, question, cell, made.issued_at) if question else cell

    rows = _with_present_answers(certification)
    if not _has_renames(project, made.issued_at):
        # The database can then find the few rows that may differ.
        same = Q(now=F("certified"), key=F("task__key"), edited=False)
        rows = rows.filter(~same | Q(OneOf(F("key"), list(amendments))))
    fields = ("key", "task__key", "task__choices", "edited", "certified", "now")
    for key, key_now, own_choices, edited, label, now in paged(rows, fields):
        certified = amendments[key][0] if key in amendments else label
        keeps_names = str(question_id) in own_choices
        yield now != (certified if keeps_names else renamed(certified)), edited or key != key_now


def _with_present_answers(certification: Certification) -> QuerySet:
    own = Q(task=OuterRef("task"), question=certification.sample.question)
    gold = Subquery(Gold.objects.filter(own).values("cell"))
    inferred = Subquery(Estimate.objects.filter(own, applies=True).values("label"))
    return certification.sample.items.exclude(task=None).annotate(
        certified=frozen.exported_label(), now=Coalesce(gold, inferred, Value(""))
    )


def _has_renames(project: Project, since: datetime) -> bool:
    edits = project.choice_edits
    return any(renames and datetime.fromisoformat(when) > since for when, renames, _ in edits)
