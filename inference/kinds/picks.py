"""The options of a multi-select, and the limits on how many of them may be picked."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from ..arrays import Bools, Floats
from ..engine.calibration import Calibration
from .names import Names

_TINY = 1e-9


class Picks:
    """Turns lists of picks into ticks, and the options' probabilities into a list of picks.

    A *free* probability is one that takes no account of the limits.
    """

    def __init__(self, options: Sequence[str], least: int = 0, most: int | None = None) -> None:
        self.names, self.size = Names(options, least=1), len(options)
        self._least, self._most = least, self.size if most is None else min(most, self.size)
        if not 0 <= self._least <= self._most:
            raise ValueError(f"Nobody can pick at least {least} and at most {self._most} options.")

    def ticks(self, answer: Any) -> list[bool]:
        """Return whether each option is picked. An answer that breaks a limit still counts."""
        if not isinstance(answer, list | tuple):
            raise ValueError(f"{answer!r} is not a list of picks.")
        ticks = [False] * self.size
        for name in answer:
            ticks[self.names.position(name)] = True
        return ticks

    def for_one_option(self, calibration: Calibration) -> Calibration:
        """Spread the calibration's chance that a task is ambiguous over the task's options."""
        return replace(calibration, ambiguity=calibration.ambiguity / self.size)

    def break_limits(self, ticks: Floats) -> Bools:
        """Return whether each row has too few or too many ticks."""
        picks = ticks.sum(axis=1)
        return np.asarray((picks < self._least) | (picks > self._most))

    def answers(
        self, free: Floats, gold: Floats, agreed: Floats
    ) -> tuple[list[Any], Floats, list[dict[str, Any]]]:
        """Return each task's likeliest list of picks, its probability, and each option's own.

        `agreed` is 1 for an option that must be picked if the limits allow, −1 for one that must
        not be, and otherwise 0.
        """
        # The likeliest list of an allowed size has the likeliest options.
        merit = free + agreed
        size = (merit > 0.5).sum(axis=1, keepdims=True).clip(self._least, self._most)
        picked = (-merit).argsort(axis=1, kind="stable").argsort(axis=1) < size
        chance, allowed = self.within_limits(free)
        confidence = (np.where(picked, free, 1 - free).prod(axis=1) / allowed).clip(max=1)
        known = ~np.isnan(gold[:, 0])
        chance[known], picked[known], confidence[known] = gold[known], gold[known], 1.0
        labels = [list(compress(self.names.listed, row)) for row in picked.tolist()]
        return labels, confidence, [{"posterior": self.names.shares(row)} for row in chance]

    def within_limits(self, free: Floats) -> tuple[Floats, Floats]:
        """Return each option's probability given an allowed number of picks, and that chance."""
        tasks, options = free.shape
        if (self._least, self._most) == (0, options):
            return free.copy(), np.ones(tasks)
        yes = free.clip(_TINY, 1 - _TINY).T[:, :, None]
        # before[o, :, n] is the chance of n picks among the options before o.
        before = np.zeros((options, tasks, self._most + 1))
        before[0, :, 0] = 1.0
        for o in range(1, options):
            before[o] = (1 - yes[o - 1]) * before[o - 1]
            before[o, :, 1:] += yes[o - 1] * before[o - 1, :, :-1]
        # ending[:, n] is the chance of an allowed total, given n picks so far.
        ending = np.zeros((tasks, self._most + 2))
        ending[:, self._least : -1] = 1.0
        joint = np.empty_like(free)
        for o in reversed(range(options)):
            ticked = yes[o] * ending[:, 1:]
            joint[:, o] = (before[o] * ticked).sum(axis=1)
            ending[:, :-1] = ticked + (1 - yes[o]) * ending[:, :-1]
        allowed = ending[:, 0].clip(np.finfo(float).tiny)
        return (joint / allowed[:, None]).clip(max=1), allowed
