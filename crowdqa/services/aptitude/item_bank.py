"""Reading a test's questions and people's answers from stored rows, without fitting a model.

Each task of a test is one of its questions, and the test's form is a single choice.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import Any, NamedTuple, cast

from django.db.models import FilteredRelation, Q, QuerySet

from inference import aptitude
from inference.arrays import NONE
from inference.kinds.choice import Choice

from ...models import Label, Project, Task
from ..routing import stored_model


class _Row(NamedTuple):
    """What is stored of one question. All but the first three fields may be missing."""

    pk: int
    key: str
    choices: dict[str, list[str]]
    known__cell: str | None
    result__label: str | None
    result__confidence: float | None
    result__labels: int | None
    result__details: dict[str, Any] | None
    result__suggested: str | None
    item_analysis__discrimination: float | None
    item_analysis__luck: float | None
    item_analysis__suggested_confidence: float | None
    item_analysis__choices: list[Any] | None


class StoredBank:
    """All of a test's questions. A key that was just given counts at once, ahead of the job."""

    def __init__(self, project: Project) -> None:
        self._project = project
        [self._asked] = project.form
        rows = _rows(project, project.tasks.all())
        self.task_ids = [row.pk for row in rows]
        self._places = {pk: place for place, pk in enumerate(self.task_ids)}
        self._choices = [_choices(project, row) for row in rows]
        self._questions = list(map(_question, rows, self._choices))

    @cached_property
    def _bank(self) -> aptitude.Bank:
        crowd = cast(Choice, stored_model.restored(self._project, self._asked)).engine.crowd
        return aptitude.Bank.of(self._questions, crowd.ability_mean, crowd.ability_variance**0.5)

    def answers_of(self, worker_ids: Collection[int]) -> dict[int, aptitude.Sitting]:
        """Return what each of these people has answered, or nothing if there are no questions."""
        if not self.task_ids:
            return {}
        given: dict[int, dict[int, int]] = defaultdict(dict)
        labels = Label.objects.filter(worker__in=worker_ids)
        for worker, task, cell in labels.values_list("worker", "task", Label.cell_of(self._asked)):
            if (place := self._places.get(task)) is not None:
                given[worker][place] = _position(cell, self._choices[place])
        return {
            pk: aptitude.Sitting(self._bank, list(given[pk]), list(given[pk].values()))
            for pk in worker_ids
        }


def items(
    project: Project, task_ids: Collection[int]
) -> list[tuple[int, str, list[str], aptitude.Item]]:
    """Return the id, the name, the choices and the analysis of each of these questions."""
    found = []
    for row in _rows(project, project.tasks.filter(pk__in=task_ids)):
        choices, stored = _choices(project, row), row.item_analysis__choices or []
        # The sizes differ until the job has seen a new question, or edited choices.
        if len(stored) != len(choices):
            stored = [(0, None, None, None)] * len(choices)
        item = aptitude.Item(
            _question(row, choices),
            bool(row.known__cell),
            [aptitude.ChoiceStats(*values) for values in stored],
            _position(row.result__suggested, choices),
            row.item_analysis__suggested_confidence if row.result__suggested else None,
        )
        found.append((row.pk, row.key, choices, item))
    return found


def _rows(project: Project, tasks: QuerySet[Task]) -> list[_Row]:
    [asked] = project.form
    joined: QuerySet = tasks.annotate(
        known=FilteredRelation("gold", condition=Q(gold__question=asked.id)),
        result=FilteredRelation("estimates", condition=Q(estimates__question=asked.id)),
    )
    return list(map(_Row._make, joined.order_by("pk").values_list(*_Row._fields)))


def _choices(project: Project, row: _Row) -> list[str]:
    return list(stored_model.own_choices(project, project.form.questions[0], row.choices))


def _question(row: _Row, choices: list[str]) -> aptitude.Question:
    key = _position(row.known__cell or row.result__label, choices)
    confidence = 1.0 if row.known__cell else row.result__confidence or 0.0
    details = row.result__details or {}
    traits: list[Any] = [details.get("difficulty"), details.get("difficulty_sd")]
    traits += [row.item_analysis__discrimination, row.item_analysis__luck]
    if not row.result__labels or None in traits:
        return aptitude.Question(len(choices), key, confidence)
    return aptitude.Question(len(choices), key, confidence, row.result__labels, *traits)


def _position(choice: str | None, choices: list[str]) -> int:
    return choices.index(choice) if choice in choices else NONE
