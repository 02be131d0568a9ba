"""How workers have behaved: their record on gold, their speed and their favourite answer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from math import exp

from django.db.models import Count, F, Q, QuerySet, Sum
from django.db.models.functions import Ln

from ...kinds import Question
from ...models import Label, Project, Summary, Worker
from ..ledger import money

# A worker leans to an answer by giving it this much more often than the whole crowd does.
_LEANING, _LEAST_LABELS = 0.2, 10
_SOME_SECONDS = 0.01  # keeps a logarithm finite


@dataclass
class WorkerStats:
    owed: Decimal
    said: Counter[str] = field(default_factory=Counter)
    gold_seen: int = 0
    gold_right: int = 0
    # The answer, its share of this worker's labels, and its share of everyone's.
    leaning: tuple[str, float, float] | None = None
    _timed: int = 0
    _log_seconds: float = 0.0

    @property
    def seconds(self) -> float | None:
        """A geometric mean, which a lunch break barely moves."""
        return exp(self._log_seconds / self._timed) - _SOME_SECONDS if self._timed else None


def of(workers: Sequence[Worker]) -> dict[int, WorkerStats]:
    """In a few queries, for a page of workers."""
    earnings = money.with_earnings(Worker.objects.filter(pk__in=[row.pk for row in workers]))
    owed = dict(earnings.values_list("pk", "owed"))
    found = {worker.pk: WorkerStats(owed.get(worker.pk, Decimal(0))) for worker in workers}
    projects = {worker.project_id for worker in workers}
    labels = Label.objects.filter(worker__in=found)
    timed = Q(seconds__gte=0)
    totals = labels.values_list("worker", "choice").annotate(
        count=Count("*"),
        timed=Count("pk", filter=timed),
        log_seconds=Sum(Ln(F("seconds") + _SOME_SECONDS), filter=timed, default=0.0),
    )
    for pk, choice, count, count_timed, log_seconds in totals:
        stats = found[pk]
        stats.said[choice] = count
        stats._timed += count_timed
        stats._log_seconds += log_seconds
    for project in Project.objects.filter(pk__in=projects):
        for question in project.form.inferred:
            _check_against_gold(found, labels.filter(task__project=project), question)

    usual = {
        summary.pk: summary.label_shares for summary in Summary.objects.filter(pk__in=projects)
    }
    for worker in workers:
        found[worker.pk].leaning = _leaning(found[worker.pk].said, usual.get(worker.project_id, {}))
    return found


def _check_against_gold(
    found: dict[int, WorkerStats], labels: QuerySet[Label], question: Question
) -> None:
    path = "task__gold" if question.main else "task__other_gold__cell"
    keyed = Q(task__gold__gt="") if question.main else Q(task__other_gold__question=question.id)
    answered = labels.filter(keyed).annotate(cell=Label.cell_of(question), known=F(path))
    answered = answered.exclude(cell=None)

    for pk, cell, known, count in answered.values_list("worker", "cell", "known").annotate(
        n=Count("*")
    ):
        found[pk].gold_seen += count
        found[pk].gold_right += count * question.agrees(cell, known)


def _leaning(said: Counter[str], usual: dict[str, float]) -> tuple[str, float, float] | None:
    if not usual or said.total() < _LEAST_LABELS:
        return None
    shares = [(choice, said[choice] / said.total(), share) for choice, share in usual.items()]
    choice, own, share = max(shares, key=lambda row: row[1] - row[2])
    # Where nearly everyone gives one answer, there is little room to give it more often.
    return (choice, own, share) if own - share >= min(_LEANING, 0.9 * (1 - share)) > 0 else None
