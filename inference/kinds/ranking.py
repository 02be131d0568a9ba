"""Rank items from comparisons of two at a time.

Each item has a score, with a normal prior whose variance is learned. Let d be the left item's score
less the right item's. A careful answer is then left, tie or right in the ratio

    exp(d/2) : ν : exp(−d/2)

This is the model of Bradley and Terry, "Rank Analysis of Incomplete Block Designs", 1952, with the
ties of Davidson, "On Extending the Bradley-Terry Model to Accommodate Ties in Paired Comparison
Experiments", 1970.

Each worker has their own shares of careful answers, of answers the wrong way round (Chen, Bennett,
Collins-Thompson and Horvitz, "Pairwise Ranking Aggregation in a Crowdsourced Setting", WSDM 2013),
and of left, tie and right by habit. A habit can favour one side only in comparisons whose sides are
known to be as the worker saw them. In any other, it is as likely to pick one item as the other.

The scores are the posterior's mode, and the intervals come from the normal approximation there.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, inv
from scipy.sparse.linalg import cg
from scipy.special import ndtri, softmax

from ..arrays import Bools, Floats, Ints
from .messages import sums
from .names import Names
from .pair import LEFT, RIGHT, TIE
from .protocol import INTERVAL

# The covariance of the scores takes 8 bytes for every two items.
MOST_ITEMS = 10_000
_OUTCOMES = Names((LEFT, TIE, RIGHT))
_TIE = _OUTCOMES.position(TIE)
_MIRRORED = {LEFT: RIGHT, RIGHT: LEFT}
_SIGN = np.array([1.0, 0.0, -1.0])  # This is what each outcome is worth to the left item.
# A worker's shares are of careful answers, of reversed ones, and then of a habit of each outcome.
_CAREFUL, _REVERSED, _HABITS = range(3)
_SIDE_HABITS = slice(_HABITS, None, 2)
# These are the shares that are expected of a worker about whom nothing is known.
_FIRST_CAREFUL, _FIRST_REVERSED, _FIRST_HABITS = 0.7, 0.1, 0.2
_SURE = (1.0, 0.0, 0.0, 0.0, 0.0)
# The first shares count as this many of a worker's comparisons.
_WORKER_STRENGTH = 2.0
# Without a limit on the variance, scores drift apart as every upset is put down to carelessness.
WIDEST = 2.0
_TOLERANCE, _MAX_STEPS, _DRAWS = 1e-3, 300, 1000


class Comparison(NamedTuple):
    """One worker's verdict on two items."""

    worker: Hashable
    left: str
    right: str
    answer: str  # This is "left", "tie" or "right".
    # Answers to one task may err together. Without a task, all answers about two items may.
    task: Hashable = None
    # Whether the worker is known to have seen `left` on the left. Otherwise the sides mean nothing.
    as_shown: bool = False
    is_sure: bool = False  # A reviewer's verdict is taken to be careful.

    def mirrored(self) -> "Comparison":
        """Return the same verdict with the two items listed the other way round."""
        answer = _MIRRORED.get(self.answer, self.answer)
        return self._replace(left=self.right, right=self.left, answer=answer)


class Standing(NamedTuple):
    """One item's line in a leaderboard."""

    item: str
    score: float  # A lead of 1 means odds of e to 1 that a careful worker prefers the item.
    low: float
    high: float
    rank: int  # The best item has rank 1, and equal scores share a rank.
    rank_low: int
    rank_high: int
    comparisons: int
    group: int  # The largest group is 1. No chain of comparisons links different groups.
    # Standings that an earlier release stored lack these, until the next fit.
    wins: int = 0
    losses: int = 0
    ties: int = 0
    checks: int = 0  # The number of its tasks that are random checks.


@dataclass(frozen=True)
class Ranking:
    """The fitted scores of the items, which are in the order of their names."""

    items: list[str]
    scores: Floats
    covariance: Floats  # This is the covariance of the scores less their mean.
    records: Ints  # Each item's row has its wins, losses and ties.
    checks: Ints
    groups: Ints
    tie_odds: float  # This is ν in the formula above.
    shares: Floats  # These are the workers' shares, averaged over all answers.
    converged: bool

    def standings(self) -> list[Standing]:
        """Return the items from best to worst, with 90% intervals for both score and rank."""
        if not self.items:
            return []
        size, scores = len(self.items), self.scores.round(6) + 0.0
        sd = np.sqrt(self.covariance.diagonal().clip(0))
        low, high = scores + ndtri(INTERVAL)[:, None] * sd
        rank = 1 + np.searchsorted(np.sort(-scores), -scores)
        # Adding a constant to the covariance moves all scores together, and lets it be factored.
        factor = cholesky(self.covariance + 1.0, lower=True, overwrite_a=True)
        draws = scores + np.random.default_rng(0).standard_normal((_DRAWS, size)) @ factor.T
        ranks = 1 + (-draws).argsort(axis=1).argsort(axis=1)
        # Each end is the whole rank that leaves nearest to 5% of the draws beyond it.
        spread = ranks + np.linspace(-0.5, 0.5, _DRAWS)[:, None]
        best, worst = np.quantile(spread, INTERVAL, axis=0)
        best = np.minimum(np.ceil(best), rank).astype(np.int64)
        worst = np.maximum(np.floor(worst), rank).astype(np.int64)
        counts = self.records.sum(axis=1), self.groups, *self.records.T, self.checks
        columns = (scores, low, high, rank, best, worst, *counts)
        rows = map(Standing, self.items, *(column.tolist() for column in columns))
        return sorted(rows, key=lambda row: row.rank)

    def information(self, lead: Floats) -> Floats:
        """Return the Fisher information of an average answer about leads of these sizes."""
        return _information(careful_chances(lead, self.tie_odds), self.shares[None])


class _Data(NamedTuple):
    """Comparisons as arrays, with one row for each."""

    design: Any  # This sparse matrix has 1 at the left item and −1 at the right item.
    worker: Ints
    outcome: Ints
    task: Ints
    flipped: Floats  # This is −1 where the left item sorts after the right, and otherwise 1.
    as_shown: Bools
    is_sure: Bools


def rank(comparisons: Iterable[Comparison], items: Iterable[str] = ()) -> Ranking:
    """Rank the items compared, and any other `items`. An item against itself is ignored."""
    # Sides that mean nothing are put in the order of their names, so the listing changes no result.
    listed = (
        one.mirrored() if one.left > one.right and not one.as_shown else one for one in comparisons
    )
    given = sorted(listed, key=repr)
    names = sorted({*items, *(one.left for one in given), *(one.right for one in given)})
    if len(names) > MOST_ITEMS:
        raise ValueError(f"There are {len(names):,} items, and a ranking holds {MOST_ITEMS:,}.")
    data = _encode([one for one in given if one.left != one.right], names)
    fit = _Fit(data)
    converged = any(fit.step() < _TOLERANCE for _ in range(_MAX_STEPS))
    return Ranking(
        items=names,
        scores=fit.scores,
        covariance=fit.covariance(),
        records=tally(given, names),
        checks=np.zeros(len(names), np.int64),
        groups=_groups(abs(data.design)),
        tie_odds=fit.tie_odds,
        shares=(fit.shares.sum(axis=0) + fit.first_shares) / (len(fit.shares) + 1),
        converged=converged,
    )


def tally(comparisons: Iterable[Comparison], items: Sequence[str]) -> Ints:
    """Count each item's wins, losses and ties."""
    records = {item: [0, 0, 0] for item in items}
    for one in comparisons:
        if one.left != one.right:
            records[one.left][(LEFT, RIGHT, TIE).index(one.answer)] += 1
            records[one.right][(RIGHT, LEFT, TIE).index(one.answer)] += 1
    return np.array(list(records.values()), np.int64).reshape(-1, 3)


def _encode(given: Sequence[Comparison], names: list[str]) -> _Data:
    position = Names(names, least=0).position
    sides = np.array([(position(one.left), position(one.right)) for one in given], np.int64)
    sides, rows = sides.reshape(-1, 2), np.arange(len(given))
    cells = np.tile([1.0, -1.0], len(given)), (rows.repeat(2), sides.ravel())
    return _Data(
        design=sparse.csr_array(cells, shape=(len(given), len(names))),
        worker=_numbered(one.worker for one in given),
        outcome=np.array([_OUTCOMES.position(one.answer) for one in given], np.int64),
        task=_numbered((one.task, *sorted((one.left, one.right))) for one in given),
        flipped=np.where(sides[:, 0] > sides[:, 1], -1.0, 1.0),
        as_shown=np.array([one.as_shown for one in given], np.bool_),
        is_sure=np.array([one.is_sure for one in given], np.bool_),
    )


def _numbered(names: Iterable[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)


def _groups(links: Any) -> Ints:
    group = sparse.csgraph.connected_components(links.T @ links, directed=False)[1]
    return np.asarray(1 + np.argsort(-np.bincount(group), kind="stable").argsort()[group])


class _Fit:
    """Fits the workers' shares, ν and the prior by EM, and the scores by Newton's method."""

    def __init__(self, data: _Data) -> None:
        self.data = data
        size, items = data.design.shape
        ties = (np.count_nonzero(data.outcome == _TIE) + 0.01) / (size + 1)
        habits = _FIRST_HABITS * np.array([(1 - ties) / 2, ties, (1 - ties) / 2])
        self.first_shares = np.array([_FIRST_CAREFUL, _FIRST_REVERSED, *habits])
        self.shares = np.tile(self.first_shares, (size, 1))  # Each row is for one comparison.
        self.shares[data.is_sure] = _SURE
        self.scores, self.variance = np.zeros(items), 1.0
        self.tie_odds = float(2 * ties / (1 - ties))

    def step(self) -> float:
        """Take one step of the fit, and return the furthest that any score moved."""
        data = self.data
        if not len(data.outcome):
            return 0.0
        chances = careful_chances(data.design @ self.scores, self.tie_odds)
        ways, slope = self._explain(chances)
        heeded = ways[:, :_HABITS].sum(axis=1)
        curvature = heeded * careful_information(chances)
        precision = self._precision(curvature)
        gradient = data.design.T @ slope - self.scores / self.variance
        move = cg(precision, gradient, rtol=1e-8, M=sparse.diags_array(1 / precision.diagonal()))[0]
        self.scores = self.scores + move / max(np.abs(move).max(), 1.0)

        # Each answer is weighed by its worker's other answers, so that it can't vouch for itself.
        ways = self._without_sides(ways)
        counts = sums(data.worker, ways, int(data.worker.max()) + 1)[data.worker] - ways
        counts += _WORKER_STRENGTH * self.first_shares
        self.shares = self._without_sides(counts / counts.sum(axis=1, keepdims=True))
        self.shares[data.is_sure] = _SURE
        seen, expected = heeded @ (data.outcome == _TIE), heeded @ chances[:, _TIE]
        self.tie_odds = min(float(self.tie_odds * (seen + 1) / (expected + 1)), 1e3)
        doubt = 1 / self._precision(_information(chances, self.shares)).diagonal()
        squares = self.scores @ self.scores + doubt.sum()
        self.variance = min(float((squares + 1) / (len(doubt) + 1)), WIDEST)
        return float(np.abs(move).max())

    def covariance(self) -> Floats:
        if not len(self.scores):
            return np.zeros((0, 0))
        chances = careful_chances(self.data.design @ self.scores, self.tie_odds)
        information = _information(chances, self.shares)
        information /= self._design_effect(self._explain(chances)[1], information)
        covariance: Floats = inv(self._precision(information).toarray(), overwrite_a=True)
        # Comparisons say nothing of the mean score, so it keeps its prior variance. Take that out.
        covariance -= self.variance / len(self.scores)
        return covariance

    def _explain(self, chances: Floats) -> tuple[Floats, Floats]:
        """Return how each answer probably came about, and the slope of its log likelihood."""
        outcome, rows = self.data.outcome, np.arange(len(chances))
        said = np.column_stack([chances[rows, outcome], chances[rows, 2 - outcome]])
        ways = self.shares * np.column_stack([said, np.eye(3)[outcome]])
        ways /= ways.sum(axis=1, keepdims=True)
        sign, expected = _SIGN[outcome], chances @ _SIGN
        slope = ways[:, _CAREFUL] * (sign - expected) - ways[:, _REVERSED] * (sign + expected)
        return ways, slope / 2

    def _without_sides(self, ways: Floats) -> Floats:
        """Even out the habits of left and right, in place, wherever the sides are not as shown."""
        unknown = ~self.data.as_shown
        ways[unknown, _SIDE_HABITS] = ways[unknown, _SIDE_HABITS].mean(axis=1, keepdims=True)
        return ways

    def _precision(self, information: Floats) -> Any:
        design = self.data.design
        prior = sparse.eye_array(len(self.scores)) / self.variance
        return design.T @ design.multiply(information[:, None]) + prior

    def _design_effect(self, slope: Floats, information: Floats) -> Floats:
        """Return how many answers to each comparison's task count as one independent answer.

        This is Kish's 1 + (n − 1)ρ, with ρ the correlation of residuals within tasks.
        """
        task, residual, sd = self.data.task, slope * self.data.flipped, np.sqrt(information)
        together = (np.bincount(task, residual) ** 2).sum() - residual @ residual
        most = (np.bincount(task, sd) ** 2).sum() - information.sum()
        correlation = np.clip(together / (most + 1), 0, 1)
        return np.asarray(1 + (np.bincount(task)[task] - 1) * correlation)


def careful_chances(lead: Floats, tie_odds: float) -> Floats:
    """Return the chances that a careful answer is left, tie and right."""
    return np.asarray(softmax(lead[:, None] * _SIGN / 2 + [0, np.log(tie_odds), 0], axis=1))


def careful_information(chances: Floats) -> Floats:
    """Return the Fisher information of a careful answer."""
    return np.asarray((chances @ _SIGN**2 - (chances @ _SIGN) ** 2) / 4)


def _information(chances: Floats, shares: Floats) -> Floats:
    """Return the Fisher information of an answer from a worker with these shares."""
    careful, backwards = shares[:, [_CAREFUL]], shares[:, [_REVERSED]]
    slopes = chances * (_SIGN - (chances @ _SIGN)[:, None]) / 2
    said = careful * chances + backwards * chances[:, ::-1] + shares[:, _HABITS:]
    return np.asarray(((careful * slopes + backwards * slopes[:, ::-1]) ** 2 / said).sum(axis=1))
