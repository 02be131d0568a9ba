"""How each visit from Prolific went: gold, agreement, speed, and a verdict on all its answers."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from decimal import Decimal
from functools import cache
from statistics import fmean, median
from typing import NamedTuple

from django.db.models import F, OuterRef, Subquery, Window
from django.db.models.functions import Coalesce, RowNumber

from inference.analysis import diligence

from ...db.lookups import OneOf
from ...kinds import Cells, Form, cells_from_json
from ...models import Assignment, FormerLabel, Label, Prediction, Project, Task, Visit
from ..tasks import gold

# A gold task has a label from nearly every visitor, and the first few of them are enough.
_LABELS_A_TASK = 12
# Tasks that bring their own choices are compared by the choices' names if this many share them.
_SHARED_BY = 4


class VisitRecord(NamedTuple):
    gold_seen: int  # The number of answers to questions that have gold.
    gold_right: int
    # On questions without gold, the share of other people's and models' answers that agree.
    agreement: float | None
    seconds: float | None  # The median time for a task.
    paused: bool
    verdict: diligence.Verdict
    earned: Decimal
    chance: float  # The probability of doing as well without looking at the tasks.
    reason: str

    @property
    def is_doubted(self) -> bool:
        return self.paused or self.verdict == "random"

    @property
    def is_approved(self) -> bool:
        return self.verdict == "honest" and not self.paused


class _PaidLabel(NamedTuple):
    """A label that a visitor was paid for."""

    task: int
    cells: Cells
    swapped: bool
    assisted: bool
    seconds: float | None
    price: Decimal


class _References(NamedTuple):
    """What the answers to one task can be checked against."""

    choices: dict[str, list[str]]  # The task's own choices, by question.
    gold: Cells
    # Other answers to the task, each with its worker's id, or None for a model.
    others: list[tuple[int | None, Cells]]


def of(project: Project, visits: Sequence[Visit]) -> list[VisitRecord]:
    """Return the records of a page of visits. A verdict can change as more labels come."""
    form = project.form
    by_visit, set_aside = (_labels_of(visits, table) for table in (Label, FormerLabel))
    references = _references({label.task for visit in visits for label in by_visit[visit.pk]})
    similarity = {question.id: cache(question.similarity) for question in form.inferred}
    records = []
    for visit in visits:
        labels = [label for label in by_visit[visit.pk] if label.task in references]
        responses = _responses(form, visit.worker_id, labels, references)
        # Accepting a model's suggestion unread beats chance too, so those labels show nothing.
        unaided = [one for one, label in zip(responses, labels, strict=True) if not label.assisted]
        judgement = diligence.judge(unaided, similarity)
        on_gold, agreed = _matches(form, responses)
        times = [label.seconds for label in labels if label.seconds is not None]
        prices = (label.price for label in by_visit[visit.pk] + set_aside[visit.pk])
        records.append(
            VisitRecord(
                gold_seen=len(on_gold),
                gold_right=sum(on_gold),
                agreement=fmean(agreed) if agreed else None,
                seconds=median(times) if times else None,
                paused=visit.paused or bool(visit.worker.paused),
                verdict=judgement.verdict,
                earned=visit.earned or sum(prices, Decimal(0)),
                chance=judgement.chance,
                reason=_reason(form, judgement, unaided, len(labels)),
            )
        )
    return records


def _labels_of(
    visits: Sequence[Visit], table: type[Label | FormerLabel]
) -> dict[int, list[_PaidLabel]]:
    """Group bought labels by visit.

    A label belongs to the latest of its worker's visits that had begun by then.
    """
    worker_ids = list({visit.worker_id for visit in visits})
    begun: dict[int, list[tuple[datetime, int]]] = defaultdict(list)
    theirs = Visit.objects.filter(OneOf(F("worker"), worker_ids)).order_by("-started_at")
    for worker, started_at, pk in theirs.values_list("worker", "started_at", "pk"):
        begun[worker].append((started_at, pk))
    leased = Assignment.objects.filter(
        task=OuterRef("task"), worker=OuterRef("worker"), leased_at__lte=OuterRef("updated_at")
    )
    labels = table.objects.filter(OneOf(F("worker"), worker_ids)).exclude(price=None)
    dated = labels.annotate(at=Coalesce(Subquery(leased.values("leased_at")), "updated_at"))
    columns = ("worker", "at", "task", "answers", *_PaidLabel._fields[2:])
    found = defaultdict(list)
    for worker, at, task, answers, *rest in dated.order_by("pk").values_list(*columns):
        visit = next((pk for start, pk in begun[worker] if start <= at), 0)
        found[visit].append(_PaidLabel(task, cells_from_json(answers), *rest))
    return found


def _references(task_ids: Collection[int]) -> dict[int, _References]:
    """Load these tasks' gold, predictions, and labels by people who are not paused."""
    known, found = gold.of_tasks(task_ids), {}
    tasks = Task.objects.filter(OneOf(F("pk"), list(task_ids)))
    for pk, choices in tasks.values_list("pk", "choices"):
        found[pk] = _References(choices, {key: one.cell for key, one in known[pk].items()}, [])
    on_them = OneOf(F("task"), list(found))
    labels = Label.objects.filter(on_them, worker__paused="").annotate(
        place=Window(RowNumber(), partition_by="task", order_by="pk")
    )
    first = labels.filter(place__lte=_LABELS_A_TASK)
    for task, worker, answers in first.values_list("task", "worker", "answers"):
        found[task].others.append((worker, cells_from_json(answers)))
    predictions = Prediction.objects.counted().given().filter(on_them)
    for task, question, cell in predictions.values_list("task", "question", "cell"):
        found[task].others.append((None, {question: cell}))
    return found


def _responses(
    form: Form, worker_id: int, labels: list[_PaidLabel], references: dict[int, _References]
) -> list[diligence.Response]:
    """Put each label beside its checks, with a layout that says how its task was shown.

    Someone who always presses the first button gives different answers as the sides of a pair are
    swapped, or as the choices change, so only tasks that were shown alike can be compared.
    """
    sharing = Counter(
        (key, frozenset(own))
        for label in labels
        for key, own in references[label.task].choices.items()
    )
    responses = []
    for label in labels:
        own, known, others = references[label.task]
        answers = {
            question.id: diligence.Answer(
                label.cells.get(question.id),
                known.get(question.id),
                [
                    cells[question.id]
                    for worker, cells in others
                    if worker != worker_id and question.id in cells
                ],
            )
            for question in form.inferred
        }
        layout: list[object] = [label.swapped]
        for key, choices in sorted(own.items()):
            if sharing[key, frozenset(choices)] < _SHARED_BY:
                answers[int(key)] = _by_place(answers[int(key)], choices)
                layout.append((key, len(choices)))
            else:
                layout.append((key, frozenset(choices)))
        responses.append(diligence.Response(answers, tuple(layout)))
    return responses


def _by_place(answer: diligence.Answer, choices: list[str]) -> diligence.Answer:
    """Name each answer by its place among the task's own choices."""
    place: dict[str | None, str] = {choice: str(n) for n, choice in enumerate(choices)}
    others = [place[cell] for cell in answer.others if cell in place]
    return diligence.Answer(place.get(answer.given), place.get(answer.gold), others)


def _matches(form: Form, responses: list[diligence.Response]) -> tuple[list[bool], list[float]]:
    """Return whether each answer on gold is right, and how far others agree with the rest."""
    on_gold, agreed = [], []
    for response in responses:
        for question in form.inferred:
            given, known, others = response.answers[question.id]
            if given and known:
                on_gold.append(question.agrees(given, known))
            elif given and others:
                agreed.append(fmean(question.agrees(given, other) for other in others))
    return on_gold, agreed


def _reason(
    form: Form, judgement: diligence.Judgement, unaided: list[diligence.Response], labels: int
) -> str:
    if judgement.neglected is not None:
        return f"Guessing explains the answers to “{form.by_id[judgement.neglected].name}”."
    if judgement.verdict == "random":
        return "Guessing explains the answers far better than honest work does."
    if judgement.verdict == "honest":
        return "The answers are clearly better than chance."
    if not labels:
        return "There are no labels to check."
    checked = sum(
        any(given and (known or others) for given, known, others in response.answers.values())
        for response in unaided
    )
    aided = " A label given with a suggestion in view can't be." if len(unaided) < labels else ""
    return f"Chance could explain the answers. {checked} of {labels} could be checked.{aided}"
