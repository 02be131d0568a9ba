"""Sources beside an engine that holds every task, as in a replay or the consensus of a file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..arrays import NONE, Floats, Ints
from ..engine.encoding import Encoded
from ..engine.ep import Engine
from ..kinds.scales import TEXT_MODEL, Prediction, Scale
from ..routing.beliefs import TaskBeliefs
from ..routing.policy import Policy
from .blend import Blend, Blended
from .checks import Support
from .report import Report, report
from .table import Labels, Said, Table

# By task's key, then by source's number.
Predictions = Mapping[Any, Mapping[int, Prediction]]


class Reading(NamedTuple):
    """For each of some tasks."""

    closure: Ints
    beliefs: TaskBeliefs  # for routing


class Advice:
    def __init__(self, scale: Scale, tasks: Sequence[Said], *, seed: int = 0) -> None:
        """`tasks` are the engine's, with only their predictions. `seed` draws the checks."""
        self._scale, self._said = scale, dict(enumerate(tasks, seed * len(tasks)))
        self._lay_out()
        self.blend: Blend | None = None

    @classmethod
    def of(cls, data: Encoded, predictions: Predictions, *, seed: int = 0) -> "Advice":
        own = {task: _scale(choices) for task, choices in data.own_choices.items()}
        said = [
            Said(predictions.get(key, {}), scale=own.get(task))
            for task, key in enumerate(data.tasks)
        ]
        return cls(_scale(data.classes or [0, 1]), said, seed=seed)

    def take_hints(self, choice: Ints, weight: Floats) -> None:
        """Make a text model's hints one source, in place of any earlier ones. Then fit again."""
        from ..text.hints import as_prediction  # slow to import

        for (key, task), level, own in zip(self._said.items(), choice, weight, strict=True):
            given = {
                source: one for source, one in task.predictions.items() if source != TEXT_MODEL
            }
            if own > 0:
                given[TEXT_MODEL] = as_prediction(self._scale.listed[level], own, self._scale.size)
            self._said[key] = task._replace(predictions=given)
        self._lay_out()

    def fit(self, engine: Engine, target: float) -> None:
        supported = self.blend is not None and self.blend.checks.support is Support.SUPPORTED
        table = self._predicted(engine)
        self.blend = Blend.fit(table, target, supported=supported) if len(table) else None

    def report(self, engine: Engine) -> Report:
        return report(self._fitted, self._predicted(engine))

    def blended(self, engine: Engine) -> Blended:
        every = np.arange(len(self._table))
        parts = np.array_split(every, 1 + len(every) * self._table.width // 200_000)
        blended = [self._combine(engine, part)[1] for part in parts]
        return Blended(*map(np.concatenate, zip(*blended, strict=True)))

    def read(self, engine: Engine, tasks: Ints, policy: Policy) -> Reading:
        table, blended = self._combine(engine, tasks)
        posterior, own = blended.posterior[:, 0], policy.closures(engine, tasks)
        closure = self._fitted.closures(table, blended, posterior.max(axis=1), own, policy)
        waits = blended.aided & self._fitted.awaits_people(table, blended, policy)
        known = TaskBeliefs.of(engine, tasks).aided_by(posterior, blended.aided & ~waits)
        known.posterior[waits] = TaskBeliefs.before_labels(engine, tasks).posterior[waits]
        return Reading(closure, known)

    def consensus(self, engine: Engine) -> tuple[Ints, Floats]:
        """As the engine's."""
        posterior, aided, _ = self.blended(engine)
        answer, confidence = engine.consensus()
        return (
            np.where(aided, posterior[:, 0].argmax(axis=1), answer),
            np.where(aided, posterior[:, 0].max(axis=1), confidence),
        )

    @property
    def _fitted(self) -> Blend:
        if self.blend is None:
            raise RuntimeError("The sources have not been fitted.")
        return self.blend

    def _lay_out(self) -> None:
        sources = sorted({source for task in self._said.values() for source in task.predictions})
        self._table = Table.of(self._scale, sources, self._said)

    def _predicted(self, engine: Engine) -> Table:
        return self._now(engine, np.flatnonzero((self._table.picks != NONE).any(axis=1)))

    def _now(self, engine: Engine, tasks: Ints) -> Table:
        """With the labels and gold that the engine has."""
        row, worker, choice = engine.store.unload(tasks)
        return replace(
            self._table.take(tasks),
            gold=engine.store.tasks["gold"][tasks].astype(np.int64),
            labels=Labels(row, worker, choice, np.zeros(len(row), np.bool_)),
        )

    def _combine(self, engine: Engine, tasks: Ints) -> tuple[Table, Blended]:
        table, people = self._now(engine, tasks), engine.posterior(tasks)
        people = np.pad(people, ((0, 0), (0, table.width - people.shape[1])))
        return table, self._fitted.combine(table, people)


def _scale(choices: list[Any]) -> Scale:
    """A quiz's unseen choices all have one name, and so need another each."""
    return Scale([(at,) if name in choices[:at] else name for at, name in enumerate(choices)])
