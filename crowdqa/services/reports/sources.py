"""Each model beside the people: how often it is right, what it gets wrong, and what it cost."""

from collections import defaultdict
from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Count, QuerySet
from django.utils import timezone

from ...kinds import Question
from ...models import Batch, Project, Source, SourceSkill, SourceSummary
from ...models.batch import Support
from ...models.source_skill import BatchReport
from ..ledger import money

_WARN_FOR, _LATEST = timedelta(days=7), 20


class Row(NamedTuple):
    source: Source
    skill: SourceSkill


class Comparison(NamedTuple):
    """How the models and the people do on one question, as of the last full fit."""

    question: Question
    people: SourceSummary
    models: list[Row]  # The most accurate comes first.
    failures: list[Batch]  # The batches that checks have lately refuted, or ceased to support.

    @property
    def reopened(self) -> int:
        return sum(batch.reopened for batch in self.failures)

    @property
    def failed_tasks(self) -> int:
        return sum(batch.sample.population for batch in self.failures)


class BatchRow(NamedTuple):
    batch: Batch
    sources: list[Source]
    report: BatchReport

    @property
    def answered(self) -> int:
        return self.report.answered

    @property
    def awaits_checks(self) -> bool:
        is_undecided = self.batch.support in (Support.WAITING, Support.NONE)
        return is_undecided and self.answered < self.batch.sample.size

    @property
    def agreed(self) -> int | None:
        """How many checks bear the models out. Until all are in, that would give answers away."""
        return self.report.agreed if self.answered and not self.awaits_checks else None


class Spending(NamedTuple):
    answers: int
    cost: Decimal

    @property
    def each(self) -> Decimal:
        return self.cost / max(self.answers, 1)


def comparisons(project: Project) -> list[Comparison]:
    """Return a comparison for each question whose predictions the job has seen."""
    summaries = SourceSummary.objects.filter(project=project).defer("state")
    people = {summary.question: summary for summary in summaries}
    if not people:
        return []
    rows = defaultdict(list)
    skills = SourceSkill.objects.filter(project=project).exclude(source__retired=True)
    for skill in sorted(skills.select_related("source").order_by("source"), key=_rank):
        rows[skill.question].append(Row(skill.source, skill))
    found = (q for q in project.form.inferred if q.id in people and rows[q.id])
    failed = _batches(project).filter(failed_at__gt=timezone.now() - _WARN_FOR)
    failures = defaultdict(list)
    for batch in failed.exclude(support=Support.SUPPORTED):
        failures[batch.sample.question].append(batch)
    return [Comparison(q, people[q.id], rows[q.id], failures[q.id]) for q in found]


def batches(project: Project, comparison: Comparison) -> list[BatchRow]:
    """Return a question's latest batches, and those that have lately failed, newest first."""
    reports = list(map(BatchReport._make, comparison.people.batches))
    wanted = {one.batch for one in reports[-_LATEST:]}
    wanted.update(sorted(batch.pk for batch in comparison.failures)[-_LATEST:])
    stored = _batches(project).in_bulk(wanted)
    return [
        BatchRow(
            stored[one.batch],
            [row.source for row in comparison.models if row.source.pk in one.sources],
            one,
        )
        for one in reversed(reports)
        if one.batch in stored
    ]


def _batches(project: Project) -> QuerySet[Batch]:
    return Batch.objects.filter(sample__project=project).select_related("sample")


def _rank(skill: SourceSkill) -> float:
    return -(skill.accuracy or 0)


def spending(project: Project) -> dict[Source, Spending]:
    """Return what each source has answered and cost, oldest first. The text model is left out."""
    counts = dict(project.predictions.values_list("source").annotate(count=Count("*")))
    sources = project.sources.filter(is_text_model=False).order_by("pk")
    return {source: Spending(counts.get(source.pk, 0), source.cost) for source in sources}


def people_spending(project: Project) -> Spending:
    return Spending(money.bought(project), money.cost(project))
