"""The model of answers on a short ordered scale, which ratings and pairs share.

Each answer comes about in one of a few ways, and each worker has their own share θ of each:

    P(r | y) = θ_exact·[r = y] + θ_near·N(y, r) + θ_low·L(y, r) + θ_high·H(y, r) + θ_guess(r)

N is the crowd's table of near misses. It starts as a bell around the truth y, and is learned. L
and H are bells a level below and above it, for the harsh and the lenient. Guesses ignore y, and
have a share for each level r, which is how a habit is learned. θ has a Dirichlet prior whose mean
is the average worker's.

This is the model of Dawid and Skene, "Maximum Likelihood Estimation of Observer Error-Rates Using
the EM Algorithm", 1979, with a few numbers for each worker in place of a whole table.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import entr, logit, softmax

from ..arrays import Bools, Floats, Ints, Records
from ..engine.calibration import Calibration
from ..routing.stopping import Walk, worth_buying
from .messages import Batch, Beliefs, MessageEstimator, Visit, record, stand_ins
from .names import Names
from .scales import Ordered

# The ways of answering. A guess of each level follows them.
_EXACT, _NEAR, _LOW, _HIGH, _GUESSES = range(5)
_FIRST_SHARES, _FIRST_GUESSING = (0.35, 0.25, 0.05, 0.05), 0.3
_NEAR_SD, _SHIFTED_SD = 0.8, 0.6  # in levels
# What each prior counts as: labels of a worker, labels of a true level, and tasks.
_WORKER_STRENGTH, _NEAR_STRENGTH, _PRIOR_TASKS = 12.0, 300.0, 20.0
# The first shares count as this many labels in the average worker's.
_CROWD_STRENGTH = 30.0
_CALIBRATION = Calibration(ambiguity=0.02, novelty=0.85)
_TINY = 1e-12


class Ordinal(MessageEstimator):
    """A belief is the raw probability of each level. Details have the calibrated `posterior`.

    A worker's bias is in levels.
    """

    def __init__(self, levels: Sequence[Any]) -> None:
        self._names, self.scale = Names(levels), Ordered(levels)
        self._size = size = len(levels)
        self._error = np.arange(size) - np.arange(size)[:, None]  # by truth, then by answer
        # By way of answering, truth and answer.
        self._first_tables = np.array(
            [
                np.eye(size),
                self._bell(0, _NEAR_SD),
                self._bell(-1, _SHIFTED_SD),
                self._bell(1, _SHIFTED_SD),
                *np.eye(size)[:, None].repeat(size, axis=1),
            ]
        )
        self._first_shares = np.array([*_FIRST_SHARES, *[_FIRST_GUESSING / size] * size])
        super().__init__(settings=list(levels), statistics=_GUESSES + size)

    def _bell(self, centre: int, sd: float) -> Floats:
        return np.asarray(softmax(-0.5 * ((self._error - centre) / sd) ** 2, axis=1))

    def _unknown_crowd(self) -> Records:
        return record(
            prior=np.full(self._size, 1 / self._size),
            shares=self._first_shares,
            near=self._first_tables[_NEAR],
            stand_ins=stand_ins(self._first_shares[None], np.zeros(1)),
            calibration=(_CALIBRATION.ambiguity, _CALIBRATION.novelty),
        )

    def _encode(self, answer: Any) -> float:
        return self._names.position(answer)

    def _prior(self) -> Floats:
        return np.array(self._crowd["prior"])

    def _tables(self) -> Floats:
        tables = self._first_tables.copy()
        tables[_NEAR] = self._crowd["near"]
        return tables

    def _shares(self, statistics: Floats) -> Floats:
        counts = statistics.clip(0) + _WORKER_STRENGTH * self._crowd["shares"]
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def _confusions(self, shares: Floats) -> Floats:
        """P(answer | truth), by worker, truth and answer."""
        return np.tensordot(shares, self._tables(), 1)

    def _reversed(self, batch: Batch) -> Bools:
        """Which answers were given on a scale that was shown the other way round."""
        return np.zeros_like(batch.swapped)

    def _visit(self, batch: Batch, others: Floats, labels: Floats, *, learn: bool) -> Visit:
        tables, shares, backwards = self._tables(), self._shares(others), self._reversed(batch)

        def mirrored(levels: Floats) -> Floats:
            """Between the question's order and the order that each worker saw."""
            return np.where(backwards[:, None], levels[:, ::-1], levels)

        said = np.where(backwards, self._size - 1 - batch.value, batch.value).astype(np.int64)
        gave = [np.flatnonzero(said == level) for level in range(self._size)]
        likelihood = np.empty((len(said), self._size))
        for level, rows in enumerate(gave):
            likelihood[rows] = shares[rows] @ tables[:, :, level]
        evidence = batch.by_task(np.log(mirrored(likelihood)))
        belief = softmax(np.log(self._prior()) + evidence, axis=1)
        truth = self._with_gold(belief, batch.gold)

        # The posterior of each answer's task with that answer divided out.
        rest = mirrored(truth[batch.task]) / likelihood
        statistics = np.empty_like(shares)
        for level, rows in enumerate(gave):
            statistics[rows] = shares[rows] * (rest[rows] @ tables[:, :, level].T)

        def support() -> Floats:
            knowing = self._crowd["shares"][:_GUESSES]
            table = np.tensordot(knowing / knowing.sum(), tables[:_GUESSES], 1)
            if_knowing = (rest * table.T[said]).sum(axis=1) / rest.sum(axis=1)
            guesses = others[:, _GUESSES:].clip(0) + 1
            if_guessing = guesses[np.arange(len(said)), said] / guesses.sum(axis=1)
            return np.asarray(np.log(if_knowing.clip(_TINY) / if_guessing))

        if learn:
            near = np.array([shares[rows, _NEAR] @ rest[rows] for rows in gave]).T * tables[_NEAR]
            self._learn_tables(batch, truth, near)
            self._learn_workers(shares, labels)
        return Visit(belief, statistics, support)

    def _learn_tables(self, batch: Batch, truth: Floats, near: Floats) -> None:
        # Half comes from vote shares, since posteriors alone can feed on themselves.
        voted = np.bincount(batch.value.astype(np.int64), 1 / batch.counts[batch.task], self._size)
        tasks = (voted + truth[batch.counts > 0].sum(axis=0)) / 2 + _PRIOR_TASKS / self._size
        self._crowd["prior"] = tasks / tasks.sum()
        near = near + _NEAR_STRENGTH * self._first_tables[_NEAR]
        self._crowd["near"] = near / near.sum(axis=1, keepdims=True)

    def _learn_workers(self, shares: Floats, labels: Floats) -> None:
        """`shares` and `labels` are of each answer's worker."""
        if not len(shares):
            return
        # Each worker counts once, however many answers they gave.
        weight = 1 / (labels + 1)
        total = weight @ shares + _CROWD_STRENGTH / _WORKER_STRENGTH * self._first_shares
        self._crowd["shares"] = total / total.sum()
        self._crowd["stand_ins"] = stand_ins(shares, shares @ self._exactness())

    def _exactness(self) -> Floats:
        """The chance that each way of answering gives the true level."""
        return np.asarray(self._tables().diagonal(axis1=1, axis2=2) @ self._prior())

    def _with_gold(self, posterior: Floats, gold: Floats) -> Floats:
        return np.where(np.isnan(gold)[:, None], posterior, gold[:, None] == np.arange(self._size))

    def _calibrate(self, tasks: Beliefs) -> None:
        right = tasks.belief.argmax(axis=1) == tasks.gold
        learned = _CALIBRATION.learn(_margin(tasks.belief), tasks.counts, right)
        self._crowd["calibration"] = learned.ambiguity, learned.novelty

    def _take_as_given(self, posterior: Floats) -> Floats:
        self._crowd["calibration"] = 0.0, 1.0
        return posterior[:, 0]

    def _posterior(self, tasks: Beliefs) -> Floats:
        calibration = Calibration(*self._crowd["calibration"])
        raw = tasks.belief.clip(_TINY)
        return self._with_gold(calibration.posterior(raw, _margin(raw), tasks.counts), tasks.gold)

    def _answers(self, tasks: Beliefs) -> tuple[list[Any], Floats, list[dict[str, Any]]]:
        posterior = self._posterior(tasks)
        labels = [self._names.listed[level] for level in posterior.argmax(axis=1)]
        details = [{"posterior": self._names.shares(row)} for row in posterior.tolist()]
        return labels, posterior.max(axis=1), details

    def _worth_buying(self, tasks: Beliefs, price: float, labels_left: Ints) -> Bools:
        """Look ahead at the contest between each task's two likeliest levels."""
        confusions = self._confusions(self._crowd["stand_ins"])
        leaders = np.sort(np.argsort(tasks.belief, axis=1)[:, -2:], axis=1)
        margin, worth = _margin(tasks.belief), np.zeros(len(leaders), np.bool_)
        for one, other in np.unique(leaders, axis=0).tolist():
            rows = (leaders == (one, other)).all(axis=1)
            walk = Walk.between(confusions[:, one], confusions[:, other])
            worth[rows] = worth_buying(walk, price, margin[rows], labels_left[rows])
        return worth

    def _accuracy_and_bias(self, statistics: Floats, labels: Floats) -> tuple[Floats, Floats]:
        shares = self._shares(statistics)
        errors = (self._tables() * self._error).sum(axis=2) @ self._prior()
        return shares @ self._exactness(), shares @ errors

    def _gains(self, statistics: Floats, labels: Floats, belief: Floats) -> Floats:
        confusions = self._confusions(self._shares(statistics))
        gains = entr(belief @ confusions).sum(axis=2) - entr(confusions).sum(axis=2) @ belief.T
        return np.asarray(gains.clip(0))


def _margin(belief: Floats) -> Floats:
    """The log odds of each row's likeliest level."""
    return np.asarray(logit(belief.max(axis=1).clip(max=1 - _TINY)))
