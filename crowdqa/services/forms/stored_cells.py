"""Every place where an answer to a question is stored, for an edit of the form to check or move."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from django.db.models import F, Q, QuerySet, Value
from django.db.models.lookups import IsNull
from django.utils import timezone

from ...db.bulk import WIDE_BATCH, batched
from ...db.lookups import OneOf
from ...kinds import Question
from ...models import (
    Decision,
    Label,
    PracticeAnswer,
    Prediction,
    Project,
    Sample,
    SampleItem,
    Task,
)


class _Place(NamedTuple):
    rows: QuerySet
    cell: Any  # The expression that reads the cell.
    # Given a new cell, this returns the arguments for an `update` that stores it.
    change: Callable[[str], Mapping[str, object]]

    def cells(self) -> QuerySet:
        found: QuerySet = self.rows.annotate(stored_cell=self.cell)
        return found.filter(stored_cell__gt="")


def has_any(project: Project, question: Question | None = None) -> bool:
    """Return whether there are labels, gold or predictions for this question, or for any."""
    if project.pk is None:
        return False
    if question is None:
        tables = (project.labels, project.gold, project.former_labels, project.predictions.given())
        return any(rows.exists() for rows in tables)
    cell, own = Label.cell_of(question), Q(question=question.id)
    labels = (rows.filter(IsNull(cell, False)) for rows in (project.labels, project.former_labels))
    others = project.gold.filter(own), project.predictions.given().filter(own)
    return any(rows.exists() for rows in (*labels, *others))


def in_use(project: Project, question: Question) -> Iterator[tuple[str, str]]:
    """Yield the distinct cells of labels, gold and predictions, except for tasks' own choices.

    Each comes with its task's text if the question reads that, and otherwise with an empty one.
    """
    text = F("task__text") if question.reads_text else Value("")
    for place in _counted(project, question):
        yield from place.cells().values_list("stored_cell", text).distinct()


def rename(project: Project, question: Question, renames: Mapping[str, str]) -> set[int]:
    """Give every cell its choices' new names. Returns the tasks whose result was among them."""
    move = partial(_move, question=question, renames=renames)
    follow_probabilities(project, question, renames)
    learned = _column(_predictions(project, question).filter(source__is_text_model=True), "cell")
    for place in (*_counted(project, question), *_records(project, question), learned):
        move(place)
    results = _sharing(project.estimates.filter(question=question.id), question)
    move(_column(results, "suggested"))
    return move(_column(results, "label"), known_by="task")


def follow_probabilities(project: Project, question: Question, renames: Mapping[str, str]) -> None:
    """Rename the choices in models' probabilities, pool merged ones, and drop removed ones."""
    rows, allowed = _predictions(project, question), set(question.allowed)
    ids = list(rows.filter(probabilities__isnull=False).values_list("pk", flat=True))
    for batch in batched(ids):
        changed = []
        for prediction in Prediction.objects.filter(pk__in=batch):
            old, parts = prediction.probabilities, defaultdict(list)
            for choice, share in old.items():
                parts[renames.get(choice, choice)].append(share)
            new = {name: question.pooled(parts[name]) for name in parts if name in allowed}
            if new != old:
                # A label and a confidence that came from the probabilities still follow them.
                is_derived = prediction.confidence == question.probability_of(prediction.cell, old)
                if new and prediction.cell == question.likeliest(old):
                    # Under an old name, since the cells are moved afterwards.
                    former = {renames.get(name, name): name for name in old}
                    prediction.cell = question.renamed(question.likeliest(new), former.__getitem__)
                if is_derived:
                    cell = question.renamed(prediction.cell, lambda name: renames.get(name, name))
                    prediction.confidence = question.probability_of(cell, new)
                prediction.probabilities = new or None
                changed.append(prediction)
        Prediction.objects.bulk_update(
            changed, ["cell", "confidence", "probabilities"], batch_size=100
        )


def _move(
    place: _Place, *, question: Question, renames: Mapping[str, str], known_by: str = "pk"
) -> set[int]:
    """Rename the choices in one place's cells, and return `known_by` of each changed row.

    All are read before any is written, so that two choices can swap names.
    """
    stored = place.cells().values_list("stored_cell", flat=True).distinct()
    new = {cell: question.renamed(cell, lambda name: renames.get(name, name)) for cell in stored}
    changing = OneOf(F("stored_cell"), [cell for cell in new if new[cell] != cell])
    found = list(place.cells().filter(changing).values_list("pk", "stored_cell", known_by))
    ids = defaultdict(list)
    for pk, cell, _ in found:
        ids[new[cell]].append(pk)
    for cell, group in ids.items():
        for batch in batched(group, WIDE_BATCH):
            table = place.rows.model._default_manager
            table.filter(OneOf(F("pk"), batch)).update(**place.change(cell))
    return {key for *_, key in found}


def _column(rows: QuerySet, name: str) -> _Place:
    return _Place(rows, F(name), lambda cell: {name: cell})


def _answers(rows: QuerySet, question: Question, **also: object) -> _Place:
    return _Place(
        _sharing(rows, question),
        Label.cell_of(question),
        lambda cell: {**Label.with_cell(question, cell), **also},
    )


def _sharing(rows: QuerySet, question: Question) -> QuerySet:
    return rows.filter(Task.shares_choices(question, "task__"))


def _counted(project: Project, question: Question) -> Iterator[_Place]:
    yield _answers(project.labels.all(), question, updated_at=timezone.now())
    yield _column(_sharing(project.gold.filter(question=question.id), question), "cell")
    yield _column(_predictions(project, question).filter(source__is_text_model=False), "cell")


def _predictions(project: Project, question: Question) -> QuerySet:
    return _sharing(project.predictions.filter(question=question.id), question)


def _records(project: Project, question: Question) -> Iterator[_Place]:
    yield _answers(project.former_labels.all(), question)
    decisions = Decision.objects.filter(task__project=project, question=question.id)
    for name in ("choice", "replaced", "gold_before"):
        yield _column(_sharing(decisions, question), name)
    # An issued certificate keeps the names that it was issued with.
    samples = project.samples.filter(question=question.id).exclude(
        purpose=Sample.Purpose.CERTIFICATION, finished=True
    )
    sampled = SampleItem.objects.filter(sample__in=samples)
    for name in ("label", "answer"):
        # A deleted task's item still counts, and is in a certified export.
        yield _column(_sharing(sampled, question) | sampled.filter(task=None), name)
    yield _answers(PracticeAnswer.objects.filter(task__project=project), question)
