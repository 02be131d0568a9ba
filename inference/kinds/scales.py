"""Scales, which describe each kind of question as *units* that take a numbered level.

A choice, a rating, a pair or a slider is one unit. A multi-select has a unit for each option. Spans
and boxes have a unit for each region that is predicted, so their number differs from task to task.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.special import softmax

from ..arrays import Floats, Ints
from ..recalibration import others_after
from .names import Names

# The source number of a project's text model. No other source has it.
TEXT_MODEL = -1
# A posterior as a result's details have it, by the names of the choices.
Shares: TypeAlias = dict[str, float]
Details: TypeAlias = dict[str, Any]
# People are taken to give level 1 to this share of the units that a useless source proposes.
PROPOSED_LUCK = 0.2
_TINY, _JUST_LIKELY = 1e-9, 0.501


class Prediction(NamedTuple):
    """What one source says of one question of one task."""

    label: Any  # It has the same form as a worker's answer.
    confidence: float | None = None
    probabilities: Mapping[Any, float] | None = None


class Scale:
    """The scale of a question with unordered choices, and the base class of the other scales."""

    units = 1
    # On an ordered scale, this has a row for each true level, with the distribution of the answer
    # of someone who knows it.
    near: Floats | None = None
    # The units of this group, if there is one, exist only because a source gave them level 1. They
    # are a few of countless others, on which everyone agrees.
    proposed: int | None = None

    def __init__(self, names: Sequence[Any]) -> None:
        self._names, self.size = Names(names, least=1), len(names)

    @property
    def listed(self) -> list[Any]:
        return self._names.listed

    @property
    def luck(self) -> float:
        """The chance that a guess is right, which is the least that a likeliest answer can have."""
        return 1 / self.size

    def groups(self, shared: "Scale") -> Ints:
        """Return each unit's group, in which it is like units of other tasks.

        That is its position on the question's `shared` scale. The units of a task that has its own
        choices are like no others, and are in a further group.
        """
        return np.arange(self.units) if self is shared else np.full(self.units, shared.units)

    def levels(self, answer: Any) -> list[int]:
        """Return the answer's level on each unit, or raise ValueError if it is not allowed."""
        return [self._names.position(answer)]

    def chances(self, prediction: Prediction) -> Floats | None:
        """Return the source's probabilities by unit and level, or None if it states none."""
        given = self._known(prediction)
        if not given and prediction.confidence is not None:
            given = {prediction.label: prediction.confidence}
        if not given:
            return None
        rest = max(1 - sum(given.values()), 0.0) / max(self.size - len(given), 1)
        chances = np.full(self.size, rest)
        chances[[self._names.position(name) for name in given]] = list(given.values())
        return chances[None]

    def posterior(self, details: Mapping[str, Any]) -> Floats:
        """Return the posterior by unit and level, from the details of an estimator's result.

        It is uniform if the details have no posterior.
        """
        if not (shares := details.get("posterior")):
            return np.full((1, len(self.listed)), 1 / self.size)
        return np.array([[shares.get(str(name), 0.0) for name in self._names.listed]])

    def recalibrated(
        self,
        details: Sequence[Details],
        labels: Sequence[Any],
        old: Floats,
        new: Floats,
        luck: Floats,
    ) -> list[Details]:
        """Return results' details as they are once confidence goes from `old` to `new`."""
        if not all("posterior" in own for own in details):
            return list(details)
        shares = self.with_confidence([own["posterior"] for own in details], labels, old, new, luck)
        return [own | {"posterior": one} for own, one in zip(details, shares, strict=True)]

    def with_confidence(
        self,
        shares: Sequence[Shares],
        labels: Sequence[Any],
        old: Floats,
        new: Floats,
        luck: Floats,
    ) -> list[Shares]:
        """Return the details' posteriors as they are once confidence goes from `old` to `new`."""
        names = list(map(str, labels))
        rivals = [
            max((share for name, share in own.items() if name != label), default=0.0)
            for own, label in zip(shares, names, strict=True)
        ]
        factors, terms = others_after(old, new, np.array(rivals), luck)
        rows = zip(shares, names, new.tolist(), factors.tolist(), terms.tolist(), strict=True)
        return [
            {name: factor * share + term for name, share in own.items()} | {label: confidence}
            for own, label, confidence, factor, term in rows
        ]

    def unaided_prior(self, mean: Floats, units: float) -> Floats:
        """Return what the estimator expects of each group before it has read any answer.

        `mean` is the mean of the sources' priors, and `units` is a task's mean number of units.
        """
        return mean

    def agreement(self, posterior: Floats) -> Floats:
        """Return the probability that each level would count as right."""
        return posterior

    def name(self, unit: int, level: int) -> str:
        return str(self._names.listed[level])

    def _known(self, prediction: Prediction) -> dict[Any, float]:
        """Return the prediction's probabilities for the choices that the question has."""
        given = prediction.probabilities or {}
        return {name: chance for name, chance in given.items() if name in self._names}


class Ordered(Scale):
    """The scale of a rating or a pair, on which a near miss is likelier than a far one."""

    _EXACT, _NEAR_SD = 0.6, 0.8

    def __init__(self, names: Sequence[Any]) -> None:
        super().__init__(names)
        bell = _bell(self.size, self._NEAR_SD)
        self.near = self._EXACT * np.eye(self.size) + (1 - self._EXACT) * bell


class Options(Scale):
    """The scale of a multi-select. Each option is a unit, whose level is 1 if it is picked."""

    def __init__(self, names: Sequence[Any]) -> None:
        super().__init__(names)
        self.units, self.size = len(names), 2

    @property
    def luck(self) -> float:
        return 0.5**self.units

    def levels(self, answer: Any) -> list[int]:
        picked = {self._names.position(name) for name in answer}
        return [int(option in picked) for option in range(self.units)]

    def chances(self, prediction: Prediction) -> Floats | None:
        if not prediction.probabilities and prediction.confidence is None:
            return None
        # The confidence is about the whole list, so each option gets an equal part of the
        # uncertainty.
        sure = (1.0 if prediction.confidence is None else prediction.confidence) ** (1 / self.units)
        applies = np.where(self.levels(prediction.label), sure, 1 - sure)
        for name, chance in self._known(prediction).items():
            applies[self._names.position(name)] = chance
        return np.column_stack([1 - applies, applies])

    def posterior(self, details: Mapping[str, Any]) -> Floats:
        applies = super().posterior(details)[0]
        return np.column_stack([1 - applies, applies])

    def with_confidence(
        self,
        shares: Sequence[Shares],
        labels: Sequence[Any],
        old: Floats,
        new: Floats,
        luck: Floats,
    ) -> list[Shares]:
        """Raise each option's chance of being right to the power that gives the new confidence.

        That confidence is about the whole list, so it is the product of those chances.
        """
        powers = np.log(new) / np.log(old.clip(_TINY, 1 - _TINY))
        return [
            {name: _to_power(share, name in picks, power) for name, share in own.items()}
            for own, picks, power in zip(shares, labels, powers.tolist(), strict=True)
        ]

    def name(self, unit: int, level: int) -> str:
        return super().name(0, unit) if level else ""


class Range(Scale):
    """The scale of a slider, which is cut into even steps.

    A level counts as right within `tolerance` of the truth, which is a share of the scale.
    """

    _STEPS, _NEAR_SD = 40, 0.12

    def __init__(self, low: float, high: float, tolerance: float, interval_sds: float) -> None:
        """Build the scale.

        `interval_sds` is the width of a result's interval, in standard deviations.
        """
        self.points = np.linspace(low, high, self._STEPS + 1)
        super().__init__(self.points.tolist())
        self._step, self._tolerance = (high - low) / self._STEPS, tolerance
        self._interval_sds = interval_sds
        self.near = _bell(self.size, self._NEAR_SD * self._STEPS)

    @property
    def luck(self) -> float:
        """Return 0, because a score may be anywhere, and so has no least confidence."""
        return 0.0

    def levels(self, answer: Any) -> list[int]:
        if not self.points[0] <= answer <= self.points[-1]:
            raise ValueError(f"{answer!r} is not from {self.points[0]:g} to {self.points[-1]:g}.")
        return [round((answer - self.points[0]) / self._step)]

    def chances(self, prediction: Prediction) -> None:
        return None

    def posterior(self, details: Mapping[str, Any]) -> Floats:
        if details.get("score") is None:
            return super().posterior({})
        # An end of the scale may have cut one side of the interval short.
        score = details["score"]
        reach = max(details["high"] - score, score - details["low"])
        sd = max(2 * reach / self._interval_sds, self._step / 2)
        return np.asarray(softmax(-0.5 * ((self.points - score) / sd) ** 2)[None])

    def name(self, unit: int, level: int) -> str:
        return f"{self.points[level]:g}"

    def agreement(self, posterior: Floats) -> Floats:
        return np.asarray(posterior @ self._close)

    @cached_property
    def _close(self) -> Floats:
        apart = np.abs(np.subtract.outer(*[np.arange(self.size)] * 2))
        return np.asarray((self._tolerance * self._STEPS + 0.5 - apart).clip(0, 1))


def _to_power(applies: float, is_picked: bool, power: float) -> float:
    """Return an option's corrected probability, which stays on its own side of even odds."""
    right = applies if is_picked else 1 - applies
    right = max(right**power, min(right, _JUST_LIKELY))
    return float(right if is_picked else 1 - right)


def _bell(size: int, sd: float) -> Floats:
    levels = np.arange(size)
    return np.asarray(softmax(-0.5 * ((levels - levels[:, None]) / sd) ** 2, axis=1))
