"""The base of the public estimators, with crowd-kit's interface and results keyed by name."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from operator import getitem
from typing import Any, NamedTuple, Self

import numpy as np

from ..arrays import NONE, Bools, Floats, Ints
from ..engine.encoding import Encoded, encode
from ..recalibration import Recalibration, looks_random, others_after


@dataclass(frozen=True, slots=True)
class TaskResult:
    label: Any
    confidence: float
    labels: int
    posterior: dict[Any, float]
    difficulty: float | None = None
    difficulty_sd: float | None = None
    discrimination: float | None = None
    discrimination_sd: float | None = None


class InferredAnswers(NamedTuple):
    choice: Ints
    posterior: Floats
    traits: Floats  # The last fields of a TaskResult, if the model estimates them.


class ResultColumns(NamedTuple):
    """The results of several tasks, with a row for each."""

    label: list[Any]
    confidence: Floats
    labels: Ints
    choices: list[list[Any]]  # The names of the first columns of `posterior`.
    posterior: Floats
    # The last fields of a TaskResult. They mean nothing for a task that has no labels.
    traits: Floats


class Aggregator(ABC):
    quiz: bool

    def fit(
        self,
        data: Any,
        gold: Mapping[Any, Any] | None = None,
        *,
        choices: Mapping[Any, Sequence[Any]] | None = None,
    ) -> Self:
        """Fit from scratch.

        `data` is a data frame with the columns task, worker and label, or a tuple of those three
        sequences. `gold` maps tasks to known answers, and `choices` maps tasks to choices of
        their own. Gold recalibrates confidence, so it should be a random sample of the tasks.
        """
        # A caller may encode the data itself, so that it can free its own columns before the fit.
        if isinstance(data, Encoded):
            self._data = data
        else:
            self._data = encode(data, quiz=self.quiz, gold=gold, choices=choices)
        pandas = sys.modules.get("pandas")
        self._pandas = pandas if pandas and isinstance(data, pandas.DataFrame) else None
        self._conclude(self._infer(self._data))
        return self

    def _conclude(self, blind: InferredAnswers) -> None:
        """Take answers that ignore each task's own gold, recalibrate them, and put in the gold.

        Their arrays are changed in place.
        """
        data, (choice, posterior, _) = self._data, blind
        has_gold = data.gold != NONE
        self._recalibration = None
        if has_gold.any() and self._is_recalibrated:
            self._recalibration = _recalibrate(data, choice, posterior)
        choice[has_gold] = data.gold[has_gold]
        posterior[has_gold] = np.arange(posterior.shape[1]) == data.gold[has_gold, None]
        self._answers = blind

    @property
    def _is_recalibrated(self) -> bool:
        return True

    def fit_predict(self, data: Any, gold: Mapping[Any, Any] | None = None) -> Any:
        return self.fit(data, gold).labels_

    def fit_predict_proba(self, data: Any, gold: Mapping[Any, Any] | None = None) -> Any:
        return self.fit(data, gold).probas_

    @property
    def labels_(self) -> Any:
        """Return each task's answer, as a Series if the input was a data frame, or else a dict."""
        data, answers = self._data, self._answers.choice.tolist()
        labels = {key: data.name(task, answers[task]) for task, key in enumerate(data.tasks)}
        if not self._pandas:
            return labels
        return self._pandas.Series(
            list(labels.values()), self._pandas.Index(data.tasks, name="task"), name="agg_label"
        )

    @property
    def probas_(self) -> Any:
        """Return each task's distribution over its choices.

        It is a DataFrame if the input was one, or else a dict of dicts.
        """
        rows = [result.posterior for result in self.tasks_.values()]
        if not self._pandas:
            return dict(zip(self._data.tasks, rows, strict=True))
        frame = self._pandas.DataFrame(rows, self._pandas.Index(self._data.tasks, name="task"))
        return frame.fillna(0.0).rename_axis(columns="label")

    @property
    def tasks_(self) -> "Results":
        return Results(self._data, self._answers)

    @abstractmethod
    def _infer(self, data: Encoded) -> InferredAnswers:
        """Return each task's answer as it would be without that task's own gold."""


def _recalibrate(data: Encoded, choice: Ints, posterior: Floats) -> Recalibration | None:
    """Correct the posteriors in place by the tasks that have gold, if there are enough of those."""
    rows = np.flatnonzero(choice != NONE)
    sizes = np.where(data.sizes, data.sizes, len(data.classes))[rows]
    top, gold, luck = choice[rows], data.gold[rows], 1 / sizes
    old, checks = posterior[rows, top], gold != NONE
    if found := Recalibration.learn(old[checks], luck[checks], (top == gold)[checks]):
        found = found._replace(is_fair=looks_random(old[checks], old[~checks]))
        new, shares = found.confidence(old, luck), posterior[rows]
        shares[np.arange(len(rows)), top] = 0.0
        factor, term = others_after(old, new, shares.max(axis=1), luck)
        shares *= factor[:, None]
        is_choice = np.arange(shares.shape[1]) < sizes[:, None]
        posterior[rows] = np.add(shares, term[:, None], out=shares, where=is_choice)
        posterior[rows, top] = new
    return found


class Results(Mapping[Any, TaskResult]):
    """A mapping from each task to its result.

    Results are built on demand, so that a million tasks need not all be objects at once.
    """

    def __init__(self, data: Encoded, answers: InferredAnswers) -> None:
        self._data, self._answers = data, answers
        self._counts = np.bincount(data.task, minlength=len(data.tasks))

    @cached_property
    def _tasks(self) -> dict[Any, int]:
        return {key: task for task, key in enumerate(self._data.tasks)}

    def __getitem__(self, key: Any) -> TaskResult:
        task, answers = self._tasks[key], self._answers
        [choices], count = self._data.named_choices([task]), int(self._counts[task])
        posterior = dict(zip(choices, answers.posterior[task].tolist(), strict=False))
        label = choices[answers.choice[task]]
        traits = answers.traits[task].tolist() if count else ()
        return TaskResult(label, posterior[label], count, posterior, *traits)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._tasks)

    def __len__(self) -> int:
        return len(self._tasks)

    # The rest is not public. It gives many tasks' results at far less cost than looking up each.

    @property
    def width(self) -> int:
        """The largest number of choices that any task has."""
        return int(self._answers.posterior.shape[1])

    @property
    def is_blank(self) -> Bools:
        """A mask of the tasks that have no answer."""
        return np.asarray(self._answers.choice == NONE)

    def numbers(self, keys: list[Any]) -> Ints:
        """Return the task numbers that `columns` takes, with NONE for a task that wasn't fitted."""
        if keys == self._data.task_order.names:
            return self._data.task_order.numbers
        return np.fromiter(map(self._tasks.get, keys, repeat(NONE)), np.int64)

    def columns(self, tasks: Ints) -> ResultColumns:
        answers, choices = self._answers, self._data.named_choices(tasks.tolist())
        choice = answers.choice[tasks]
        return ResultColumns(
            list(map(getitem, choices, choice.tolist())),
            answers.posterior[tasks, choice],
            self._counts[tasks],
            choices,
            answers.posterior[tasks],
            answers.traits[tasks],
        )
