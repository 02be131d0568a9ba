"""One worker's mistakes against known answers, and how far they agree with each colleague."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from django.db.models import Count, Exists, F, OuterRef, Q

from ...db.lookups import OneOf
from ...kinds import Question, cells_from_json
from ...models import Gold, Label, Task, Worker

# Agreement is worked out on this many of the worker's latest labels, and so many of their
# colleagues' labels on those tasks.
RECENT, _MOST_OTHERS = 1000, 20_000
_PAGE = 200


class Mistake(NamedTuple):
    label_id: int
    task: Task
    question: Question
    cell: str
    truth: str
    by_reviewer: bool  # Whether a reviewer decided the truth. Otherwise it was given as gold.

    @property
    def said(self) -> str:
        return self.question.describe(self.cell)

    @property
    def right(self) -> str:
        return self.question.describe(self.truth)

    @property
    def regions(self) -> tuple[int, ...]:
        """If the answer is drawn, how many of its regions are right, missed and wrong."""
        parts = self.question.compare(self.cell, self.truth) if self.question.drawn_on else ()
        return tuple(map(len, parts))


class Score(NamedTuple):
    wrong: int
    seen: int


class Confusion(NamedTuple):
    question: Question
    said: str
    right: str
    times: int


class Tally(NamedTuple):
    on_gold: Score
    on_decisions: Score
    confusions: list[Confusion]  # The mistakes that were made more than once, commonest first.


class Colleague(NamedTuple):
    worker: Worker
    tasks: int  # The number of tasks that both answered.
    agreement: float  # An answer of several parts gets credit for those that match.


def tally(worker: Worker) -> Tally:
    """Count the worker's answers that have a known truth, and those that were wrong."""
    wrong, seen, confusions = Counter[bool](), Counter[bool](), Counter[tuple[int, str, str]]()
    form = worker.project.form
    for question in form.inferred:
        labels = worker.labels.filter(task__gold__question=question.id)
        rows = labels.annotate(cell=Label.cell_of(question)).exclude(cell=None)
        grouped = rows.values_list("cell", "task__gold__cell", "task__gold__source")
        for cell, truth, source, count in grouped.annotate(count=Count("*")):
            seen[source in Gold.DECIDED] += count
            if not question.agrees(cell, truth):
                wrong[source in Gold.DECIDED] += count
                confusions[question.id, cell, truth] += count
    repeated = [
        Confusion(question, question.describe(cell), question.describe(truth), times)
        for (pk, cell, truth), times in confusions.most_common(5)
        if times > 1 and (question := form.by_id[pk])
    ]
    return Tally(Score(wrong[False], seen[False]), Score(wrong[True], seen[True]), repeated)


def mistakes(worker: Worker, *, before: int = 0, most: int) -> list[list[Mistake]]:
    """Return the mistakes of up to `most` labels, the latest first, from below a label's id."""
    return list(islice(_mistakes(worker, before), most))


def _mistakes(worker: Worker, before: int) -> Iterator[list[Mistake]]:
    project, differs = worker.project, Q(pk=None)
    # The database leaves out equal answers. Others may still count as right, as a near score does.
    for question in project.form.inferred:
        known = Gold.objects.filter(task=OuterRef("task"), question=question.id)
        differs |= Q(Exists(known.filter(~Q(cell=OuterRef(f"cell_{question.id}")))))
    cells = {f"cell_{one.id}": Label.cell_of(one) for one in project.form.inferred}
    rows = worker.labels.annotate(**cells).filter(differs, task__gold_count__gt=0).order_by("-pk")
    rows = rows.select_related("task").prefetch_related("task__gold")
    while page := list((rows.filter(pk__lt=before) if before else rows)[:_PAGE]):
        before = page[-1].pk
        for label in page:
            label.task.project, said = project, label.cells
            found = [
                Mistake(label.pk, label.task, question, cell, one.cell, one.source in Gold.DECIDED)
                for one in label.task.gold.all()
                if (question := label.task.form.by_id[one.question]).inferred
                and (cell := said.get(one.question))
                and not question.agrees(cell, one.cell)
            ]
            yield from [found] if found else []


def colleagues(worker: Worker) -> list[Colleague]:
    """Return the workers who answered the same tasks, those who share the most first."""
    project = worker.project
    own = dict(worker.labels.order_by("-pk").values_list("task", "answers")[:RECENT])
    others = Label.objects.filter(OneOf(F("task"), list(own))).exclude(worker=worker)
    questions = project.form.inferred

    @cache
    def alike(place: int, cell: str, other: str) -> float:
        question = questions[place]
        return 1.0 if question.agrees(cell, other) else question.compare(cell, other).f1

    scores: dict[int, list[float]] = defaultdict(list)
    for task, colleague, answers in others.order_by("-task").values_list(
        "task", "worker", "answers"
    )[:_MOST_OTHERS]:
        mine, theirs = cells_from_json(own[task]), cells_from_json(answers)
        if shared := [
            alike(place, mine[one.id], theirs[one.id])
            for place, one in enumerate(questions)
            if one.id in mine and one.id in theirs
        ]:
            scores[colleague].append(fmean(shared))
    people = project.workers.filter(OneOf(F("pk"), list(scores)))
    found = [Colleague(one, len(scores[one.pk]), fmean(scores[one.pk])) for one in people]
    return sorted(found, key=lambda one: (-one.tasks, one.worker.name))
