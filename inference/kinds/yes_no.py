"""The form of a multi-select in which DARE takes each option of each task as a yes/no question.

Each such question is a *unit*. A worker has one ability for all units, and each unit has its own
lure. So a few able workers can prevail over many weak ones who are drawn to the same mistakes.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from ..arrays import Bools, Floats
from ..engine.model import CROWD
from ..routing.policy import Closure, Policy
from ..routing.snapshot import Blob
from . import blobs
from .choice import Choice
from .messages import LeftOut
from .picks import Picks
from .protocol import OnSweep, Reader, Skill, State, Task


class YesNoUnits:
    """A task's blob joins the blobs of its units. `two_forms.Form` describes the methods."""

    def __init__(self, picks: Picks) -> None:
        self._picks, self._size = picks, picks.size
        calibration = CROWD.calibration and picks.for_one_option(CROWD.calibration)
        self._dare = Choice([False, True], replace(CROWD, calibration=calibration))

    def fit_leaving_out(self, tasks: Mapping[int, Task], on_sweep: OnSweep) -> LeftOut:
        """Fit the units. An answer's prediction is the probability that each option applies."""
        converged = self._dare.fit(self._split(tasks), on_sweep)
        store = self._dare.engine.store
        counts = store.tasks["count"]
        unit = np.repeat(np.arange(len(counts)), counts)
        labels = store.labels[
            np.arange(len(unit)) + (store.tasks["start"] + counts - counts.cumsum())[unit]
        ]
        # The engine holds labels by unit. Put each answer's options side by side in one row.
        rows = np.lexsort((unit, labels["worker"], unit // self._size)).reshape(-1, self._size)
        ticks, support, first = labels["choice"][rows], labels["support"][rows], unit[rows[:, 0]]
        return LeftOut(
            converged,
            task=first // self._size,
            worker=labels["worker"][rows[:, 0]].astype(np.int64),
            value=ticks.astype(float),
            checked=(counts[first] > 1) | (store.tasks["gold"][first] >= 0),
            predict=lambda: np.where(ticks, support, 1 - support).astype(float),
        )

    def restore(self, crowd: Blob, read_tasks: Reader, read_workers: Reader) -> None:
        self._dare.restore(crowd, partial(self._read_units, read_tasks), read_workers)

    def start_from_tests(self, abilities: Mapping[int, tuple[float, float]]) -> None:
        self._dare.start_from_tests(abilities)

    def absorb(self, tasks: Mapping[int, Task]) -> list[int]:
        return self._dare.absorb(self._split(tasks))

    def chances(self, ids: Sequence[int]) -> Floats:
        """Return the calibrated probability that each option applies, ignoring gold and limits."""
        units = self._dare.numbers(self._units(ids))
        answer, confidence = self._dare.engine.consensus(units, blind=True)
        unanswered = self._dare.engine.crowd.class_prior[1]
        applies = np.select([answer == 1, answer == 0], [confidence, 1 - confidence], unanswered)
        return applies.reshape(len(ids), self._size)

    def beliefs_given(self, ids: Sequence[int], posterior: Floats) -> list[bytes]:
        return self._joined(self._dare.restate(self._units(ids), posterior.reshape(-1, 1, 2))[1])

    def stable(self, ids: Sequence[int], policy: Policy) -> Bools:
        """Return whether each task is stable, which it is only if all its options are."""
        closures = self._dare.closures(self._units(ids), replace(policy, confidence=np.inf))
        return np.asarray((np.reshape(closures, (-1, self._size)) != Closure.OPEN).all(axis=1))

    def skills(self, workers: Collection[int] | None = None) -> dict[int, Skill]:
        """Return the workers' skills, whose labels and merit count units and not tasks."""
        return self._dare.skills(workers)

    def pack(self, ids: Sequence[int], workers: Collection[int] | None = None) -> State:
        state = self._dare.pack(self._units(ids), workers)
        tasks, beliefs = (
            dict(zip(ids, self._joined([of[unit] for unit in self._units(ids)]), strict=True))
            for of in (state.tasks, state.beliefs)
        )
        return state._replace(tasks=tasks, beliefs=beliefs)

    def gains(self, crowd: Blob, workers: Sequence[Blob], beliefs: Sequence[Blob]) -> Floats:
        units = list(chain.from_iterable(blobs.split_or_blank(beliefs, self._size)))
        gains = self._dare.gains(crowd, workers, units)
        return np.asarray(gains.reshape(len(workers), len(beliefs), self._size).sum(axis=2))

    def _units(self, ids: Collection[int]) -> list[int]:
        return [key * self._size + option for key in ids for option in range(self._size)]

    def _split(self, tasks: Mapping[int, Task]) -> dict[int, Task]:
        units = []
        for task in tasks.values():
            ticks = [self._picks.ticks(answer) for answer in task.answers.values()]
            gold = [None] * self._size if task.gold is None else self._picks.ticks(task.gold)
            for own_gold, *said in zip(gold, *ticks, strict=True):
                units.append(Task(dict(zip(task.answers, said, strict=True)), own_gold))
        return dict(zip(self._units(tasks), units, strict=True))

    def _joined(self, units: Sequence[bytes]) -> list[bytes]:
        starts = range(0, len(units), self._size)
        return [blobs.join(units[start : start + self._size]) for start in starts]

    def _read_units(self, read_tasks: Reader, units: Collection[int]) -> dict[int, Blob]:
        stored = read_tasks({unit // self._size for unit in units})
        parts = chain.from_iterable(blobs.split(blob, self._size) for blob in stored.values())
        return dict(zip(self._units(stored), parts, strict=True))
