"""Reading the checks that are a fair sample of the tasks in question.

Each sample for accuracy is a *stratum*: the results that were frozen together, in a secret random
order. The checks that count are the ones at the start of that order, up to the first task that is
still waiting. So nobody can improve a figure by leaving the hard tasks unanswered.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Sum, Value

from ...kinds import Question, TaskContent
from ...models import Estimate, Gold, Project, Sample, SampleItem
from ..tasks.task_filter import EVERY_TASK, TaskFilter

# A sample no longer describes the results once more than this share of them have changed. It
# must be well above the few percent that change when the model learns from the checks themselves.
MOST_CHANGED = 0.15
_FIRST_PAGE = 256


class Member(NamedTuple):
    """One task of a stratum, with the result that it had when the stratum was frozen."""

    task: int | None  # It is None if the task has been deleted.
    label: str
    confidence: float
    basis: str
    answer: str  # It is empty unless the task was checked by someone who could tell.
    answered: bool
    # Whether the checks after it can count. It may be settled without an answer, if it was
    # deleted, passed over or given gold, and then nothing is known of it from a check.
    settled: bool
    answered_at: datetime | None
    item: int
    text: str = ""  # The task's text, if the question needs it to compare answers.
    known: str | None = None  # The task's gold now, wherever that came from but the consensus.

    def is_right(self, question: Question) -> bool:
        """Return whether a check found the frozen result to be right."""
        return bool(self.answer) and _agree(question, self.text, self.label, self.answer)


class Changes(NamedTuple):
    """How many of a stratum's unchecked tasks have changed since it was frozen."""

    changed: int = 0  # These have another result or content, or were deleted.
    decided: int = 0  # These were given gold, such as in Review.
    corrected: int = 0  # These are the decided tasks whose gold is not their frozen result.


@dataclass
class Stratum:
    sample: Sample
    question: Question
    rows: QuerySet[SampleItem]
    size: int

    def members(self) -> list[Member]:
        """Return the whole stratum, in the order of its lots."""
        return list(members_of(self.rows, self.question))

    @cached_property
    def checks(self) -> list[Member]:
        """The members that are a uniform sample of the stratum. Not all need have an answer."""
        return prefix(self._in_pages())

    @cached_property
    def changes(self) -> Changes:
        question, known = self.question, known_answers(self.question)
        now = Estimate.objects.filter(task=OuterRef("task"), question=question.id, applies=True)
        rows = self.rows.annotate(text=_text(question))

        def groups(among: QuerySet, cell: QuerySet) -> list[tuple[bool, int]]:
            """Return how many of these rows have a frozen result that agrees with the cell."""
            cells = among.annotate(cell=Subquery(cell)).values_list("text", "label", "cell")
            return [(_agree(question, *row), n) for *row, n in cells.annotate(Count("pk"))]

        decided = groups(rows.filter(Exists(known), answer=""), known.values("cell"))
        # Relabelling takes a check's gold away, and the result can then change like any other.
        is_free = ~Exists(known) & (Q(answer="") | Q(task__isnull=False))
        moved = rows.filter(~Exists(now.filter(label=OuterRef("label"))), is_free, edited=False)
        changed = sum(n for agrees, n in groups(moved, now.values("label")) if not agrees)
        return Changes(
            changed=changed + rows.filter(edited=True).filter(is_free).count(),
            decided=sum(n for _, n in decided),
            corrected=sum(n for agrees, n in decided if not agrees),
        )

    @property
    def is_stale(self) -> bool:
        return self.changes.changed > MOST_CHANGED * self.size

    def total_confidence(self) -> float:
        if self.size == self.sample.population:
            return self.sample.claimed * self.size
        return float(self.rows.aggregate(total=Sum("confidence", default=0.0))["total"])

    def _in_pages(self) -> Iterator[Member]:
        start, end = 0, _FIRST_PAGE
        while start < self.size:
            yield from members_of(self.rows, self.question, slice(start, end))
            start, end = end, 4 * end


def of(
    project: Project, question: Question, tasks: TaskFilter = EVERY_TASK, *, current: bool = True
) -> list[Stratum]:
    """Return the strata of a question's results, or of those that a filter takes, oldest first.

    No task is in two of them. Without `current`, a task stays in the first sample that froze it,
    even if that has been superseded. Its checks' answers are still true, though its results are
    out of date.
    """
    samples = samples_for(project, question, tasks)
    found: list[Stratum] = []
    superseded: list[int] = []
    for sample in (samples.filter(superseded=False) if current else samples).order_by("pk"):
        rows = sample.items.filter(among_items(tasks))
        if superseded:
            older = SampleItem.objects.filter(task=OuterRef("task"), sample__in=list(superseded))
            rows = rows.filter(~Exists(older))
        if size := rows.count() if tasks or superseded else sample.population:
            found.append(Stratum(sample, question, rows, size))
        if sample.superseded:
            superseded.append(sample.pk)
    return found


def purpose_for(tasks: TaskFilter) -> Sample.Purpose:
    """Return the purpose of the samples that measure the tasks which a filter takes.

    A filter on tasks' content takes a part of the project's own samples. Any other, such as one on
    results, could lose a task because of what its check found. So it has samples of its own, which
    hold the tasks that it took at their draw.
    """
    return Sample.Purpose.ACCURACY if tasks.is_of_content else Sample.Purpose.FILTER


def samples_for(project: Project, question: Question, tasks: TaskFilter) -> QuerySet[Sample]:
    samples = project.samples.filter(question=question.id, purpose=purpose_for(tasks))
    return samples if tasks.is_of_content else samples.filter(filter=str(tasks))


def among_items(tasks: TaskFilter) -> Q:
    """Return the condition that an item of a filter's samples is among the filter's tasks."""
    return tasks.condition("task__") if tasks.is_of_content else Q()


def prefix(members: Iterable[Member]) -> list[Member]:
    """Return the members that are a uniform sample of these, which must be in the order of lots.

    They may be any part of a stratum that was not chosen by what the checks found.
    """
    found = list(takewhile(lambda member: member.settled, members))
    while found and not found[-1].answered:
        found.pop()
    return found


def checks(project: Project, question: Question) -> list[tuple[Member, float]]:
    """Return the checks that count and have an answer, each with how many tasks it stands for."""
    found = []
    for stratum in of(project, question):
        answered = [member for member in stratum.checks if member.answer]
        found += [(member, stratum.size / len(answered)) for member in answered]
    return found


def known_answers(question: Question, task: str = "task") -> QuerySet[Gold]:
    """Return a subquery for a task's gold, unless that was merely taken from the consensus."""
    rows = Gold.objects.filter(task=OuterRef(task), question=question.id)
    return rows.exclude(source=Gold.Source.CONSENSUS)


def members_of(
    rows: QuerySet[SampleItem], question: Question, part: slice = slice(None)
) -> Iterator[Member]:
    settled = Q(answered=True) | Q(passed=True) | Q(task=None) | Q(Exists(known_answers(question)))
    known = Subquery(known_answers(question).values("cell"))
    found = rows.annotate(settled=settled, item=F("pk"), text=_text(question), known=known)
    return map(Member._make, found.order_by("lot", "pk").values_list(*Member._fields)[part])


def _text(question: Question) -> F | Value:
    return F("task__text") if question.reads_text else Value("")


def _agree(question: Question, text: str | None, label: str, truth: str | None) -> bool:
    return question.for_task(TaskContent(text or "")).agrees(label, truth or "")
