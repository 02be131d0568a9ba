"""A certification's frozen copy of the results, and the rows of the export that it certifies."""

import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from django.db.models import Case, F, FilteredRelation, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce, NullIf

from inference.certification.run import Outcome

from ...db import bulk, statistics
from ...db.paging import paged
from ...formats import certificate
from ...formats.certificate import Row, Status
from ...kinds import Question, TaskContent
from ...models import Certification, Gold, Project, Sample, SampleItem
from ..samples import independence

# A confidence is frozen with this many decimals, which is few enough to survive a spreadsheet.
_DIGITS = 4
# Gold from these sources needs no check. Gold from the consensus was never looked at, and gold from
# review was decided with the result in view.
AS_GOOD_AS_A_CHECK = (Gold.Source.GIVEN, Gold.Source.AUDIT, Gold.Source.CERTIFY)
_ROW = ("key", "label", "confidence", "gold", "answered", "answer")

# This judges a check, given the task's key, its frozen label and the reviewer's answer.
Judge = Callable[[str, str, str], Outcome]


class FrozenAnswer(NamedTuple):
    task: int
    key: str
    label: str
    confidence: float
    gold: bool


class Results(NamedTuple):
    answers: list[FrozenAnswer]  # These are in the order of their keys.
    left_out: int  # The number of tasks that have no answer.
    set_aside: int


def results_now(project: Project, question: Question, checker: Any = None) -> Results:
    """Return each task's answer to the question, setting aside any that `checker` may not check.

    It is a single query, so it sees one snapshot even inside the transaction that stores the rows.
    """
    inferred = Q(estimates__question=question.id, estimates__applies=True)
    tasks: QuerySet = project.tasks.annotate(
        inferred=FilteredRelation("estimates", condition=inferred),
        known=FilteredRelation("gold", condition=Q(gold__question=question.id)),
        allowed=independence.may_check(checker, question.id) if checker else Value(True),
    )
    fields = ("inferred__label", "inferred__confidence", "known__cell", "known__source", "allowed")
    found, left_out, set_aside = [], 0, 0
    rows = tasks.values_list("pk", "key", *fields)
    for task, key, label, confidence, gold, source, allowed in rows:
        is_checked = source in AS_GOOD_AS_A_CHECK
        if not (gold or label):
            left_out += 1
        elif not (allowed or is_checked):
            set_aside += 1
        elif gold:  # Gold may be newer than the model.
            found.append(FrozenAnswer(task, key, gold, 1.0, is_checked))
        else:
            found.append(FrozenAnswer(task, key, label, round(confidence or 0.0, _DIGITS), False))
    return Results(sorted(found, key=lambda result: result.key), left_out, set_aside)


def store(*, project: Project, question: Question, results: list[FrozenAnswer]) -> Sample:
    """Store the results as a sample, of which nothing is drawn yet."""
    sample = project.samples.create(
        question=question.id,
        purpose=Sample.Purpose.CERTIFICATION,
        population=len(results),
        size=0,
        gold=0,
        claimed=sum(result.confidence for result in results) / len(results),
    )
    bulk.copy(SampleItem, ("sample", *FrozenAnswer._fields), ((sample.pk, *r) for r in results))
    statistics.refresh(SampleItem)
    return sample


def text_for(question: Question) -> Case | Value:
    """Return the expression for the text that `rule_of` needs in order to judge an item."""
    return Case(When(edited=False, then="task__text")) if question.reads_text else Value("")


def rule_of(question: Question, text: str | None) -> Callable[[str, str], bool]:
    """Return the function that says whether a label is right, given the reviewer's answer.

    The text is None if the question reads it, and the task has been edited or deleted. Then only
    the very same answer is known to be right.
    """
    return operator.eq if text is None else question.for_task(TaskContent(text)).agrees


def judge_of(sample: Sample, question: Question) -> Judge:
    """Return the judge of a sample's checks, as they stand before a certificate is issued."""
    texts = dict(sample.items.filter(answered=True).values_list("key", text_for(question)))

    def judge(key: str, label: str, answer: str) -> Outcome:
        return certificate.outcome(label, answer, rule_of(question, texts[key]))

    return judge


def amendments(items: QuerySet[SampleItem], question: Question) -> dict[int, Row]:
    """Return the export's rows, by their items' ids, where a task's gold has changed them."""
    gold = Gold.objects.filter(task=OuterRef("task"), question=question.id)
    gold = gold.exclude(source=Gold.Source.CONSENSUS)
    present: QuerySet = items.exclude(task=None).annotate(
        cell=Coalesce(Subquery(gold.values("cell")), Value("")),
        source=Subquery(gold.values("source")),
    )
    changed = present.filter(Q(gold=True) | ~Q(cell="")).exclude(cell=exported_label())

    def amended(cell: str, source: str | None, text: str | None, *values: Any) -> Row:
        rule = rule_of(question, text)
        row = _row(lambda _, label, answer: certificate.outcome(label, answer, rule), *values)
        return certificate.amended(row, cell, is_check=source in AS_GOOD_AS_A_CHECK, is_right=rule)

    rows = changed.values_list("pk", "cell", "source", text_for(question), *_ROW)
    return {pk: amended(*values) for pk, *values in rows}


def exported_label() -> Coalesce:
    """Return the expression for an item's label in the export, before any amendment."""
    return Coalesce(NullIf(F("answer"), Value("")), F("label"))


def export_rows(certification: Certification, judge: Judge) -> Iterator[Row]:
    """Yield the export's rows in the order of their keys, which is how they were stored."""
    for values in paged(certification.sample.items.all(), _ROW):
        row = _row(judge, *values)
        label, status = certification.amendments.get(row.task, (row.label, row.status))
        yield row._replace(label=label, status=Status(status))


def _row(
    judge: Judge, key: str, label: str, confidence: float, gold: bool, answered: bool, answer: str
) -> Row:
    if gold or not answered:
        return Row(key, label, Status.GOLD if gold else Status.UNCHECKED, label, confidence)
    return Row(
        key, answer or label, certificate.status_of(judge(key, label, answer)), label, confidence
    )
