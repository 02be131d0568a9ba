"""A joint model of the truth given the sources, and of people's labels given the truth.

    truth y          ~ softmax(lean + Σ weight · feature)
    people's view z  = y, or with probability e a draw from their bias
    a label          = z with probability k, or else a draw from their habit

k rises with the worker's skill, with the sources' agreement on the unit, and with the unit's
hidden ease. The shared error e is a share of a typical worker's 1 − k, because people err together
most on the tasks that they also disagree on. A label given with a suggestion in view may be an
*echo*, which merely repeats the suggestion.

The fit is the posterior's mode, by L-BFGS.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from ..arrays import NONE, Floats, Ints
from ..kinds.scales import TEXT_MODEL
from .panel import Panel
from .table import Table

# These are normal priors, each given as its mean and standard deviation. The first two are for the
# weights of an independent source's answer and of its stated confidence.
_PICK, _SURENESS = (1.5, 1.0), (0.4, 0.3)
# These are for the log odds of a typical k, of the share of errors that are shared, and of a label
# that only repeats a suggestion.
_KNOWING, _SHARING, _ECHOING = (0.7, 0.5), (-2.2, 0.3), (0.0, 1.0)
# This is for the slope of k in the sources' agreement. What is hard for them tends to be hard for
# people.
_SLOPE = 1.0, 0.35
# These are the standard deviations of the priors whose mean is 0.
_SKILL_SD, _HABIT_SD, _BIAS_SD = 0.8, 1.0, 1.25
_LEAN_SD, _MOST_LEAN_SD = 0.1, 1.5
# How far one source's weight may differ from its part of the total, as a standard deviation.
_APART_SD = 0.15
# Where the sources' uncertainty predicts people's, errors come from the tasks and not from slips,
# so more of them are shared. The log odds of that share rise by this many times k's slope.
_SHARED_BY_SLOPE = 3.3
_NO_SHARING = -10.0
# Only gold reveals shared errors. Each labelled gold task widens their prior by the first figure,
# up to the second.
_FREED_BY_GOLD, _MOST_SHARING_SD = 0.02, 1.5
# A unit's hidden ease is integrated out by Gauss-Hermite quadrature on three points.
_EASE, _EASE_WEIGHT = np.array([-1, 0, 1]) * 3**0.5, np.array([1, 4, 1]) / 6
_TINY, _FIXED = 1e-12, 1e-6


class Parameters(NamedTuple):
    # The log odds of k, of e's share and of an echo, and then k's slope in the sources' agreement.
    people: Floats
    weight: Floats  # The weight of each feature.
    lean: Floats  # This and the next two are indexed by group and level.
    habit: Floats
    bias: Floats
    skill: Floats  # Each worker's skill, which is added to the log odds of k.

    def flat(self) -> Floats:
        return np.concatenate([part.ravel() for part in self])

    def refilled(self, flat: Floats) -> "Parameters":
        parts = np.split(flat, np.cumsum([part.size for part in self])[:-1])
        return Parameters(*(new.reshape(old.shape) for new, old in zip(parts, self, strict=True)))


@dataclass(frozen=True)
class JointModel:
    """The fitted model."""

    panel: Panel
    parameters: Parameters
    workers: Ints  # The workers' ids, sorted. `parameters.skill` is in the same order.

    @classmethod
    def fit(cls, table: Table, panel: Panel, heartbeat: Callable[[], None]) -> "JointModel":
        """Fit the model to a table of the tasks that have labels or gold."""
        from scipy.optimize import minimize  # It is slow to import, and only a fit needs it.

        workers = np.unique(table.labels.worker)
        problem, (mean, sd) = _Problem(table, panel, workers), _prior(table, panel, len(workers))
        centre, spread, count = mean.flat(), sd.flat(), len(table.sources)
        picks = slice(len(mean.people), len(mean.people) + count)
        # This turns the weights into each source's part of the total of those that it overlaps.
        # A source that speaks of other tasks, such as a new version, owes the rest nothing.
        together = panel.overlap / panel.copies
        parts = (mean.weight[:count] / (together @ mean.weight[:count] + _TINY))[:, None] * together

        def cost(scaled: Floats) -> tuple[float, Floats]:
            heartbeat()
            flat = centre + scaled * spread
            likelihood, slopes = problem.likelihood(mean.refilled(flat))
            # This prior lets the sources' weights rise and fall together more readily than they
            # move apart.
            apart = flat[picks] - parts @ flat[picks]
            pull, slope = apart / panel.copies / _APART_SD**2, slopes.flat()
            slope[picks] -= pull - pull @ parts
            return float(scaled @ scaled + pull @ apart) / 2 - likelihood, scaled - slope * spread

        least = mean.refilled(np.full(len(centre), -np.inf))
        least.weight[:] = -mean.weight / sd.weight
        bounds = [(low, None) for low in least.flat().tolist()]
        found = minimize(
            cost, 0 * centre, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7}
        )
        return cls(panel, mean.refilled(centre + found.x * spread), workers)

    def read(self, table: Table) -> tuple[Floats, Floats]:
        """Return the sources' prior and the labels' likelihood, each by unit and level."""
        problem = _Problem(table, self.panel, self.workers)
        prior, labelled = problem.prior(self.parameters), np.flatnonzero(table.counts)
        if 2 * len(labelled) >= len(table):
            return prior, problem.people(self.parameters).of_truth
        # Where models predict most tasks, few have labels. Without any, all levels are as likely.
        likelihood = np.ones_like(prior)
        if len(labelled):
            likelihood[table.units(labelled)] = self.read(table.take(labelled))[1]
        return prior, likelihood

    @property
    def slope(self) -> float:
        """How strongly the sources' agreement predicts that people know the answer."""
        return float(self.parameters.people[3])

    def without_shared_errors(self) -> "JointModel":
        people = self.parameters.people.copy()
        people[1] = -np.inf
        return replace(self, parameters=self.parameters._replace(people=people))

    def knowing(self, places: Floats) -> Floats:
        """Return k on a typical unit, for workers at these quantiles of skill."""
        skill = np.quantile(self.parameters.skill, places) if len(self.workers) else 0 * places
        return np.asarray(expit(self.parameters.people[0] + skill))


class _LabelTerms(NamedTuple):
    """The terms of the labels' likelihood. The last axis of most is the hidden ease.

    All the views that no label could have come from are equally likely, so they are held as one.
    The others are the *cells*. That keeps the cost low where there are many levels.
    """

    habit: Floats  # This and `bias` are indexed by sort of unit and level.
    bias: Floats
    typical: Floats  # The k of a typical worker, for each unit.
    error: Floats  # The probability of a shared error, for each unit.
    knows: Floats  # The k of each label.
    if_other: Floats  # The probability of each label being given as a guess or an echo.
    # The probability of each label being given knowingly, for each view that could give it.
    knowingly: Floats
    base: Floats  # The probability of a unit's labels, given a view that is no cell.
    extra: Floats  # How much greater that is for each cell.
    misled: Floats  # The probability of a unit's labels, given a shared error.
    of_truth: Floats  # The labels' likelihood, by unit and true level.
    # The log of the factor that the last four were divided by, to avoid underflow.
    log_scale: float


class _Problem:
    """A table, laid out so that the likelihood is quick to work out again and again."""

    def __init__(self, table: Table, panel: Panel, workers: Ints) -> None:
        self.table, labels, near = table, table.labels, table.scale.near
        self.features, self.agreement = panel.features(table), panel.ease(table)
        # Units of one sort have the same group and the same levels.
        sorts, self.sort = np.unique(
            table.group * (table.width + 1) + table.sizes, return_inverse=True
        )
        self.sort_group, sizes = np.divmod(sorts, table.width + 1)
        self.barred = np.where(np.arange(table.width) < sizes[:, None], 0.0, -np.inf)
        self.basis = _basis(table)
        known = np.isin(labels.worker, workers)
        self.worker = np.where(known, np.searchsorted(workers, labels.worker), len(workers))
        # On an unordered scale, a label can be given knowingly only from the view at its own level.
        # On an ordered scale it can come from any view.
        if near is None:
            views, self.says = labels.level[:, None], np.ones((len(labels.unit), 1, 1))
        else:
            views, self.says = np.arange(table.width), near.T[labels.level, :, None]
        touched = labels.unit[:, None] * table.width + views
        cells, place = np.unique(touched.ravel(), return_inverse=True)
        self.cells, (self.cell_unit, self.cell_level) = (
            place.reshape(touched.shape),
            np.divmod(cells, table.width),
        )
        self.to_cells = _summing_matrix(place, len(cells))
        self.to_units = _summing_matrix(labels.unit, len(table.sizes))
        self.cells_to_units = _summing_matrix(self.cell_unit, len(table.sizes))
        self.to_sorts = _summing_matrix(self.sort, len(sorts))
        self.possible = np.where(table.gold[:, None] == NONE, 1.0, table.one_hot(table.gold))

    def prior(self, given: Parameters) -> Floats:
        odds = (self.features @ given.weight).reshape(self.possible.shape)
        odds += self._by_sort(given.lean)[self.sort]
        odds -= odds.max(axis=1, keepdims=True)
        np.exp(odds, out=odds)
        odds /= odds.sum(axis=1, keepdims=True)
        return np.asarray(odds)

    def people(self, given: Parameters) -> _LabelTerms:
        labels, (knowing, sharing, echoing, slope) = self.table.labels, given.people
        habit = softmax(self._by_sort(given.habit), axis=1)
        bias = softmax(self._by_sort(given.bias), axis=1)
        ease = knowing + slope * self.agreement[:, None] + _EASE
        knows = expit(
            (ease[labels.unit] + np.append(given.skill, 0)[self.worker, None]).clip(-9, 9)
        )
        honest = np.where(labels.assisted, expit(-echoing), 1.0)[:, None]
        guess = (1 - knows) * habit[self.sort[labels.unit], labels.level, None]
        if_other = honest * guess + (1 - honest) * self.table.echoes[:, None] + _TINY
        knowingly = (honest * knows)[:, None] * self.says
        raised = np.log1p(knowingly / if_other[:, None]).reshape(-1, len(_EASE))
        unit, level = self.cell_unit, self.cell_level
        logs = self.to_units @ np.log(if_other)
        of_cells, most = logs[unit] + self.to_cells @ raised, logs.max(axis=1)
        np.maximum.at(most, unit, of_cells.max(axis=1))
        base = np.exp(logs - most[:, None]) * _EASE_WEIGHT
        extra = np.exp(of_cells - most[unit, None]) * _EASE_WEIGHT - base[unit]
        typical = expit(ease)
        error = expit(sharing + _SHARED_BY_SLOPE * slope) * (1 - typical)
        misled = base + self.cells_to_units @ (extra * bias[self.sort[unit], level, None])
        anywhere = ((1 - error) * base + error * misled).sum(axis=1, keepdims=True) + _TINY
        of_truth = anywhere.repeat(self.table.width, axis=1)
        of_truth[unit, level] += ((1 - error[unit]) * extra).sum(axis=1)
        terms = (habit, bias, typical, error, knows, if_other, knowingly, base, extra, misled)
        return _LabelTerms(*terms, of_truth, float(most.sum()))

    def likelihood(self, given: Parameters) -> tuple[float, Parameters]:
        """Return the log likelihood and its gradient.

        Each derivative is a count expected under the posterior, minus that under the prior.
        """
        labels, (_, sharing, echoing, slope) = self.table.labels, given.people
        share, echo = expit(sharing + _SHARED_BY_SLOPE * slope), expit(echoing)
        prior, people = self.prior(given), self.people(given)
        start = prior * self.possible
        surprise = start * people.of_truth
        total = surprise.sum(axis=1, keepdims=True) + _TINY**2
        surprise /= total
        surprise -= prior

        unit, level, error = self.cell_unit, self.cell_level, people.error
        if_any, if_cell = (
            start.sum(axis=1, keepdims=True) / total,
            start[unit, level, None] / total[unit],
        )
        # These are the posterior probabilities of a shared error, of each cell's view, and of ease.
        shared = error * if_any * people.misled
        if_misled = (error * if_any)[unit] * people.bias[self.sort[unit], level, None]
        view = (people.base[unit] + people.extra) * ((1 - error[unit]) * if_cell + if_misled)
        own = people.base * if_any + self.cells_to_units @ (people.extra * if_cell)
        ease = (1 - error) * own + shared
        # Work out how likely each label is to have been given knowingly, as an echo, or as a guess.
        near = view[self.cells]
        knew = (near * people.knowingly / (people.knowingly + people.if_other[:, None])).sum(axis=1)
        rest = ease[labels.unit] - knew
        echoed = rest * echo * self.table.echoes[:, None] / people.if_other
        of_skill = knew - people.knows * (ease[labels.unit] - echoed)
        of_error = (shared - error * ease) / (1 - error)
        of_ease = (self.to_units @ of_skill - of_error * people.typical).sum(axis=1)

        of_sharing = of_error.sum() * (1 - share)
        of_slope = of_ease @ self.agreement + _SHARED_BY_SLOPE * of_sharing
        of_echo = echoed.sum() - echo * labels.assisted.sum()
        guessed = self._counts(labels.unit, labels.level, (rest - echoed).sum(axis=1))
        misled = self._counts(unit, level, (people.extra * if_misled).sum(axis=1))
        return float(np.log(total).sum()) + people.log_scale, Parameters(
            np.array([of_ease.sum(), of_sharing, of_echo, of_slope]),
            self.features.T @ surprise.ravel(),
            self._by_group(self.to_sorts @ surprise),
            self._by_group(guessed - people.habit * guessed.sum(axis=1, keepdims=True)),
            self._by_group(misled - people.bias * misled.sum(axis=1, keepdims=True)),
            np.bincount(self.worker, of_skill.sum(axis=1), len(given.skill)).astype(float),
        )

    def _by_sort(self, by_group: Floats) -> Floats:
        size, logs = self.table.scale.size, self.barred.copy()
        by_level = by_group if self.basis is None else by_group @ self.basis
        logs[:, :size] += by_level[self.sort_group]
        return logs

    def _counts(self, units: Ints, levels: Ints, weights: Floats) -> Floats:
        """Sum the weights by sort of unit and level."""
        cells = self.sort[units] * self.table.width + levels
        return (
            np.bincount(cells, weights, self.barred.size).reshape(self.barred.shape).astype(float)
        )

    def _by_group(self, by_sort: Floats) -> Floats:
        sums = np.zeros((self.table.scale.units + 1, self.table.scale.size))
        np.add.at(sums, self.sort_group, by_sort[:, : self.table.scale.size])
        return np.asarray(sums if self.basis is None else sums @ self.basis.T)


def _prior(table: Table, panel: Panel, workers: int) -> tuple[Parameters, Parameters]:
    """Return the prior mean and standard deviation of each parameter."""
    lean = _lean_sd(table, panel)
    free = np.ones(lean.shape)
    lean[-1] = free[-1] = _FIXED  # One task's own choices have nothing in common with another's.
    gold = np.count_nonzero(table.has_gold & (table.counts > 0))
    sharing = _SHARING[0], min(_SHARING[1] + _FREED_BY_GOLD * gold, _MOST_SHARING_SD)
    # The text model learned from people, so it can't reveal the errors that they share.
    if set(table.sources) == {TEXT_MODEL}:
        sharing = _NO_SHARING, sharing[1]
    # A slope means nothing where the sources' accord never varies.
    slope = np.multiply(_SLOPE, min(panel.ease(table).std(), 1) if len(table) else 0) + _FIXED
    people, people_sd = np.array([_KNOWING, sharing, _ECHOING, slope]).T
    weight_sd = np.array([_PICK[1], _SURENESS[1]])
    mean = Parameters(
        people,
        (_expected_weights(table, panel) * panel.novelty * (panel.useful > 0)).ravel(),
        0 * free,
        0 * free,
        0 * free,
        np.zeros(workers),
    )
    sd = Parameters(
        people_sd,
        np.outer(weight_sd, np.sqrt(panel.copies)).ravel(),
        lean,
        _HABIT_SD * free,
        _BIAS_SD * free,
        np.full(workers, _SKILL_SD),
    )
    return mean, sd


def _expected_weights(table: Table, panel: Panel) -> Floats:
    """Return a row with the prior weight of each source's pick, and one with that of its sureness.

    The learner's probabilities are calibrated on people's answers, so they start at face value.
    Otherwise a weak learner would begin with the trust that is due to a good model.
    """
    is_calibrated = np.equal(table.sources, TEXT_MODEL) & (panel.usual > 0)
    face_value = [panel.usual / np.log(2.0 * table.scale.size), np.ones(len(table.sources))]
    usual = [[_PICK[0]], [_SURENESS[0]]]
    return np.where(is_calibrated & (table.scale.near is None), face_value, usual)


def _lean_sd(table: Table, panel: Panel) -> Floats:
    """Return the prior standard deviation of the lean towards each level.

    Levels are taken to be about equally common, unless sources and people say otherwise.
    """
    groups, size = table.scale.units + 1, table.scale.size
    if table.scale.near is not None:
        return np.full((groups, 2), _MOST_LEAN_SD)
    picked = np.zeros((groups, table.width))
    unit, source = (table.picks != NONE).nonzero()
    voice = (panel.useful / panel.copies)[source]
    np.add.at(picked, (table.group[unit], table.picks[unit, source]), voice)
    voted = np.zeros((groups, table.width))
    np.add.at(voted, table.group, table.votes(table.labels))
    skew = np.zeros((groups, size))
    for counts in (picked, voted):
        logs = np.log(counts[:, :size] + 5)
        skew += np.abs(logs - logs.mean(axis=1, keepdims=True)) / 2
    return np.asarray((_LEAN_SD + 2 * skew**2).clip(max=_MOST_LEAN_SD))


def _basis(table: Table) -> Floats | None:
    """Return the basis for lean and habit on an ordered scale, or None on any other.

    They are then a linear and a quadratic term, instead of a number for each level.
    """
    if table.scale.near is None:
        return None
    place = np.linspace(-1, 1, table.scale.size)
    return np.array([place, 2 * place**2])


def _summing_matrix(into: Ints, rows: int) -> csr_array:
    """Return a matrix that sums the rows of another into the rows that `into` names."""
    return csr_array((np.ones(len(into)), (into, np.arange(len(into)))), shape=(rows, len(into)))
