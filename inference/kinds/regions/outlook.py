"""What more answers to a task would teach, and whether they are worth their price.

Routing needs only a task's *doubts*, which are a fixed number of figures however many regions it
has. They count its sites by how likely each is to be true, its true sites by how likely their best
edges and label are to be right, and the regions that nobody has marked yet.
"""

from functools import lru_cache

import numpy as np
from scipy.special import comb, entr, expit, logit

from ...arrays import Bools, Floats, Ints
from .presence import REPEATED
from .tallies import CHANCES, CHECKED, Habits, exposure

# Sites are counted at these log odds, each shared between the two that are nearest.
_STEP, _BINS = 0.75, 17
_ODDS = _STEP * (np.arange(_BINS) - _BINS // 2)
_CHANCE = expit(_ODDS)
_PRESENCE, _DETAIL, _UNSEEN = slice(_BINS), slice(_BINS, 2 * _BINS), -1
WIDTH = 2 * _BINS + 1
# Finding a region that nobody knew of is worth this many nats, if the finder is always right.
_DISCOVERY = 1.0
# The stopping rule looks this many answers ahead.
_HORIZON = 4
# This share of the wrong marks at a site are for the closest rival of its best edges and label.
_RIVAL = 0.5
# Workers err together, so answers mend only this share of what independent ones would.
_FRESH_EYES = 0.8


def doubts(task: Ints, true: Floats, right: Floats, unseen: Floats) -> Floats:
    """Return a row for each task, from its sites' chances of being true and then of being right."""
    rows = np.zeros((len(unseen), WIDTH))
    for first, chance, amount in ((0, true, 1.0), (_BINS, right, true)):
        at = (logit(chance.clip(_CHANCE[0], _CHANCE[-1])) - _ODDS[0]) / _STEP
        lower = at.astype(np.int64).clip(0, _BINS - 2)
        np.add.at(rows, (task, first + lower), amount * (lower + 1 - at))
        np.add.at(rows, (task, first + lower + 1), amount * (at - lower))
    rows[:, _UNSEEN] = unseen
    return rows


def fresh(crowd: Floats) -> Floats:
    """Return the doubts about a task that has no answers."""
    row = np.zeros(WIDTH)
    row[_UNSEEN] = crowd[CHANCES] / crowd[CHECKED]
    return row


def gains(workers: Floats, crowd: Floats, tasks: Floats) -> Floats:
    """Return the nats that each of these workers would teach about each of these doubts."""
    habits = Habits.of(workers, crowd)
    finding, inventing, care = (rate[:, None] for rate in habits)
    tempted = np.minimum(REPEATED * inventing / Habits.of_crowd(crowd).inventing, finding)
    found = finding * crowd[CHANCES] / exposure(crowd)
    worth = np.zeros((len(workers), WIDTH))
    worth[:, _PRESENCE] = _information(finding, tempted)
    worth[:, _DETAIL] = finding * _information(care, np.minimum(_RIVAL * (1 - care), care))
    worth[:, _UNSEEN] = (_DISCOVERY * finding * care * found / (found + inventing))[:, 0]
    return np.asarray(worth @ tasks.T).clip(0)


def worth_buying(crowd: Floats, tasks: Floats, price: float, labels_left: Ints) -> Bools:
    """Return whether some number of further answers to each task would be worth their price.

    They earn their rise in the F1 of a typical task. A mended mistake is then worth the same on
    every task, so a crowded one gets more answers than a sparse one.
    """
    usual = Habits.of_crowd(crowd)
    mended = tasks @ _mended(round(float(usual.finding), 2), round(float(usual.care), 2))
    rise = _FRESH_EYES * mended / (2 * max(crowd[CHANCES] / crowd[CHECKED], 1))
    more = np.arange(1, _HORIZON + 1)
    return np.asarray(((rise > price * more) & (more <= labels_left[:, None])).any(axis=1))


def _information(if_so: Floats, if_not: Floats) -> Floats:
    """Return the mutual information of a yes or a no with something that has each `_CHANCE`."""

    def entropy(chance: Floats) -> Floats:
        return np.asarray(entr(chance) + entr(1 - chance))

    mixed = entropy(_CHANCE * if_so + (1 - _CHANCE) * if_not)
    return np.asarray(mixed - _CHANCE * entropy(if_so) - (1 - _CHANCE) * entropy(if_not))


@lru_cache(maxsize=64)
def _mended(finding: float, care: float) -> Floats:
    """Return the mistakes that 1, 2, 3… typical answers would mend, for one of each doubt."""
    mended = np.zeros((WIDTH, _HORIZON))
    for column, more in enumerate(range(1, _HORIZON + 1)):
        found, right = _binomial(more, finding), _binomial(more, finding * care)
        # A true site mends a mistake only if its region is right as well.
        mended[_PRESENCE, column] = care * _errors_saved(found, _binomial(more, REPEATED))
        # A wrong region is two mistakes, since it is extra and the right one is missed.
        rival = _binomial(more, finding * (1 - care) * _RIVAL)
        mended[_DETAIL, column] = 2 * _RIVAL * _errors_saved(right, rival)
        # A region that the earlier answers all missed needs more than one mark to be believed.
        mended[_UNSEEN, column] = care * (found[2:].sum() + found[1] / 2)
    return mended


def _binomial(trials: int, chance: float) -> Floats:
    hits = np.arange(trials + 1)
    return np.asarray(comb(trials, hits) * chance**hits * (1 - chance) ** (trials - hits))


def _errors_saved(if_so: Floats, if_not: Floats) -> Floats:
    """Return how much an observation lowers the chance of a wrong decision, at each `_CHANCE`."""
    after = np.minimum(np.outer(_CHANCE, if_so), np.outer(1 - _CHANCE, if_not)).sum(axis=1)
    return np.asarray(np.minimum(_CHANCE, 1 - _CHANCE) - after)
