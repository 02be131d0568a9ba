"""Estimate one person's ability and score from their answers and a bank."""

from functools import cached_property
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, ndtr

from ..arrays import NONE, Floats, Ints
from .bank import Bank

# The abilities at which the posterior is evaluated, in the population's standard deviations. The
# grid is fixed, so that not even an error of quadrature lets a wrong answer raise the estimate.
_GRID = np.linspace(-7.0, 7.0, 561)
# Anything that involves the whole bank is computed on at most this many of the grid's points.
_NODES = 40
_NEGLIGIBLE = 1e-7
# When nothing is known about the questions, the prior on a person's share right is Beta(½, ½).
_JEFFREYS = 0.5


def chance_by_counting(right: int, asked: int, bank: int, pass_mark: float) -> float:
    """Return the probability of passing on the whole bank, from the number right alone."""
    left = bank - asked
    more = np.arange(max(ceil(pass_mark * bank - 1e-9) - right, 0), left + 1)
    a, b = right + _JEFFREYS, asked - right + _JEFFREYS
    ways = -np.log(left + 1) - betaln(more + 1, left - more + 1)
    return float(np.exp(ways + betaln(a + more, b + left - more) - betaln(a, b)).sum())


class Estimate(NamedTuple):
    answered: int
    right: int  # The number of answers that match the key, whether it was given or inferred.
    ability: float
    sd: float
    low: float  # `low` and `high` are the ends of the ability's 90% interval.
    high: float
    score: float  # The expected number right, had the whole bank been asked.
    percentile: float  # The expected share of the population that is less able, from 0 to 100.


class Sitting:
    """The questions that one person was asked, and their answers. NONE is a blank, and is wrong."""

    def __init__(self, bank: Bank, asked: ArrayLike = (), answers: ArrayLike = ()) -> None:
        self.bank = bank
        self.asked: Ints = np.array(asked, np.int64)
        self.answers: Ints = np.array(answers, np.int64)
        self._check()
        self._agreed = (self.answers == bank.key[self.asked])[:, None]
        self._grid = bank.ability_mean + bank.ability_sd * _GRID
        agreeing = bank.agreeing(self._grid, self.asked)
        log_mass = np.log(np.where(self._agreed, agreeing, 1 - agreeing)).sum(axis=0) - _GRID**2 / 2
        mass = np.exp(log_mass - log_mass.max())
        self._mass: Floats = mass / mass.sum()
        self.ability = float(self._mass @ self._grid)
        self.sd = sqrt(self._mass @ (self._grid - self.ability) ** 2)

    @property
    def matches(self) -> int:
        return int(self._agreed.sum())

    def after(self, question: int, answer: int) -> "Sitting":
        return Sitting(self.bank, [*self.asked, question], [*self.answers, answer])

    def estimate(self) -> Estimate:
        below = np.cumsum(self._mass) - self._mass / 2
        low, high = np.interp([0.05, 0.95], below, self._grid).tolist()
        expected = self._right @ self.nodes[1]
        on_asked, unasked = expected[self.asked].sum(), len(self.bank) - len(self.asked)
        counted = on_asked + unasked * (on_asked + _JEFFREYS) / (len(self.asked) + 2 * _JEFFREYS)
        score = self._blend(expected.sum(), counted)
        percentile = 100 * float(self._mass @ ndtr(_GRID))
        given = self.answers != NONE
        answered, right = int(given.sum()), int(self._agreed[given].sum())
        return Estimate(answered, right, self.ability, self.sd, low, high, score, percentile)

    def chance_of_passing(self, pass_mark: float) -> float:
        """Return the probability that the share right on the whole bank would reach `pass_mark`."""
        right, needed = self._right, ceil(pass_mark * len(self.bank) - 1e-9)
        mean, variance = (
            np.interp(self._grid, self.nodes[0], moment.sum(axis=0))
            for moment in (right, right * (1 - right))
        )
        chance = self._mass @ ndtr((mean - needed + 0.5) / np.sqrt(variance + 1e-12))
        counted = chance_by_counting(self.matches, len(self.asked), len(self.bank), pass_mark)
        return min(self._blend(chance, counted), 1.0)

    def _blend(self, modelled: float, counted: float) -> float:
        """Mix the model's estimate with one from counting, by the share of calibrated questions.

        Until questions are calibrated, the answers can only be treated as a sample of the bank.
        """
        return float(self.bank.calibrated * modelled + (1 - self.bank.calibrated) * counted)

    @cached_property
    def nodes(self) -> tuple[Floats, Floats]:
        """Return a coarse posterior, as evenly spaced abilities and probabilities."""
        likely = np.flatnonzero(self._mass > _NEGLIGIBLE * self._mass.max())
        span = likely[-1] + 1 - likely[0]
        kept = slice(likely[0], likely[-1] + 1, ceil(span / _NODES))
        return self._grid[kept], self._mass[kept] / self._mass[kept].sum()

    @cached_property
    def _right(self) -> Floats:
        """Return the probability that the answer is or would be right, by question and node."""
        bank, asked, ability = self.bank, self.asked, self.nodes[0]
        knows, choices = bank.knowing(ability), bank.choices[:, None]
        confidence, luck = bank.confidence[:, None], bank.luck[:, None]
        # Those who know give the true answer, whatever the key says. Those who guess may hit it
        # too.
        right_on_key = confidence * (knows + (1 - knows) * luck)
        right_off_key = (1 - confidence) * (knows + (1 - knows) * (1 - luck) / (choices - 1))
        right: Floats = right_on_key + right_off_key
        agreeing = bank.agreeing(ability, asked)
        given = np.where(
            self._agreed, right_on_key[asked] / agreeing, right_off_key[asked] / (1 - agreeing)
        )
        right[asked] = given.clip(0, 1) * (self.answers != NONE)[:, None]
        return right

    def _check(self) -> None:
        asked, answers = self.asked, self.answers
        if asked.ndim != 1 or asked.shape != answers.shape:
            raise ValueError("Each question asked needs one answer.")
        if ((asked < 0) | (asked >= len(self.bank))).any() or len(np.unique(asked)) < len(asked):
            raise ValueError("A question is not in the bank, or was asked twice.")
        if ((answers < NONE) | (answers >= self.bank.choices[asked])).any():
            raise ValueError("An answer is not one of its question's choices.")
