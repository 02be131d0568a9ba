"""How workers have behaved: their skill, record on gold, speed and favourite answer."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from math import exp, hypot
from typing import Any, NamedTuple

from django.db.models import Avg, Count, F, FloatField, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Ln

from ...kinds import Question
from ...models import Label, Project, QuestionSkill, QuestionSummary, Worker
from ..ledger import money

# A worker leans to an answer by giving it this much more often than the whole crowd does.
_LEANING, _LEAST_LABELS = 0.2, 10
_SOME_SECONDS = 0.01  # This is added to each time, to keep its logarithm finite.


class Leaning(NamedTuple):
    """An answer that a worker gives much more often than the crowd does."""

    question: Question
    choice: str
    own_share: float
    crowd_share: float


@dataclass
class WorkerStats:
    """One worker's figures over all questions. Means are weighted by the number of answers."""

    owed: Decimal
    labels: int = 0
    seconds: float | None = None  # A geometric mean, which a lunch break barely moves.
    gold_seen: int = 0
    gold_right: int = 0
    leaning: Leaning | None = None  # The strongest one.
    skills: list[QuestionSkill] = field(default_factory=list)

    @property
    def accuracy(self) -> float | None:
        answers = sum(skill.labels for skill in self.skills)
        return sum(one.accuracy * one.labels for one in self.skills) / answers if answers else None

    @property
    def ability(self) -> tuple[float, float] | None:
        """The mean ability and its deviation, over the questions that measure one."""
        measured = [skill for skill in self.skills if skill.ability is not None]
        if not (answers := sum(skill.labels for skill in measured)):
            return None
        mean = sum((skill.ability or 0) * skill.labels for skill in measured) / answers
        return mean, hypot(*((one.ability_sd or 0) * one.labels for one in measured)) / answers


def mean_skill(name: str) -> Subquery:
    """Return an expression for a worker's mean `accuracy` or `ability`, to sort workers by."""
    known = {"labels__gt": 0, f"{name}__isnull": False}
    skills = QuestionSkill.objects.filter(worker=OuterRef("pk"), **known).values("worker")
    mean = Sum(F(name) * F("labels"), output_field=FloatField()) / Sum("labels")
    return Subquery(skills.annotate(mean=mean).values("mean"))


def of(workers: Sequence[Worker]) -> dict[int, WorkerStats]:
    """Return the figures of a page of workers. More workers take no more queries."""
    earnings = money.with_earnings(Worker.objects.filter(pk__in=[row.pk for row in workers]))
    owed = dict(earnings.values_list("pk", "owed"))
    found = {worker.pk: WorkerStats(owed.get(worker.pk, Decimal(0))) for worker in workers}
    for skill in QuestionSkill.objects.filter(worker__in=found, labels__gt=0).defer("state"):
        found[skill.worker_id].skills.append(skill)
    timed = Q(seconds__gte=0)
    totals = (
        Label.objects.filter(worker__in=found)
        .values_list("worker")
        .annotate(count=Count("*"), log=Avg(Ln(F("seconds") + _SOME_SECONDS), filter=timed))
    )
    for pk, count, log_seconds in totals:
        found[pk].labels = count
        found[pk].seconds = None if log_seconds is None else exp(log_seconds) - _SOME_SECONDS

    projects = Project.objects.in_bulk({worker.project_id for worker in workers})
    summaries = QuestionSummary.objects.filter(project__in=projects).defer("crowd", "standings")
    crowd_shares = {(row.project_id, row.question): row.label_shares for row in summaries}
    # Projects number their questions alike, so each id takes the same queries for all of them.
    asked: dict[int, dict[int, Question]] = defaultdict(dict)
    for worker in workers:
        for question in projects[worker.project_id].form.inferred:
            asked[question.id][worker.pk] = question
    for question_id, by_worker in asked.items():
        _check_against_gold(found, by_worker)
        usual = {row.pk: crowd_shares.get((row.project_id, question_id), {}) for row in workers}
        comparable = {pk: question for pk, question in by_worker.items() if usual[pk]}
        for pk, leaning in _leanings(comparable, usual):
            found[pk].leaning = max(leaning, found[pk].leaning or leaning, key=_strength)
    return found


def _answers(by_worker: dict[int, Question]) -> QuerySet[Any]:
    """Return these workers' labels, with their answers to questions of one id as `cell`."""
    cell = Label.cell_of(next(iter(by_worker.values())))
    return Label.objects.filter(worker__in=by_worker).annotate(cell=cell).exclude(cell=None)


def _check_against_gold(found: dict[int, WorkerStats], by_worker: dict[int, Question]) -> None:
    question_id = next(iter(by_worker.values())).id
    keyed = _answers(by_worker).filter(task__gold__question=question_id)
    tally = keyed.values_list("worker", "cell", "task__gold__cell").annotate(count=Count("*"))
    for pk, cell, known, count in tally:
        found[pk].gold_seen += count
        found[pk].gold_right += count * by_worker[pk].agrees(cell, known)


def _leanings(
    by_worker: dict[int, Question], usual: dict[int, dict[str, float]]
) -> Iterator[tuple[int, Leaning]]:
    """Yield the workers who lean to an answer. `usual` has the shares in each one's crowd."""
    if not by_worker:
        return
    said: dict[int, Counter[str]] = defaultdict(Counter)
    for pk, cell, count in _answers(by_worker).values_list("worker", "cell").annotate(Count("pk")):
        said[pk][cell] = count
    for pk, own in said.items():
        candidates = (
            Leaning(by_worker[pk], choice, own[choice] / own.total(), share)
            for choice, share in usual[pk].items()
        )
        leaning = max(candidates, key=_strength)
        # Where nearly everyone gives one answer, there is little room to give it more often.
        least = min(_LEANING, 0.9 * (1 - leaning.crowd_share))
        if own.total() >= _LEAST_LABELS and _strength(leaning) >= least > 0:
            yield pk, leaning


def _strength(leaning: Leaning) -> float:
    return leaning.own_share - leaning.crowd_share
