"""The model in which a task has a right level on a short ordered scale. Ratings and pairs use it.

Each answer comes about in one of a few ways, and each worker has their own share θ of each:

    P(r | y) = θ_exact·[r = y] + θ_near·N(y, r) + θ_low·L(y, r) + θ_high·H(y, r) + θ_guess(r)

N is a bell curve of near misses around the truth y. L and H are narrower bells a level below and a
level above it, for the harsh and the lenient. Guesses ignore y, and have a share for each level r,
which is how a habit is learned. θ has a Dirichlet prior whose mean is the average worker's.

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
from .messages import CALIBRATION, Batch, Beliefs, MessageEstimator, Visit, record, stand_ins, sums
from .names import Names
from .scales import Ordered

# The ways of answering are exact, near, low and high. A guess of each level follows those four.
_GUESSES = 4
# Before the crowd is known, these shares of answers are expected to be exact and to be guesses.
_FIRST_EXACT, _FIRST_GUESSING = 0.4, 0.3
# These are the centres and widths, in levels, of the bells for near, low and high answers.
_BELLS = ((0, 0.8), (-1, 0.6), (1, 0.6))
# It takes this many labels for a worker's own shares to outweigh the average worker's.
_STRENGTH = 12.0
# In the average worker's shares, the first shares count as this many workers.
_CROWD_WORKERS = 2.5
# The prior of the levels starts even, which counts as this many tasks.
_PRIOR_TASKS = 20.0
# Left-out answers are predicted in this many folds, each after this many steps of EM.
_FOLDS, _STEPS = 5, 10
_TINY = 1e-12


class Ordinal(MessageEstimator):
    """A belief is the raw probability of each level, and a worker's bias is in levels.

    The detail `posterior` has the calibrated probabilities. The label always lies between the
    lowest and the highest of the task's answers.
    """

    def __init__(self, levels: Sequence[Any]) -> None:
        self._names, self.scale = Names(levels), Ordered(levels)
        self._size = size = len(levels)
        self._error = np.arange(size) - np.arange(size)[:, None]  # Its rows are the true levels.
        # The tables are indexed by the way of answering, the truth and the answer.
        bells = [np.exp(-0.5 * ((self._error - centre) / sd) ** 2) for centre, sd in _BELLS]
        tables = np.array([np.eye(size), *bells, *np.eye(size)[:, None].repeat(size, axis=1)])
        self._tables = tables / tables.sum(axis=2, keepdims=True)
        misses = [(1 - _FIRST_EXACT - _FIRST_GUESSING) / len(bells)] * len(bells)
        self._first_shares = np.array([_FIRST_EXACT, *misses, *[_FIRST_GUESSING / size] * size])
        super().__init__(settings=list(levels), statistics=_GUESSES + size)

    def _unknown_crowd(self) -> Records:
        return record(
            prior=np.full(self._size, 1 / self._size),
            shares=self._first_shares,
            stand_ins=stand_ins(self._first_shares[None], np.zeros(1)),
            calibration=(CALIBRATION.ambiguity, CALIBRATION.novelty),
        )

    def _encode(self, answer: Any) -> float:
        return self._names.position(answer) / (self._size - 1)

    def _levels(self, encoded: Floats) -> Ints:
        return np.rint(encoded * (self._size - 1)).astype(np.int64)

    def _prior(self) -> Floats:
        return np.array(self._crowd["prior"])

    def _shares(self, statistics: Floats) -> Floats:
        counts = statistics.clip(0) + _STRENGTH * self._crowd["shares"]
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def _confusions(self, shares: Floats) -> Floats:
        """Return P(answer | truth), indexed by worker, truth and answer."""
        return np.tensordot(shares, self._tables, 1)

    def _reversed(self, batch: Batch) -> Bools:
        """Return whether each answer was given on a scale that was shown the other way round."""
        return np.zeros_like(batch.swapped)

    def _visit(self, batch: Batch, others: Floats, labels: Floats, *, learn: bool) -> Visit:
        tables, shares, backwards = self._tables, self._shares(others), self._reversed(batch)

        def mirrored(levels: Floats) -> Floats:
            """Convert between the question's order and the order that each worker saw."""
            return np.where(backwards[:, None], levels[:, ::-1], levels)

        said = self._levels(np.where(backwards, 1 - batch.value, batch.value))
        gave = [np.flatnonzero(said == level) for level in range(self._size)]
        likelihood = np.empty((len(said), self._size))
        for level, rows in enumerate(gave):
            likelihood[rows] = shares[rows] @ tables[:, :, level]
        evidence = batch.by_task(np.log(mirrored(likelihood)))
        belief = softmax(np.log(self._prior()) + evidence, axis=1)
        truth = self._with_gold(belief, batch.gold)

        # This is the posterior of each answer's task, with that answer divided out.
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

        def left_out() -> Floats:
            """Return the probability of each level that the worker might have given."""
            by_way = np.empty_like(shares)
            for level, rows in enumerate(gave):
                by_way[rows] = rest[rows] @ tables[:, :, level].T
            unseen, levels = self._shares_without(batch, by_way), range(self._size)
            said = np.column_stack([(unseen @ tables[:, :, r] * rest).sum(axis=1) for r in levels])
            return mirrored(said / rest.sum(axis=1, keepdims=True))

        if learn:
            self._learn_prior(batch, truth)
            self._learn_workers(shares, labels)
        return Visit(belief, statistics, support, left_out)

    def _shares_without(self, batch: Batch, by_way: Floats) -> Floats:
        """Return the shares of each answer's worker, learned afresh without that answer's fold.

        Taking an answer out of the totals is not enough for a fair test, because it has already
        swayed how its worker's other answers were explained. `by_way` is the likelihood of each
        answer under each way of answering.
        """
        fold, result = batch.task % _FOLDS, np.empty_like(by_way)
        for left_out in range(_FOLDS):
            kept = fold != left_out
            worker, likelihood = batch.worker[kept], by_way[kept]
            shares = self._shares(np.zeros((batch.worker.max() + 1, by_way.shape[1])))
            for _ in range(_STEPS):
                ways = shares[worker] * likelihood
                ways /= ways.sum(axis=1, keepdims=True)
                shares = self._shares(sums(worker, ways, len(shares)))
            result[~kept] = shares[batch.worker[~kept]]
        return result

    def _learn_prior(self, batch: Batch, truth: Floats) -> None:
        # Half comes from vote shares, since posteriors alone can feed on themselves.
        voted = np.bincount(self._levels(batch.value), 1 / batch.counts[batch.task], self._size)
        tasks = (voted + truth[batch.counts > 0].sum(axis=0)) / 2 + _PRIOR_TASKS / self._size
        self._crowd["prior"] = tasks / tasks.sum()

    def _learn_workers(self, shares: Floats, labels: Floats) -> None:
        """Learn the average worker. `shares` and `labels` describe each answer's worker."""
        if not len(shares):
            return
        # Each worker counts once, however many answers they gave.
        weight = 1 / (labels + 1)
        total = weight @ shares + _CROWD_WORKERS * self._first_shares
        self._crowd["shares"] = total / total.sum()
        self._crowd["stand_ins"] = stand_ins(shares, shares @ self._exactness())

    def _exactness(self) -> Floats:
        """Return the chance that each way of answering gives the true level."""
        return np.asarray(self._tables.diagonal(axis1=1, axis2=2) @ self._prior())

    def _with_gold(self, posterior: Floats, gold: Floats) -> Floats:
        certain = self._levels(np.nan_to_num(gold))[:, None] == np.arange(self._size)
        return np.where(np.isnan(gold)[:, None], posterior, certain)

    def _take_as_given(self, posterior: Floats) -> Floats:
        self._crowd["calibration"] = 0.0, 1.0
        return posterior[:, 0]

    def chances(self, tasks: Beliefs) -> Floats:
        """Return the calibrated probability of each level, ignoring gold."""
        raw = tasks.belief.clip(_TINY)
        return Calibration(*self._crowd["calibration"]).posterior(raw, _margin(raw), tasks.counts)

    def _answers(self, tasks: Beliefs) -> tuple[list[Any], Floats, list[dict[str, Any]]]:
        posterior, gold = self._with_gold(self.chances(tasks), tasks.gold), tasks.has_gold
        ends = (self._levels(np.where(gold, tasks.gold, e)) for e in (tasks.lowest, tasks.highest))
        level = likeliest_between(posterior, *ends)
        labels = [self._names.listed[at] for at in level.tolist()]
        details = [{"posterior": self._names.shares(row)} for row in posterior]
        return labels, posterior[np.arange(len(level)), level], details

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
        errors = (self._tables * self._error).sum(axis=2) @ self._prior()
        return shares @ self._exactness(), shares @ errors

    def _gains(self, statistics: Floats, labels: Floats, belief: Floats) -> Floats:
        confusions = self._confusions(self._shares(statistics))
        gains = entr(belief @ confusions).sum(axis=2) - entr(confusions).sum(axis=2) @ belief.T
        return np.asarray(gains.clip(0))


def likeliest_between(chances: Floats, lowest: Ints, highest: Ints) -> Ints:
    """Return each row's likeliest level among those from `lowest` to `highest`."""
    levels = np.arange(chances.shape[1])
    allowed = (levels >= lowest[:, None]) & (levels <= highest[:, None])
    return np.asarray(np.where(allowed, chances, -1.0).argmax(axis=1))


def _margin(belief: Floats) -> Floats:
    """Return the log odds of each row's likeliest level."""
    return np.asarray(logit(belief.max(axis=1).clip(max=1 - _TINY)))
