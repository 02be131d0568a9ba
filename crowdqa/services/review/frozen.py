"""A certification's frozen copy of the results, and how the project has moved on from it."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from django.db.models import FilteredRelation, Q, QuerySet

from inference.certification.run import Outcome

from ...db import bulk, statistics
from ...db.paging import paged
from ...formats import certificate
from ...formats.certificate import Row, Status
from ...kinds import Question
from ...models import Certification, FrozenResult, Gold, Project
from .. import snapshots
from ..forms import choices

# A confidence is frozen with this many decimals, which is few enough to survive a spreadsheet.
_DIGITS = 4


class FrozenAnswer(NamedTuple):
    task: int
    key: str
    label: str
    confidence: float
    gold: bool


def results_now(project: Project, question: Question) -> tuple[list[FrozenAnswer], int]:
    """Return each task's answer to the question in the order of keys, and how many have none.

    It is a single query, so it sees one snapshot even inside the transaction that stores the rows.
    """
    inferred = Q(estimates__question=question.id, estimates__applies=True)
    tasks: QuerySet = project.tasks.annotate(
        inferred=FilteredRelation("estimates", condition=inferred),
        known=FilteredRelation("gold", condition=Q(gold__question=question.id)),
    )
    fields = ("inferred__label", "inferred__confidence", "known__cell", "known__source")
    found, left_out = [], 0
    for task, key, label, confidence, gold, source in tasks.values_list("pk", "key", *fields):
        # Gold may be newer than the model. If it was taken from the consensus, nobody checked it.
        if gold:
            found.append(FrozenAnswer(task, key, gold, 1.0, source != Gold.Source.CONSENSUS))
        elif label:
            found.append(FrozenAnswer(task, key, label, round(confidence or 0.0, _DIGITS), False))
        else:
            left_out += 1
    return sorted(found, key=lambda result: result.key), left_out


def store(*, certification: Certification, results: list[FrozenAnswer]) -> None:
    names = ("certification", "answered", "answer", "auditor", *FrozenAnswer._fields)
    bulk.copy(FrozenResult, names, ((certification.pk, False, "", "", *row) for row in results))
    statistics.refresh(FrozenResult)


def export_rows(
    certification: Certification, outcome: Callable[[str, str, str], Outcome]
) -> Iterator[Row]:
    """Yield the export's rows in the order of their keys, which is how they were stored.

    `outcome` judges a check, given the task's key, its frozen label and the reviewer's answer.
    """
    fields = ("key", "label", "confidence", "gold", "answered", "answer")
    for key, label, confidence, gold, answered, answer in paged(certification.items.all(), fields):
        status = Status.GOLD if gold else Status.UNCHECKED
        if answered:
            status = certificate.status_of(outcome(key, label, answer))
        yield Row(key, answer or label, status, label, confidence)


class ChangeCounts(NamedTuple):
    """The numbers of tasks that have changed in each way since a certificate was issued."""

    answers: int  # These tasks' answers are no longer the certified ones.
    edited: int
    deleted: int
    added: int  # This does not count the tasks that were left out for want of an answer.


def changes_since(certification: Certification) -> ChangeCounts:
    """Count the tasks that differ between an issued certificate and the project as it is now."""
    with snapshots.reading(certification.project) as project:
        return _changes(certification, project)


def _changes(certification: Certification, project: Project) -> ChangeCounts:
    question = project.form.by_id.get(certification.question)
    now = {row.task: row.label for row in results_now(project, question)[0]} if question else {}
    answers = edited = present = 0
    issued_at = certificate.read_certificate(certification.certificate.encode()).issued_at

    @cache
    def renamed(cell: str) -> str:
        return choices.renamed_since(project, question, cell, issued_at) if question else cell

    fields = ("task", "key", "task__key", "task__choices", "edited", "label", "answer")
    rows = paged(certification.items.exclude(task=None), fields)
    for task, key, key_now, own_choices, was_edited, label, answer in rows:
        present += 1
        edited += was_edited or key != key_now
        keeps_names = str(certification.question) in own_choices
        answers += now.get(task) != ((answer or label) if keeps_names else renamed(answer or label))
    added = max(project.tasks.count() - present - certification.left_out, 0)
    return ChangeCounts(answers, edited, certification.size - present, added)
