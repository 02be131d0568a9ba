"""What people's answers show about one source, by a model so plain that it can't flatter it.

The source is right with probability a, and a person with probability p. A person who is wrong
picks another answer at random. The likelihood is worked out on a grid of both. It treats the two
alike, so one label on each task leaves it undecided which of them is the better.
"""

from functools import cached_property

import numpy as np
from scipy.special import softmax, xlogy

from ..arrays import NONE, Floats, Ints
from ..kinds.scales import PROPOSED_LUCK
from .table import Table

ACCURACIES = np.linspace(0.005, 0.995, 100)


class Agreement:
    """How one source's picks compare with gold, and with labels given without a suggestion."""

    def __init__(self, table: Table, column: int) -> None:
        picks, scale = table.picks[:, column], table.scale
        units, has_gold = np.arange(len(picks)), table.gold != NONE
        labels = table.blind_labels
        given = np.bincount(labels.unit, minlength=len(picks))
        # With gold, each label is compared with that. Otherwise it is compared with the pick.
        agreeing = scale.agreement(table.votes(labels))[
            units, np.where(has_gold, table.gold, picks)
        ]
        agreeing = (agreeing * given).round()
        is_right = scale.agreement(table.one_hot(table.gold))[units, picks] >= 0.5
        luck = scale.agreement(table.even)[units, picks].clip(0.01, 0.5).round(2)
        if scale.proposed is not None:
            luck[:] = PROPOSED_LUCK
        # This mask has the units on which the source can be compared with anything.
        self.known = table.claims(column) & (has_gold | (given > 0))
        cases = np.column_stack([agreeing, given - agreeing, has_gold, is_right, luck])
        # Units that are alike in all of these are worked out only once.
        self._cases, self._case = np.unique(cases[self.known], axis=0, return_inverse=True)

    def posterior(self, weights: Floats) -> Floats:
        """Return the joint posterior of the source's accuracy and a person's, in that order.

        `weights` says how much each unit of the table counts.
        """
        counts = self._counts(weights)
        luck = counts @ self._cases[:, -1] / max(counts.sum(), 1e-9)
        logs = np.tensordot(counts, self._logs, 1)
        # People are taken to do better than luck. Otherwise a model that is always wrong could
        # not be told from people who are.
        return np.asarray(softmax(np.where(luck < ACCURACIES, logs, -np.inf)))

    def log_likelihood(self, units: Ints, person: int) -> Floats:
        """Return that of each accuracy on these units, at one index of a person's accuracy."""
        case = self._case_by_unit[units]
        return np.asarray(self._logs[case[case != NONE], :, person].sum(axis=0))

    @cached_property
    def _case_by_unit(self) -> Ints:
        found = np.full(len(self.known), NONE)
        found[self.known] = self._case.ravel()
        return found

    def _counts(self, weights: Floats) -> Floats:
        return np.bincount(self._case.ravel(), weights[self.known], len(self._cases)).astype(float)

    @cached_property
    def _logs(self) -> Floats:
        """The log likelihood of each case, by the source's accuracy and then a person's."""
        agreeing, others, has_gold, is_right, luck = self._cases.T[:, :, None, None]
        source, person = ACCURACIES[:, None], ACCURACIES
        by_chance = (1 - person) * luck / (1 - luck)
        if_right = xlogy(agreeing, person) + xlogy(others, 1 - person)
        if_wrong = xlogy(agreeing, by_chance) + xlogy(others, 1 - by_chance)
        with_gold = if_right + np.log(np.where(is_right, source, 1 - source))
        without = np.logaddexp(np.log(source) + if_right, np.log(1 - source) + if_wrong)
        return np.asarray(np.where(has_gold, with_gold, without))


def chance_of_being_better(posterior: Floats) -> float:
    """Return the probability that the source is right more often than a person."""
    return float(np.tril(posterior, -1).sum() + np.trace(posterior) / 2)
