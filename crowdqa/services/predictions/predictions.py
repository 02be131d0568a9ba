"""Checking and storing models' predictions, whichever way they come in."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from ...db import statistics
from ...db.bulk import WIDE_BATCH, batched, unprepared, upsert
from ...db.lookups import OneOf, adapted, is_storable
from ...formats import PredictionRecord
from ...kinds import Form, Question, TaskContent, not_a_choice
from ...models import Call, Prediction, Project, Source
from ..errors import InvalidError, checking
from ..forms import choices, shorthand
from ..ledger import changes
from . import sources

_CONTENT = ("cell", "confidence", "probabilities")


class Content(NamedTuple):
    """A prediction as it is stored."""

    cell: str
    confidence: float | None
    probabilities: dict[str, float] | None

    def __str__(self) -> str:
        return self.cell if self.confidence is None else f"{self.cell} ({self.confidence:.1%})"

    def for_database(self) -> tuple[object, ...]:
        return self.cell, self.confidence, self.probabilities and json.dumps(self.probabilities)


class Diff(NamedTuple):
    """What one record would change, or else why it is refused."""

    question: int = 0
    old: Content | None = None
    new: Content | None = None
    task_id: int = 0  # It is 0 for a task that has yet to be added.
    error: InvalidError | None = None


@dataclass
class Added:
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    # The names of any retired sources among those that were used.
    retired: list[str] = field(default_factory=list)


def add(*, project: Project, records: Sequence[PredictionRecord], notify_job: bool = True) -> Added:
    """Store all of the predictions, or none.

    A source's earlier prediction is replaced, and a new name makes a new source. This locks the
    project's row, so a transaction must take no other lock before it. Without `notify_job`, the
    caller must tell the job of the change.
    """
    with transaction.atomic(), unprepared():
        choices.hold_for_import(project=project)
        diffs = []
        for diff in compare(project=project, records=records):
            if diff.error:
                raise diff.error
            diffs.append(diff)
        names = dict.fromkeys(record.model for record in records)
        used = {name: sources.named(project=project, name=name) for name in names}
        pairs = zip(records, diffs, strict=True)
        changing = [(used[record.model], diff) for record, diff in pairs if diff.old != diff.new]
        _store(project, changing)
        counted = {diff.task_id for source, diff in changing if not source.retired}
        changes.tasks_changed(project_id=project.pk, task_ids=counted if notify_job else [])
    created = sum(diff.old is None for diff in diffs)
    retired = [name for name, source in used.items() if source.retired]
    return Added(created, len(changing) - created, len(diffs) - len(changing), retired)


def forget(*, project: Project, task_ids: Collection[int]) -> None:
    """Delete the predictions of edited tasks, since they answer the tasks as they were."""
    if task_ids:  # A language model will ask again, and its old replies stay stored.
        Call.objects.filter(OneOf(F("task"), list(task_ids))).update(task=None)
    if task_ids and Prediction.objects.filter(OneOf(F("task"), list(task_ids))).delete()[0]:
        changes.tasks_changed(project_id=project.pk, task_ids=task_ids)


def compare(
    *,
    project: Project,
    records: Sequence[PredictionRecord],
    coming: Mapping[str, TaskContent] | None = None,
) -> Iterator[Diff]:
    """Yield what each record would change, without storing anything.

    `coming` has the content of the tasks that will have been added or edited by then, by key.
    """
    if records:
        sources.check_takes_predictions(project)
    known = list(project.sources.all())
    ids = {source.name: source.pk for source in known}
    reserved = {source.name for source in known if source.is_text_model}
    seen: dict[tuple[str, int, str], Content] = {}
    form, new_names = project.form, set[str]()
    for batch in batched(enumerate(records), WIDE_BATCH):
        keys = set(filter(is_storable, {record.task for _, record in batch}))
        found = project.tasks.filter(OneOf(F("key"), list(keys)))
        tasks = {key: (pk, content) for key, pk, content in found.contents(form)}
        tasks |= {key: (0, coming[key]) for key in keys if coming and key in coming}
        models = [ids[name] for name in {record.model for _, record in batch} if name in ids]
        stored = _stored([pk for pk, _ in tasks.values()], models)
        for index, record in batch:
            try:
                if record.task not in tasks:
                    cause = f"The project has no task {record.task[:100]!r}."
                    raise InvalidError("task", cause, index)
                if record.model in reserved:
                    raise InvalidError("model", sources.why_reserved(record.model), index)
                if record.model not in ids and record.model not in new_names:
                    sources.check_name(record.model, index)
                    sources.check_room(project, len(new_names) + 1, index)
                    new_names.add(record.model)
                task_id, task = tasks[record.task]
                question, content = clean(form.for_task(task), record, index)
                key = record.task, question.id, record.model
                old = seen.get(key) or stored.get((task_id, question.id, ids.get(record.model, 0)))
                if seen.setdefault(key, content) != content:
                    cause = f"{record.model!r} has two predictions for {record.task[:100]!r}."
                    raise InvalidError("task", cause, index)
            except InvalidError as error:
                yield Diff(error=error.with_traceback(None))
            else:
                yield Diff(question.id, old, content, task_id)


def clean(
    form: Form, record: PredictionRecord, index: int | None = None
) -> tuple[Question, Content]:
    """Return a record's question and its content as it is stored, or raise InvalidError."""
    with checking("question", index):
        question = shorthand.question(form, record.question)
        # A free text has no result for a model to add to, but a worker can start from its draft.
        if not (question.inferred or question.starts_from_suggestion):
            raise ValueError(f"{question.name!r} is not inferred, so it takes no predictions.")
    with checking("probabilities", index):
        shares = _probabilities(question, record.probabilities) if record.probabilities else None
    with checking("label", index):
        if record.label not in (None, ""):
            given = record.label
            cell = question.read(given if isinstance(given, str) else question.cell(given))
        elif shares:
            cell = question.likeliest(shares)
        else:
            raise ValueError("Give a label, or a probability for each choice.")
        question.check(cell)
    with checking("confidence", index):
        confidence = None if record.confidence is None else _probability(record.confidence)
    if confidence is None and shares:
        confidence = question.probability_of(cell, shares)
    return question, Content(cell, confidence, shares)


def _probabilities(question: Question, given: Mapping[str, float]) -> dict[str, float]:
    if not question.allowed:
        raise ValueError(f"{question.name!r} has no choices. Give a label.")
    allowed, shares = set(question.allowed), {}
    for name, share in given.items():
        choice = name if name in allowed else question.read(str(name))
        if choice not in allowed:
            raise ValueError(not_a_choice(str(name), question.allowed))
        if choice in shares:
            raise ValueError(f"{choice!r} is given twice.")
        shares[choice] = _probability(share)
    return question.completed(shares)


def _probability(number: float) -> float:
    if type(number) is bool or not isinstance(number, int | float) or not 0 <= number <= 1:
        raise ValueError(f"Give a number from 0 to 1, not {number!r}.")
    return float(number)


def _stored(task_ids: list[int], source_ids: list[int]) -> dict[tuple[int, int, int], Content]:
    rows = Prediction.objects.filter(OneOf(F("task"), task_ids), source__in=source_ids)
    found = rows.values_list("task", "question", "source", *_CONTENT)
    return {(row[0], row[1], row[2]): Content(*row[3:]) for row in found}


def _store(project: Project, changing: Sequence[tuple[Source, Diff]]) -> None:
    now = adapted(timezone.now())
    names = ("task", "question", "source", "project", "updated_at", "notes", *_CONTENT)
    # Any notes were about the answer that is replaced.
    rows = (
        (diff.task_id, diff.question, source.pk, project.pk, now, None, *diff.new.for_database())
        for source, diff in changing
        if diff.new
    )
    upsert(Prediction, names, rows, unique=names[:3], update=names[4:])
    statistics.refresh(Prediction)
