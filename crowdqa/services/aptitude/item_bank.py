"""A test's questions and people's scores, from stored rows. Nothing here fits a model."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import Any

from inference import aptitude
from inference.arrays import NONE

from ...models import Label, Project
from ..routing import stored_model

_COLUMNS = (
    *("pk", "choices", "gold", "consensus__label", "consensus__confidence", "consensus__labels"),
    *("consensus__difficulty", "consensus__difficulty_sd"),
    *("item_analysis__discrimination", "item_analysis__luck"),
)
_ANALYSIS = (
    "key",
    "consensus__suggested",
    "item_analysis__suggested_confidence",
    "item_analysis__choices",
)


class StoredBank:
    """A key that was just given or changed counts at once, ahead of the job."""

    def __init__(self, project: Project) -> None:
        self._project = project
        rows = project.tasks.order_by("pk").values_list(*_COLUMNS)
        self.task_ids: list[int] = [row[0] for row in rows]
        self._places = {pk: place for place, pk in enumerate(self.task_ids)}
        self._choices: list[list[str]] = [project.choices_for(row[1]) for row in rows]
        self._questions = [_question(project, row) for row in rows]

    @cached_property
    def _bank(self) -> aptitude.Bank:
        crowd = stored_model.stored_engine(self._project).crowd
        return aptitude.Bank.of(self._questions, crowd.ability_mean, crowd.ability_variance**0.5)

    def answers_of(self, worker_ids: Collection[int]) -> dict[int, aptitude.Sitting]:
        """Empty if the test has no questions."""
        if not self.task_ids:
            return {}
        given: dict[int, dict[int, int]] = defaultdict(dict)
        labels = Label.objects.filter(worker__in=worker_ids)
        for worker, task, choice in labels.values_list("worker", "task", "choice"):
            if (place := self._places.get(task)) is not None:
                given[worker][place] = _position(choice, self._choices[place])
        return {
            pk: aptitude.Sitting(self._bank, list(given[pk]), list(given[pk].values()))
            for pk in worker_ids
        }


def items(
    project: Project, task_ids: Collection[int]
) -> list[tuple[int, str, list[str], aptitude.Item]]:
    """For each of these questions its id, its name, its choices and its analysis."""
    found = []
    for row in (
        project.tasks.filter(pk__in=task_ids).order_by("pk").values_list(*_COLUMNS, *_ANALYSIS)
    ):
        choices, (name, suggested, sure, stored) = project.choices_for(row[1]), row[len(_COLUMNS) :]
        # The sizes differ until the job has seen a new question, or edited choices.
        if len(stored or ()) != len(choices):
            stored = [(0, None, None, None)] * len(choices)
        stats = [aptitude.ChoiceStats(*values) for values in stored]
        question = _question(project, row[: len(_COLUMNS)])
        item = aptitude.Item(
            question,
            bool(row[2]),
            stats,
            _position(suggested, choices),
            sure if suggested else None,
        )
        found.append((row[0], name, choices, item))
    return found


def _question(project: Project, row: tuple[Any, ...]) -> aptitude.Question:
    _, own, gold, label, confidence, responses, *traits = row
    choices = project.choices_for(own)
    known = aptitude.Question(
        len(choices), _position(gold or label, choices), 1.0 if gold else confidence or 0.0
    )
    if not responses or None in traits:
        return known
    return aptitude.Question(known.choices, known.key, known.confidence, responses, *traits)


def _position(choice: str, choices: list[str]) -> int:
    return choices.index(choice) if choice in choices else NONE
