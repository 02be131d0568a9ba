"""Each model beside the people: how often it is right, what it gets wrong, and what it cost."""

from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Count

from ...kinds import Question
from ...models import Project, Source, SourceSkill, SourceSummary
from ..ledger import money


class Row(NamedTuple):
    source: Source
    skill: SourceSkill


class Comparison(NamedTuple):
    """How the models and the people do on one question, as of the last full fit."""

    question: Question
    people: SourceSummary
    models: list[Row]  # The most accurate comes first.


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
    return [Comparison(question, people[question.id], rows[question.id]) for question in found]


def _rank(skill: SourceSkill) -> float:
    return -(skill.accuracy or 0)


def spending(project: Project) -> dict[Source, Spending]:
    """Return what each source has answered and cost, oldest first. The text model is left out."""
    counts = dict(project.predictions.values_list("source").annotate(count=Count("*")))
    sources = project.sources.filter(is_text_model=False).order_by("pk")
    return {source: Spending(counts.get(source.pk, 0), source.cost) for source in sources}


def people_spending(project: Project) -> Spending:
    return Spending(money.bought(project), money.cost(project))
