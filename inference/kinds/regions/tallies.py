"""What is counted about each worker, and how an answer is kept from vouching for itself.

A worker is a row of expected counts, and the crowd is the sum of all those rows. Each rate is the
worker's own, shrunk to the crowd's, and is worked out without the answer that it is applied to.
This is zero-order collapsed variational Bayes, as in `messages.py`.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from .layout import total

# These are the first columns of a worker's row. The counts for places and labels follow them.
LABELS = 0  # Answers given. The columns from CHECKED on count only those that could be checked.
MERIT = 1
REVISITED_AT = 2  # The worker's accuracy when their recent tasks were last revisited.
CHECKED = 3
CHANCES = 4  # True regions in the worker's tasks.
FOUND = 5  # Those that the worker marked, even if with the wrong edges or label.
RIGHT = 6  # Those that the worker marked rightly.
INVENTED = 7  # Marks where there is nothing.
CONFIRMED = 8  # Right marks that someone else made too.
COMMON = 9

# A crowd starts as if these had been counted: five answers to tasks with two regions each.
_UNKNOWN = {CHECKED: 5.0, CHANCES: 10.0, FOUND: 8.0, RIGHT: 7.0, INVENTED: 1.0, CONFIRMED: 6.0}
# Workers' log odds, or log rates, have this variance around the crowd's.
WORKER_VARIANCE = 0.5


class Habits(NamedTuple):
    """The rates of some workers, or of the crowd."""

    finding: Floats  # The chance of marking a true region.
    inventing: Floats  # False marks for each unit of `exposure`.
    care: Floats  # The chance that a mark on a true region has the right edges and label.

    @classmethod
    def of_crowd(cls, crowd: Floats) -> "Habits":
        finding, care = crowd[FOUND] / crowd[CHANCES], crowd[RIGHT] / crowd[FOUND]
        return cls(finding, crowd[INVENTED] / exposure(crowd), care)

    @classmethod
    def of(cls, rows: Floats, crowd: Floats) -> "Habits":
        usual, (chances, found, right, invented) = cls.of_crowd(crowd), rows.T[CHANCES:CONFIRMED]
        return cls(
            shrunk(found, chances, usual.finding),
            (invented * WORKER_VARIANCE + 1)
            / (exposure(rows) * WORKER_VARIANCE + 1 / usual.inventing),
            shrunk(right, found, usual.care),
        )


def strength(usual: Floats, variance: float = WORKER_VARIANCE) -> Floats:
    """Return how many trials a usual rate is worth, if log odds vary this much around it.

    It is worth more near 0 or 1, so in a careful crowd one slip doesn't mark a worker as careless.
    """
    return np.asarray(1 / (variance * usual * (1 - usual)).clip(1e-3))


def shrunk(
    hits: Floats, trials: Floats, usual: Floats, variance: float = WORKER_VARIANCE
) -> Floats:
    """Return a rate of hits, shrunk to the usual one."""
    weight = strength(usual, variance)
    return np.asarray((hits + weight * usual) / (trials + weight))


def exposure(counts: Floats) -> Floats:
    """Return how much room there was to invent: one for each task, and one for each true region.

    Rates then hold for a sentence and for a book alike, with no need to measure either.
    """
    return np.asarray(counts[..., CHECKED] + counts[..., CHANCES])


def unknown_crowd() -> Floats:
    counts = np.zeros(COMMON)
    counts[list(_UNKNOWN)] = list(_UNKNOWN.values())
    return counts


def accuracy_and_bias(rows: Floats, crowd: Floats) -> tuple[Floats, Floats]:
    """Return each worker's expected F1, and how many regions too many they mark on a task."""
    habits, regions = Habits.of(rows, crowd), crowd[CHANCES] / crowd[CHECKED]
    marks = habits.finding * regions + habits.inventing * (regions + 1)
    return 2 * habits.finding * habits.care * regions / (marks + regions), marks - regions


class Tally:
    """Sums of amounts by key, which each row reads without what its own owner added."""

    def __init__(self, keys: Ints, owners: Ints) -> None:
        self.keys, self._key = np.unique(keys, return_inverse=True)
        self._owned, self._own = np.unique(owners * len(self.keys) + self._key, return_inverse=True)

    def sums(self, amounts: Floats) -> Floats:
        """Return the sum for each of `keys`."""
        return total(self._key, amounts, len(self.keys))

    def others(self, amounts: Floats) -> Floats:
        """Return, for each row, what the other owners added under its key."""
        own = total(self._own, amounts, len(self._owned))
        return np.maximum(self.sums(amounts)[self._key] - own[self._own], 0)

    def owned(self, amounts: Floats) -> tuple[Ints, Ints, Floats]:
        """Return each owner's sum under each key, as owners, keys and sums, in order of owner."""
        owner, key = np.divmod(self._owned, max(len(self.keys), 1))
        return owner, self.keys[key], total(self._own, amounts, len(self._owned))
