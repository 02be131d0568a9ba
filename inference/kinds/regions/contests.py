"""Choosing among what the marks of a site say: its label, or a span's edges.

Each distinct thing that was said is an *option*. If an option is the truth, then each mark has an
*outcome*, such as being right, starting too late or giving some other label. Each worker has their
own rates of the outcomes, as in Dawid and Skene, "Maximum Likelihood Estimation of Observer
Error-Rates Using the EM Algorithm", 1979.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import NONE, Bools, Floats, Ints
from .layout import Batch, total
from .tallies import Tally, strength

# Workers' errors at one site are taken to have this correlation, so n marks count as
# n / (1 + (n − 1)·ρ).
CORRELATION = 0.3
# Where nobody gave the truth, each further mark is this likely to make one particular error.
_SAME_ERROR = 0.5
# Labels share this many rows of a worker's confusion matrix, which bounds a worker's state.
_MOST_ROWS = 8


class Rates(NamedTuple):
    """Where a contest's counts are in a worker's row. They form a matrix of outcomes."""

    first: int
    rows: int
    outcomes: int
    right: int  # The outcome of a mark that agrees with the option.

    @classmethod
    def for_labels(cls, first: int, labels: int) -> "Rates":
        rows = min(labels, _MOST_ROWS)
        return cls(first, rows, rows + 1, right=rows)

    @property
    def end(self) -> int:
        return self.first + self.rows * self.outcomes

    def unknown(self) -> Floats:
        """Return the counts that a crowd starts with."""
        return self._evenly(0.9).ravel() * 5 / self.rows

    def usual(self, crowd: Floats) -> Floats:
        """Return the crowd's rates. A row with few counts is taken to be like the others."""
        counts = self.matrix(crowd)
        right = counts[:, self.right].sum() / counts.sum()
        counts = counts + strength(right) * self._evenly(right)
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def _evenly(self, right: float) -> Floats:
        rates = np.full((self.rows, self.outcomes), (1 - right) / (self.outcomes - 1))
        rates[:, self.right] = right
        return rates

    def matrix(self, counts: Floats) -> Floats:
        return counts[..., self.first : self.end].reshape(
            *counts.shape[:-1], self.rows, self.outcomes
        )


class Links(NamedTuple):
    """Every pair of an option and a mark of its site."""

    option: Ints
    mark: Ints
    row: Ints
    outcome: Ints
    share: Floats  # The log of the share of its outcome's probability that this very mark has.


class Contest:
    """One choice at each site of a batch. `chance` has each option's probability."""

    def __init__(
        self, batch: Batch, site: Ints, is_gold: Bools, links: Links, rates: Rates, known: Floats
    ) -> None:
        """Start from a vote. `known` has each worker's counts from outside the batch."""
        self.batch, self.site, self.links, self.rates = batch, site, links, rates
        self._barred = np.where(is_gold | (batch.site_true_label == NONE)[site], 0.0, -np.inf)
        answer = batch.answer_twin[batch.mark_answer[links.mark]]
        worker, self._cell = batch.answer_worker[answer], links.row * rates.outcomes + links.outcome
        self._cells = Tally(worker * rates.end + rates.first + self._cell, answer)
        self._rows = Tally(worker * rates.rows + links.row, answer)
        self._known_cell = known[worker, rates.first + self._cell]
        self._known_row = rates.matrix(known).sum(axis=2)[worker, links.row]
        self._teaches = batch.site_is_compared[site[links.option]]
        self._agrees = np.flatnonzero(links.outcome == rates.right)
        self._power = 1 / (1 + CORRELATION * np.maximum(batch.site_marks - 1, 0))
        votes = np.bincount(links.option[self._agrees], minlength=len(site))
        self.chance = shares(site, np.log(votes + 1e-3) + self._barred, batch.sites)
        # These are each option's log likelihood and log prior, tempered for shared errors.
        self.evidence, self.prior = np.zeros((2, len(site)))
        self._amounts, self._wrong = np.zeros(len(answer)), np.zeros(len(self._agrees))

    def count(self, weight: Floats) -> None:
        """Count the outcomes, given how much each site is to teach."""
        option = self.links.option
        self._amounts = (weight[self.site] * self.chance)[option] * self._teaches

    def crowd_counts(self) -> Floats:
        return total(self._cell, self._amounts, self.rates.rows * self.rates.outcomes)

    def messages(self) -> tuple[Ints, Ints, Floats]:
        """Return what the answers add to their workers' rows, as answers, columns and amounts."""
        answer, key, amount = self._cells.owned(self._amounts)
        return answer, key % self.rates.end, amount

    def update(self, crowd: Floats, prior: Floats | float = 0.0) -> None:
        """Infer the options again. `prior` has the log of each one's prior weight."""
        usual = self.rates.usual(crowd)
        weight = strength(usual[:, self.rates.right])[self.links.row]
        hits = self._known_cell + self._cells.others(self._amounts)
        trials = self._known_row + self._rows.others(self._amounts)
        rate = (hits + weight * usual.ravel()[self._cell]) / (trials + weight)
        logs = total(self.links.option, np.log(rate) + self.links.share, len(self.site))
        self.chance = shares(self.site, logs + prior + self._barred, self.batch.sites)
        # The prior is tempered with the marks, or a common label would outvote a rare one.
        self.evidence, self.prior = logs * self._power[self.site], prior * self._power[self.site]
        self._wrong = (1 - rate[self._agrees]).clip(1e-9)

    def said(self) -> Floats:
        """Return the probability, for each site, that one of its options is the truth.

        If none is, the truth lies beside one of them. That option's own marks have then all made
        the same error, and the other marks are as likely as they would be if it were the truth.
        """
        option, options, sites = self.links.option[self._agrees], len(self.site), self.batch.sites
        same = np.log(_SAME_ERROR)
        erred = total(option, np.log(self._wrong / (1 - self._wrong)) + same, options) - same
        is_marked = np.bincount(option, minlength=options) > 0
        beside = np.where(is_marked, self.evidence + erred * self._power[self.site], -np.inf)
        none = np.full(sites, -np.inf)
        np.maximum.at(none, self.site, beside)
        ratios = np.exp((self.evidence - none[self.site]).clip(max=50))
        return np.asarray(1 - 1 / (1 + total(self.site, ratios, sites)))

    def of_marks(self) -> Floats:
        """Return the probability of the option that each mark gave."""
        chance, links = np.zeros(len(self.batch.mark_site)), self.links
        chance[links.mark[self._agrees]] = self.chance[links.option[self._agrees]]
        return chance


def label_contest(batch: Batch, labels: int, rates: Rates, known: Floats) -> tuple[Contest, Ints]:
    """Return the contest of the sites' labels, and each option's label."""
    gold = np.flatnonzero(batch.site_true_label != NONE)
    said = [
        batch.mark_site * labels + batch.mark_label,
        gold * labels + batch.site_true_label[gold],
    ]
    site, label = np.divmod(np.unique(np.concatenate(said)), labels)
    option, mark = batch.with_marks(site)
    true, given = label[option], batch.mark_label[mark]
    outcome = np.where(true == given, rates.right, given % rates.rows)
    # Where labels share a column, a wrong one has its part of that column's probability.
    share = (true != given) * -np.log(labels / rates.rows)
    links = Links(option, mark, true % rates.rows, outcome, share)
    return Contest(batch, site, label == batch.site_true_label[site], links, rates, known), label


def shares(group: Ints, logs: Floats, groups: int) -> Floats:
    """Return the softmax of the logs within each group."""
    most = np.full(groups, -np.inf)
    np.maximum.at(most, group, logs)
    weights = np.exp(logs - most[group])
    return np.asarray(weights / total(group, weights, groups)[group])


def best(group: Ints, chance: Floats) -> Ints:
    """Return the likeliest row of each group. The groups must be in order, and not empty."""
    return np.lexsort((-chance, group))[np.flatnonzero(np.diff(group, prepend=-1))]
