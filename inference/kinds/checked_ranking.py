"""Rank items by people's answers, models' verdicts and reviewers' decisions, corrected by checks.

A judge that favours one item does so on every task, so more verdicts never reveal it. Random checks
do. The ranking from the verdicts is therefore only a first step. A regression, fitted to the
checks, then predicts what a reviewer would say of each task, with a term for how far each item is
flattered. The scores are fitted again to those predictions, and their covariance includes the
regression's. This is prediction-powered inference for the model in `ranking`.

An item with many checks is corrected by them alone. One with few is taken to be flattered about as
little or as much as the others are. Each stratum has terms of its own, because its judge may
differ.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import inv
from scipy.sparse.linalg import cg

from ..arrays import Bools, Floats
from .pair import LEFT, RIGHT, TIE
from .ranking import WIDEST, Comparison, Ranking, careful_chances, careful_information, rank, tally

_POINTS = {LEFT: 1.0, TIE: 0.5, RIGHT: 0.0}
_JUDGE, _REVIEWER = ("models",), ("reviewer",)  # No worker's name is a tuple.
# These are prior standard deviations, in points, of the terms that all items share. They multiply
# the result, the doubtful result, what the first ranking expects, and a liking for the left side.
_SHARED_SD = np.array([0.5, 0.5, 0.5, 0.1])
# Until checks say otherwise, an item's verdicts are this many points too kind or too harsh.
_BIAS_SD, _BIAS_STRENGTH = 0.2, 2.0
# With this many checks of its own, an item is half-way to being corrected by them alone.
_OWN_CHECKS = 10
# A check's variance is this much its own squared error, and otherwise that of all checks.
_OWN_SCATTER = 0.8
_ROUNDS, _MAX_STEPS, _TOLERANCE = 6, 100, 1e-4


class Contest(NamedTuple):
    """One task that compares two items. Each outcome is "left", "tie", "right" or None."""

    left: str
    right: str
    answers: Sequence[Comparison] = ()  # These are people's. Without any, the result is a judge's.
    result: str | None = None  # The result from before any check of the task's stratum.
    confidence: float | None = None
    truth: str | None = None  # A reviewer's answer.
    stratum: int = 0
    sampled: bool = False  # Whether it is in its stratum's random sample.

    @property
    def is_check(self) -> bool:
        return bool(self.sampled and self.truth and self.result)

    def verdicts(self, task: int, *, with_truth: bool = True) -> Sequence[Comparison]:
        """Return a reviewer's verdict, or else people's, or else the judge's."""
        if self.truth and with_truth:
            return [Comparison(_REVIEWER, self.left, self.right, self.truth, task, is_sure=True)]
        if self.answers or not self.result:
            return self.answers
        return [Comparison(_JUDGE, self.left, self.right, self.result, task)]


def rank_contests(contests: Iterable[Contest], items: Iterable[str] = ()) -> Ranking:
    """Rank the items of these tasks, and any other `items`."""
    given = [one for one in contests if one.left != one.right]
    # The checks stay out of the first ranking, so that they can judge it.
    first = rank(
        (v for n, one in enumerate(given) for v in one.verdicts(n, with_truth=not one.is_check)),
        items,
    )
    with_outcome = [one for one in given if one.result or one.truth]
    if not any(one.is_check or not (one.answers or one.truth) for one in with_outcome):
        return first
    verdicts = (verdict for task, one in enumerate(given) for verdict in one.verdicts(task))
    return replace(_corrected(first, with_outcome), records=tally(verdicts, first.items))


def _corrected(first: Ranking, contests: Sequence[Contest]) -> Ranking:
    position = {item: number for number, item in enumerate(first.items)}
    sides = np.array([(position[one.left], position[one.right]) for one in contests])
    design = _signs(sides, len(position))
    said = np.array([_POINTS[one.result or TIE] for one in contests]) - 0.5
    doubt = np.array([0 if one.confidence is None else 1 - one.confidence for one in contests])
    truth = np.array([_POINTS[one.truth] if one.truth else np.nan for one in contests])
    checked = np.array([one.is_check for one in contests])
    stratum = np.unique([one.stratum for one in contests], return_inverse=True)[1]
    # A stratum's checks stand for all its other tasks, even those that have been decided since.
    # Otherwise the errors that Review has mended would be corrected twice.
    predicted = ~checked & (np.isnan(truth) | np.isin(stratum, stratum[checked]))
    # Where nothing has been checked, people's answers are ranked as they stand, but no judge's are.
    in_doubt = predicted & (checked.any() | np.array([not one.answers for one in contests]))

    expected = _expected(careful_chances(design @ first.scores, first.tie_odds)) - 0.5
    start = 0.5 + (said + expected) / 2
    shared = np.column_stack([said, 2 * doubt * said, expected, np.ones(len(said))])
    fit = _Regression(shared, sides, stratum, checked, (truth - start)[checked])
    points = np.where(predicted, start + fit.features @ fit.terms, truth)

    ties = careful_chances(design @ first.scores, first.tie_odds)[:, 1].mean()
    ties = (np.count_nonzero(truth[checked] == 0.5) + 4 * ties) / (checked.sum() + 4)
    scores, tie_odds, covariance = _fit_scores(design, points, float(ties))
    covariance += covariance @ fit.covariance_of_totals(design, in_doubt) @ covariance
    checks = np.bincount(sides[checked].ravel(), minlength=len(position))
    return replace(first, scores=scores, covariance=covariance, tie_odds=tie_odds, checks=checks)


def _signs(sides: Any, columns: int) -> Any:
    """Return a sparse matrix with a row for each pair: 1 at its left, and −1 at its right."""
    cells = np.tile([1.0, -1.0], len(sides)), (np.arange(len(sides)).repeat(2), sides.ravel())
    return sparse.csr_array(cells, shape=(len(sides), columns))


def _expected(chances: Floats) -> Floats:
    return chances[:, 0] + chances[:, 1] / 2


class _Regression:
    """A Bayesian linear regression of the checks' errors on shared terms and on items' biases."""

    def __init__(
        self, shared: Floats, sides: Any, stratum: Any, checked: Bools, errors: Floats
    ) -> None:
        (size, width), strata = shared.shape, stratum.max() + 1
        keys, columns = np.unique(sides * strata + stratum[:, None], return_inverse=True)
        places = np.arange(size).repeat(width), (width * stratum[:, None] + range(width)).ravel()
        self.features = sparse.hstack(
            [
                sparse.csr_array((shared.ravel(), places), shape=(size, width * strata)),
                _signs(columns.reshape(-1, 2), len(keys)),
            ],
            format="csr",
        )
        known = self.features[np.flatnonzero(checked)]
        counts = abs(known).sum(axis=0)
        is_bias = np.arange(len(counts)) >= width * strata
        fixed = (0.5 * counts / (counts + _OWN_CHECKS)) ** 2
        fixed[~is_bias] = np.tile(_SHARED_SD**2, strata)
        # Only the terms that some check bears on are fitted. The others keep their priors.
        self.fitted = np.flatnonzero(counts)
        known, has_bias = known[:, self.fitted], is_bias[self.fitted]
        products, bias, self.noise = (known.T @ known).toarray(), _BIAS_SD**2, 0.25

        # The two variances are found by MacKay's updates ("Bayesian Interpolation", 1992).
        for _ in range(_ROUNDS):
            prior = fixed[self.fitted] + bias * has_bias
            self.posterior = np.linalg.inv(products / self.noise + np.diag(1 / prior))
            terms = self.posterior @ (known.T @ errors) / self.noise
            learned, part = 1 - self.posterior.diagonal() / prior, bias * has_bias / prior
            squares = ((part * terms) ** 2).sum() + _BIAS_STRENGTH * _BIAS_SD**2
            bias = float(squares / (part @ learned + _BIAS_STRENGTH))
            left = errors - known @ terms
            self.noise = float((left @ left + 0.25) / (len(errors) - learned.sum() + 1))
        # The judge says least about an item that it flatters, so that item's checks scatter most.
        # The sandwich estimator allows for that, and the common noise steadies it.
        scatter = left**2 * (len(errors) + 1) / (len(errors) - learned.sum() + 1)
        excess = _OWN_SCATTER * (scatter - self.noise) / self.noise**2
        filling = known.T @ known.multiply(excess[:, None])
        self.posterior = self.posterior + self.posterior @ (filling @ self.posterior)
        self.terms = np.zeros(len(counts))
        self.terms[self.fitted] = terms
        self.unfitted = fixed.copy()
        has_checks = np.isin(keys % strata, stratum[checked])
        self.unfitted[is_bias] = np.where(has_checks, bias, max(bias, _BIAS_SD**2))
        self.unfitted[self.fitted] = 0

    def covariance_of_totals(self, design: Any, predicted: Bools) -> Floats:
        """Return the covariance of the errors in each item's points over the predicted tasks."""
        rows = np.flatnonzero(predicted)
        design = design[rows]
        effect = sparse.csc_array(design.T @ self.features[rows])
        of_priors = effect @ sparse.diags_array(self.unfitted) @ effect.T
        total: Floats = (of_priors + self.noise * (design.T @ design)).toarray()
        fitted = effect[:, self.fitted]
        total += fitted @ (fitted @ self.posterior).T
        return total


def _fit_scores(design: Any, points: Floats, ties: float) -> tuple[Floats, float, Floats]:
    """Return the scores that fit each task's points, the odds of a tie, and the covariance."""
    items = design.shape[1]
    scores, variance, tie_odds = np.zeros(items), 1.0, 2 * ties / (1 - ties)
    for _ in range(_MAX_STEPS):
        chances = careful_chances(design @ scores, tie_odds)
        information = design.T @ design.multiply(careful_information(chances)[:, None])
        precision = information + sparse.eye_array(items) / variance
        gradient = design.T @ (points - _expected(chances)) - scores / variance
        move = cg(precision, gradient, rtol=1e-8, M=sparse.diags_array(1 / precision.diagonal()))[0]
        scores = scores + move / max(np.abs(move).max(), 1.0)
        tie_odds = min(float(tie_odds * ties / chances[:, 1].mean()), 1e3)
        squares = scores @ scores + (1 / precision.diagonal()).sum()
        variance, before = min(float((squares + 1) / (items + 1)), WIDEST), variance
        if np.abs(move).max() < _TOLERANCE:
            break
    # Comparisons say nothing of the mean score, so it keeps its prior variance. Take that out.
    return scores, tie_odds, inv(precision.toarray(), overwrite_a=True) - before / items
