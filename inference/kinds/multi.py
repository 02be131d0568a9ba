"""Any number of picks from a list of options.

Each option of a task applies or doesn't, with prior odds of its own. A worker has two rates, shared
by all options and shrunk to the crowd's: of ticking what applies, and of ticking what doesn't. That
is how ticking too much or too little is learned. It is the two-coin model of Raykar et al.,
"Learning From Crowds", JMLR 2010.

Some options tempt everyone, or escape everyone. So n answers count as n / (1 + (n − 1)·ρ), where ρ
is how far workers' errors on one option of one task are correlated (Kish's design effect), and

    log odds = prior log odds + Σ log P(answer | applies) / P(answer | doesn't) / (1 + (n − 1)·ρ)

A least and a most number of picks condition the options' joint distribution on its size.
"""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
from scipy.special import entr, expit, logit

from ..arrays import Bools, Floats, Ints, Records
from ..engine.calibration import Calibration
from ..routing.stopping import Walk, worth_buying
from .messages import Batch, Beliefs, MessageEstimator, Visit, record, stand_ins
from .names import Names
from .scales import Options

# Arrays of two are indexed by whether the option applies.
_FIRST_RATES = np.array([0.1, 0.8])
# How many options it takes for a worker's own rates to outweigh the crowd's, and for the crowd's
# to outweigh the first ones.
_WORKER_STRENGTH, _CROWD_STRENGTH = 10.0, 10.0
# An option's prior starts at the average option's, which counts as this many tasks.
_PRIOR_TASKS = 100.0
_HABIT_STRENGTH = 7.0
# A task's chance of being ambiguous is spread over its options.
_AMBIGUITY, _NOVELTY = 0.02, 0.85
# A worker's statistics: the options ticked, the options seen, and then the ticks of each option.
_TICKED, _SEEN, _EACH = slice(0, 2), slice(2, 4), slice(4, None)
_TINY = 1e-9


class Multi(MessageEstimator):
    """An answer is a list of names, and an empty one says that none apply.

    Confidence is the probability that the whole list is right, and the detail `posterior` has each
    option's own. A worker's accuracy is on one option, and bias is in extra picks on a task. A
    belief is each option's log odds, before any limits on the number of picks.
    """

    def __init__(self, options: Sequence[str], *, least: int = 0, most: int | None = None) -> None:
        self._names, self._size = Names(options, least=1), len(options)
        self.scale = Options(options)
        self._least, self._most = least, self._size if most is None else min(most, self._size)
        if not 0 <= self._least <= self._most:
            raise ValueError(f"Nobody can pick at least {least} and at most {self._most} options.")
        self._first_calibration = Calibration(_AMBIGUITY / self._size, _NOVELTY)
        super().__init__(
            settings=list(options), statistics=_EACH.start + self._size, shape=(self._size,)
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
        """Any number of picks is taken, so that answers that break a limit still count."""
        if not isinstance(answer, list | tuple):
            raise ValueError(f"{answer!r} is not a list of picks.")
        ticks = [False] * self._size
        for name in answer:
            ticks[self._names.position(name)] = True
        return ticks

    def _prior(self) -> Floats:
        return np.asarray(logit(self._crowd["prior"]))

    def _rates(self, statistics: Floats) -> Floats:
        ticked = statistics[:, _TICKED].clip(0) + _WORKER_STRENGTH * self._crowd["rates"]
        rates = ticked / (statistics[:, _SEEN].clip(0) + _WORKER_STRENGTH)
        return np.asarray(rates.clip(_TINY, 1 - _TINY))

    def _design_effect(self, count: Ints) -> Floats:
        return np.asarray(1 + (count[:, None] - 1).clip(0) * self._crowd["correlation"])

    def _visit(self, batch: Batch, others: Floats, labels: Floats, *, learn: bool) -> Visit:
        ticks, rates, task = batch.value, self._rates(others), batch.task
        if_ticked, if_blank = np.diff(np.log(rates)), np.diff(np.log1p(-rates))
        evidence = np.where(ticks, if_ticked, if_blank) / self._design_effect(batch.counts)[task]
        belief = self._prior() + batch.by_task(evidence)
        # Where an answer breaks the limits, its extra picks must not pass for a shared error.
        picks, free = ticks.sum(axis=1), expit(belief)
        broken = batch.by_task(1.0 * ((picks < self._least) | (picks > self._most))) > 0
        inferred = np.where(broken[:, None], free, self._given_size(free)[0])
        truth = np.where(np.isnan(batch.gold), inferred, batch.gold)
        hits, apply = (truth[task] * ticks).sum(axis=1), truth.sum(axis=1)[task]
        counts = [ticks.sum(axis=1) - hits, hits, self._size - apply, apply]
        statistics = np.column_stack([*counts, ticks])

        def support() -> Floats:
            gold, (false, true) = batch.gold[task], self._crowd["rates"]
            rest = np.where(np.isnan(gold), expit(belief[task] - evidence), gold)
            knowing = false + (true - false) * rest
            usual = _HABIT_STRENGTH * (false + (true - false) * self._crowd["prior"])
            habit = (others[:, _EACH] + usual) / (labels[:, None] + _HABIT_STRENGTH)
            ratio = np.where(ticks, knowing / habit, (1 - knowing) / (1 - habit))
            return np.asarray(np.log(ratio).sum(axis=1))

        if learn and len(task):
            self._learn(batch, truth, rates, statistics.sum(axis=0))
        return Visit(belief, statistics, support)

    def _learn(self, batch: Batch, truth: Floats, rates: Floats, totals: Floats) -> None:
        crowd, answered = self._crowd, truth[batch.counts > 0]
        average = (answered.sum() + 1) / (answered.size + self._size + 1)
        crowd["prior"] = (answered.sum(axis=0) + _PRIOR_TASKS * average) / (
            len(answered) + _PRIOR_TASKS
        )
        ticked = totals[_TICKED] + _CROWD_STRENGTH * _FIRST_RATES
        crowd["rates"] = ticked / (totals[_SEEN] + _CROWD_STRENGTH)
        crowd["stand_ins"] = stand_ins(rates, rates[:, 1] - rates[:, 0])

        # The mean product of two workers' standardised residuals on one option of one task.
        products = 0.0
        for rate, chance in zip(rates.T[:, :, None], (1 - truth, truth), strict=True):
            residual = (batch.value - rate) / np.sqrt(rate * (1 - rate))
            products += (chance * (batch.by_task(residual) ** 2 - batch.by_task(residual**2))).sum()
        pairs = self._size * (batch.counts @ (batch.counts - 1)) + _CROWD_STRENGTH
        crowd["correlation"] = np.clip(products / pairs, 0, 1)

    def _calibrate(self, tasks: Beliefs) -> None:
        right = ((tasks.belief > 0) == tasks.gold).ravel()
        margin, labels = np.abs(tasks.belief).ravel(), tasks.counts.repeat(self._size)
        learned = self._first_calibration.learn(margin, labels, right)
        self._crowd["calibration"] = learned.ambiguity, learned.novelty

    def _take_as_given(self, posterior: Floats) -> Floats:
        self._crowd["calibration"] = 0.0, 1.0
        return np.asarray(logit(posterior[:, :, 1]))

    def _answers(self, tasks: Beliefs) -> tuple[list[Any], Floats, list[dict[str, Any]]]:
        calibration = Calibration(*self._crowd["calibration"])
        sure = calibration.confidence(np.abs(tasks.belief), tasks.counts[:, None])
        free = np.where(tasks.belief > 0, sure, 1 - sure)
        # The likeliest set of an allowed size has the likeliest options.
        size = (tasks.belief > 0).sum(axis=1, keepdims=True).clip(self._least, self._most)
        picked = (-tasks.belief).argsort(axis=1, kind="stable").argsort(axis=1) < size
        chance, allowed = self._given_size(free)
        confidence = (np.where(picked, free, 1 - free).prod(axis=1) / allowed).clip(max=1)
        gold = tasks.has_gold
        chance[gold], picked[gold], confidence[gold] = tasks.gold[gold], tasks.gold[gold], 1.0
        labels = [list(compress(self._names.listed, row)) for row in picked.tolist()]
        details = [{"posterior": self._names.shares(row)} for row in chance.tolist()]
        return labels, confidence, details

    def _given_size(self, free: Floats) -> tuple[Floats, Floats]:
        """Each option's probability given an allowed number of picks, and the chance of that."""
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
        # ending[:, n] is the chance of an allowed total, with n picks so far and the rest to come.
        ending = np.zeros((tasks, self._most + 2))
        ending[:, self._least : -1] = 1.0
        joint = np.empty_like(free)
        for o in reversed(range(options)):
            ticked = yes[o] * ending[:, 1:]
            joint[:, o] = (before[o] * ticked).sum(axis=1)
            ending[:, :-1] = ticked + (1 - yes[o]) * ending[:, :-1]
        allowed = ending[:, 0].clip(np.finfo(float).tiny)
        return (joint / allowed[:, None]).clip(max=1), allowed

    def _worth_buying(self, tasks: Beliefs, price: float, labels_left: Ints) -> Bools:
        """A task is worth more labels for as long as its most doubtful option is."""
        raw = expit(tasks.belief * self._design_effect(tasks.counts))
        margin = np.abs(logit(self._given_size(raw)[0])).min(axis=1)
        answers = [np.column_stack([rate, 1 - rate]) for rate in self._crowd["stand_ins"].T]
        return worth_buying(Walk.between(*answers), price, margin, labels_left)

    def _accuracy_and_bias(self, statistics: Floats, labels: Floats) -> tuple[Floats, Floats]:
        (false, true), share = self._rates(statistics).T, self._crowd["prior"].mean()
        extra, missed = (1 - share) * false, share * (1 - true)
        return 1 - extra - missed, self._size * (extra - missed)

    def _gains(self, statistics: Floats, labels: Floats, belief: Floats) -> Floats:
        chance = self._given_size(expit(belief))[0]
        false, true = self._rates(statistics).T[:, :, None, None]
        noise = chance * _entropy(true) + (1 - chance) * _entropy(false)
        return np.asarray((_entropy(false + (true - false) * chance) - noise).sum(axis=2).clip(0))


def _entropy(chance: Floats) -> Floats:
    return np.asarray(entr(chance) + entr(1 - chance))
