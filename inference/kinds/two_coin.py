"""The plain form of a multi-select, in which each worker has two rates of ticking.

Each option of a task applies or doesn't, with prior odds of its own. A worker has one rate of
ticking what applies, and another of ticking what doesn't. Both serve all options, and are shrunk to
the crowd's. That is how ticking too much or too little is learned. It is the two-coin model of
Raykar et al., "Learning From Crowds", JMLR 2010.

Some options tempt everyone, or escape everyone. So n answers count as n / (1 + (n − 1)·ρ), where ρ
is how far workers' errors on one option of one task are correlated (Kish's design effect), and

    log odds = prior log odds + Σ log P(answer | applies) / P(answer | doesn't) / (1 + (n − 1)·ρ)

A least and a most number of picks condition the options' joint distribution on its size.
"""

from typing import Any

import numpy as np
from scipy.special import entr, expit, logit

from ..arrays import Bools, Floats, Ints, Records
from ..engine.calibration import Calibration
from ..routing.stopping import Walk, worth_buying
from .messages import (
    CALIBRATION,
    HABIT_STRENGTH,
    Batch,
    Beliefs,
    MessageEstimator,
    Visit,
    record,
    stand_ins,
)
from .picks import Picks

# These are the rates before any answers. Arrays of two are indexed by whether the option applies.
_FIRST_RATES = np.array([0.1, 0.8])
# It takes this many options for a worker's own rates to outweigh the crowd's, and for the crowd's
# to outweigh the first ones.
_STRENGTH = 10.0
# An option's prior starts at the average option's, which counts as this many tasks.
_PRIOR_TASKS = 100.0
# A worker's statistics are the options ticked, the options seen, and the ticks of each option.
_TICKED, _SEEN, _EACH = slice(0, 2), slice(2, 4), slice(4, None)
_TINY = 1e-9


class TwoCoin(MessageEstimator):
    """The two-coin estimator of a multi-select.

    A belief is each option's log odds, before any limits on the number of picks.
    """

    def __init__(self, picks: Picks) -> None:
        self._picks, self._size = picks, picks.size
        self._first_calibration = picks.for_one_option(CALIBRATION)
        super().__init__(
            settings=picks.names.listed, statistics=_EACH.start + self._size, shape=(self._size,)
        )

    def _unknown_crowd(self) -> Records:
        return record(
            prior=np.full(self._size, 1 / (self._size + 1)),
            rates=_FIRST_RATES,
            stand_ins=stand_ins(_FIRST_RATES[None], np.zeros(1)),
            correlation=0.0,
            calibration=(self._first_calibration.ambiguity, self._first_calibration.novelty),
        )

    def _encode(self, answer: Any) -> list[bool]:
        return self._picks.ticks(answer)

    def _prior(self) -> Floats:
        return np.asarray(logit(self._crowd["prior"]))

    def _rates(self, statistics: Floats) -> Floats:
        ticked = statistics[:, _TICKED].clip(0) + _STRENGTH * self._crowd["rates"]
        rates = ticked / (statistics[:, _SEEN].clip(0) + _STRENGTH)
        return np.asarray(rates.clip(_TINY, 1 - _TINY))

    def _design_effect(self, count: Ints) -> Floats:
        return np.asarray(1 + (count[:, None] - 1).clip(0) * self._crowd["correlation"])

    def _visit(self, batch: Batch, others: Floats, labels: Floats, *, learn: bool) -> Visit:
        ticks, rates, task = batch.value, self._rates(others), batch.task
        if_ticked, if_blank = np.diff(np.log(rates)), np.diff(np.log1p(-rates))
        evidence = np.where(ticks, if_ticked, if_blank) / self._design_effect(batch.counts)[task]
        belief = self._prior() + batch.by_task(evidence)
        # Where an answer breaks the limits, its extra picks must not pass for a shared error.
        free, broken = expit(belief), np.zeros(len(belief), np.bool_)
        broken[task[self._picks.break_limits(ticks)]] = True
        inferred = np.where(broken[:, None], free, self._picks.within_limits(free)[0])
        truth = np.where(np.isnan(batch.gold), inferred, batch.gold)
        hits, apply = (truth[task] * ticks).sum(axis=1), truth.sum(axis=1)[task]
        counts = [ticks.sum(axis=1) - hits, hits, self._size - apply, apply]
        statistics = np.column_stack([*counts, ticks])
        # A lone answer can't show how often its worker is wrong.
        statistics[~batch.checked, : _EACH.start] = 0

        def left_out() -> Floats:
            """Return the probability that each option applies, by gold or the other answers."""
            gold = batch.gold[task]
            return np.where(np.isnan(gold), expit(belief[task] - evidence), gold)

        def support() -> Floats:
            false, true = self._crowd["rates"]
            knowing = false + (true - false) * left_out()
            usual = HABIT_STRENGTH * (false + (true - false) * self._crowd["prior"])
            habit = (others[:, _EACH] + usual) / (labels[:, None] + HABIT_STRENGTH)
            ratio = np.where(ticks, knowing / habit, (1 - knowing) / (1 - habit))
            return np.asarray(np.log(ratio).sum(axis=1))

        if learn and len(task):
            self._learn(batch, truth, rates, statistics.sum(axis=0))
        return Visit(belief, statistics, support, left_out)

    def _learn(self, batch: Batch, truth: Floats, rates: Floats, totals: Floats) -> None:
        # Lone answers are counted as they are, or the priors would feed on themselves.
        crowd, answered, lone = self._crowd, truth.copy(), ~batch.checked
        answered[batch.task[lone]] = batch.value[lone]
        answered = answered[batch.counts > 0]
        average = (answered.sum() + 1) / (answered.size + self._size + 1)
        crowd["prior"] = (answered.sum(axis=0) + _PRIOR_TASKS * average) / (
            len(answered) + _PRIOR_TASKS
        )
        ticked = totals[_TICKED] + _STRENGTH * _FIRST_RATES
        crowd["rates"] = ticked / (totals[_SEEN] + _STRENGTH)
        crowd["stand_ins"] = stand_ins(rates, rates[:, 1] - rates[:, 0])

        # ρ is the mean product of two workers' standardised residuals on one option of one task.
        products = 0.0
        for rate, chance in zip(rates.T[:, :, None], (1 - truth, truth), strict=True):
            residual = (batch.value - rate) / np.sqrt(rate * (1 - rate))
            products += (chance * (batch.by_task(residual) ** 2 - batch.by_task(residual**2))).sum()
        pairs = self._size * (batch.counts @ (batch.counts - 1)) + _STRENGTH
        crowd["correlation"] = np.clip(products / pairs, 0, 1)

    def _take_as_given(self, posterior: Floats) -> Floats:
        self._crowd["calibration"] = 0.0, 1.0
        return np.asarray(logit(posterior[:, :, 1]))

    def chances(self, tasks: Beliefs) -> Floats:
        """Return the calibrated probability that each option applies, ignoring gold and limits."""
        calibration = Calibration(*self._crowd["calibration"])
        sure = calibration.confidence(np.abs(tasks.belief), tasks.counts[:, None])
        return np.where(tasks.belief > 0, sure, 1 - sure)

    def _answers(self, tasks: Beliefs) -> tuple[list[Any], Floats, list[dict[str, Any]]]:
        return self._picks.answers(self.chances(tasks), tasks.gold, agreed_on(tasks))

    def _worth_buying(self, tasks: Beliefs, price: float, labels_left: Ints) -> Bools:
        """Return whether each task is worth more answers, judged by its most doubtful option."""
        raw = expit(tasks.belief * self._design_effect(tasks.counts))
        margin = np.abs(logit(self._picks.within_limits(raw)[0])).min(axis=1)
        answers = [np.column_stack([rate, 1 - rate]) for rate in self._crowd["stand_ins"].T]
        return worth_buying(Walk.between(*answers), price, margin, labels_left)

    def _accuracy_and_bias(self, statistics: Floats, labels: Floats) -> tuple[Floats, Floats]:
        (false, true), share = self._rates(statistics).T, self._crowd["prior"].mean()
        extra, missed = (1 - share) * false, share * (1 - true)
        return 1 - extra - missed, self._size * (extra - missed)

    def _gains(self, statistics: Floats, labels: Floats, belief: Floats) -> Floats:
        chance = self._picks.within_limits(expit(belief))[0]
        false, true = self._rates(statistics).T[:, :, None, None]
        noise = chance * _entropy(true) + (1 - chance) * _entropy(false)
        return np.asarray((_entropy(false + (true - false) * chance) - noise).sum(axis=2).clip(0))


def agreed_on(tasks: Beliefs) -> Floats:
    """Return 1 for an option that all of a task's answers tick, −1 if none does, or else 0."""
    return tasks.lowest + tasks.highest - 1


def _entropy(chance: Floats) -> Floats:
    return np.asarray(entr(chance) + entr(1 - chance))
