"""The sources taken together: which are useful, which are alike, and how much each counts.

A unit's prior is the softmax of a weighted sum of *features*. Each source has two features: the
level that it picks, and how much more confident than usual it says that it is.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logsumexp, xlogy

from ..arrays import NONE, Bools, Floats
from ..kinds.scales import PROPOSED_LUCK
from .table import Table

# Two sources count as copies of each other to the extent of their kappa raised to this power.
_COPY_POWER = 8
# A useful source agrees with people by one of these shares beyond chance.
_USEFUL_AGREEMENTS = np.linspace(0.1, 0.9, 9)
_USEFUL_LOG_ODDS = 1.0  # The prior log odds that a source is useful.
# A source is left out once it is less likely than this to be useful.
_LEAST_USEFUL = 0.2
_LEAST_SPREAD = 0.1
# On an ordered scale, a pick doesn't tell apart the levels that are less likely than this.
_FAR = 0.02


@dataclass(frozen=True)
class Panel:
    useful: Floats  # Each source's probability of being useful, or 0 for one that is left out.
    alike: Floats  # The agreement beyond chance of each two sources, from 0 to 1.
    overlap: Bools  # Whether each two sources have predicted any of the same tasks.
    usual: Floats  # The mean of each source's stated log odds.
    agreement_stats: Floats  # The mean and the standard deviation of `_agreement`.

    @classmethod
    def of(cls, table: Table, random: Bools) -> "Panel":
        """Assess the table's sources. `random` marks the tasks that went to people at random."""
        stated = table.stated.tocoo()
        source, level = np.divmod(stated.col, table.width)
        picked, count = table.picks[stated.row, source] == level, len(table.sources)
        usual = np.bincount(source[picked], stated.data[picked], count)
        usual = usual / np.bincount(source[picked], minlength=count).clip(1)
        useful, alike = _usefulness(table, random), _kappas(table)
        present = 1.0 * (table.picks != NONE)
        overlap = present.T @ present > 0
        agreement = cls(useful, alike, overlap, usual, np.zeros(2))._agreement(table)
        agreement = agreement[agreement > 0] if agreement.any() else np.zeros(1)
        spread = max(agreement.std(), _LEAST_SPREAD)
        return cls(useful, alike, overlap, usual, np.array([agreement.mean(), spread]))

    @property
    def copies(self) -> Floats:
        """The effective number of copies of each source, counting the source itself."""
        return np.asarray((self.alike**_COPY_POWER @ (self.useful > 0)).clip(1))

    @property
    def novelty(self) -> Floats:
        """The share of each source's evidence that is its own, with its copies taken as one."""
        return np.asarray(1 / (self.alike @ (self.useful / self.copies)).clip(1))

    def voices(self, table: Table, power: int = _COPY_POWER) -> Floats:
        """Return each source's voice on each task.

        It is 0 for a source that is silent or useless, and copies share one voice between them.
        With a lower `power`, sources need be less alike to count as copies.
        """
        present = (table.batches != NONE) * (self.useful > 0)
        return np.asarray(present / (present @ self.alike**power).clip(1))

    def features(self, table: Table) -> csr_array:
        """Return the feature matrix, which has a row for each unit and level.

        The columns are every source's pick, and then every source's confidence.
        """
        count, width, weights = len(table.sources), table.width, self._vote_weights(table)
        unit, source = weights.nonzero()
        pick = table.picks[unit, source]
        if (near := table.scale.near) is None:
            blocks = [(unit, source, pick, np.log(2.0 * table.sizes[unit]))]
        else:
            pull = np.log1p(near * width / _FAR / 10)[pick]
            at, level = pull.nonzero()
            blocks = [(unit[at], source[at], level, pull[at, level])]
        stated = table.stated.tocoo()
        of_source, level = np.divmod(stated.col, width)
        surer = stated.data - self.usual[of_source] * (table.picks[stated.row, of_source] == level)
        blocks.append((stated.row, count + of_source, level, surer))
        unit, column, level, value = map(np.concatenate, zip(*blocks, strict=True))
        value = value * weights[unit, column % max(count, 1)]
        return csr_array((value, (unit * width + level, column)), (table.allowed.size, 2 * count))

    def ease(self, table: Table) -> Floats:
        """Return how far the sources agree on each unit, in standard deviations from the mean."""
        agreement = self._agreement(table)
        return np.where(
            agreement > 0, (agreement - self.agreement_stats[0]) / self.agreement_stats[1], 0.0
        ).clip(-3, 3)

    def _vote_weights(self, table: Table) -> Floats:
        """Return the weight of each source's vote on each unit. Copies share one vote."""
        return np.asarray(table.per_unit(self.voices(table)) * self.useful)

    def _agreement(self, table: Table) -> Floats:
        """Return the leading level's share of each unit's votes, or 0 where there are none.

        Each vote is weighted by its source's stated confidence.
        """
        weights, width = self._vote_weights(table) * self.novelty, table.width
        stated = table.stated.tocoo()
        source, level = np.divmod(stated.col, width)
        odds, total = np.expm1(stated.data), np.zeros(weights.shape)
        np.add.at(total, (stated.row, source), odds)
        picked, sure = table.picks[stated.row, source] == level, np.ones(weights.shape)
        at = stated.row[picked], source[picked]
        sure[at] = (odds[picked] + 1) / (total[at] + table.sizes[at[0]])
        votes = np.zeros(table.allowed.shape)
        unit, source = weights.nonzero()
        np.add.at(votes, (unit, table.picks[unit, source]), (weights * sure)[unit, source])
        return np.asarray(table.scale.agreement(votes).max(axis=1) / weights.sum(axis=1).clip(1e-9))


def _kappas(table: Table) -> Floats:
    """Return Cohen's kappa for each two sources, on the units that both predict."""
    count, groups = len(table.sources), table.scale.units + 1
    alike = np.eye(count)
    for one, other in zip(*np.triu_indices(count, 1), strict=True):
        both = (table.picks[:, one] != NONE) & (table.picks[:, other] != NONE)
        if table.scale.proposed is not None:
            # Among countless units at level 0, kappa comes to the F1 of one source on the other.
            own = table.picks[both & (table.group == table.scale.proposed)][:, [one, other]]
            alike[one, other] = alike[other, one] = 2 * own.prod(axis=1).sum() / (own.sum() + 1)
            continue
        picks, group = table.picks[both][:, [one, other]].T, table.group[both]
        first, second = (
            np.bincount(group * table.width + own, minlength=groups * table.width) for own in picks
        )
        size = np.bincount(group, minlength=groups).repeat(table.width)
        by_chance = (first * second / size.clip(1)).sum()
        # Adding 1 keeps two sources from looking like copies when they share only a few tasks.
        kappa = ((picks[0] == picks[1]).sum() - by_chance) / (len(group) - by_chance + 1)
        alike[one, other] = alike[other, one] = max(kappa, 0.0)
    return alike


def _usefulness(table: Table, random: Bools) -> Floats:
    """Return the probability that each source agrees with people and gold beyond chance.

    People are mostly asked where the sources are unsure, and there even a good source agrees
    little. So the random tasks alone may also show that a source is useful.
    """
    given = table.votes(table.blind_labels)
    given = np.where(table.gold[:, None] == NONE, given, table.one_hot(table.gold))
    by_lot, odds = table.per_unit(random), np.zeros(len(table.sources))
    for source, picks in enumerate(table.picks.T):
        known = table.claims(source) & given.any(axis=1)
        odds[source] = _evidence_of_use(table, given, picks, known)
        if (vouched := _evidence_of_use(table, given, picks, known & by_lot)) > 0:
            odds[source] = max(odds[source], vouched)
    useful = expit(odds + _USEFUL_LOG_ODDS)
    return np.where((useful < _LEAST_USEFUL) | (table.picks == NONE).all(axis=0), 0.0, useful)


def _evidence_of_use(table: Table, given: Floats, picks: np.ndarray, units: Bools) -> float:
    """Return the log of the Bayes factor for a source being useful, on these units."""
    at = np.flatnonzero(units), picks[units]
    agrees = table.scale.agreement(given)[at].clip(0, 1)
    # Adding a uniform row keeps a few units from looking like a question with only one answer.
    usual = table.group_means(given * units[:, None] + table.allowed / table.allowed.size)
    luck = table.scale.agreement(usual)[at].clip(1e-6, 1 - 1e-6)
    if table.scale.proposed is not None:
        luck = np.full(len(luck), PROPOSED_LUCK)
    chance = luck + np.append(0, _USEFUL_AGREEMENTS)[:, None] * (1 - luck)
    likelihood = (xlogy(agrees, chance) + xlogy(1 - agrees, 1 - chance)).sum(axis=1)
    return float(logsumexp(likelihood[1:], b=1 / len(_USEFUL_AGREEMENTS)) - likelihood[0])
