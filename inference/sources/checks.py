"""Batches of predictions, and the random checks by which each of them earns trust.

A *batch* is a set of tasks, with the predictions that they had when it was drawn. Its *checks* are
some of those tasks, drawn at random, which people answer without a suggestion. What they show holds
for that batch alone.
"""

from collections.abc import Collection
from enum import Enum
from math import ceil
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints

# This stands for the batch of a prediction that is in none yet.
NEW = 0
# At first a batch has this many checks, or twice the square root of its size if that is more.
USUAL_CHECKS = 40
# But they are no more than this share of it, or they would use up a small project's budget. Even
# the smallest batch has `_FEWEST_CHECKS`, if it has that many tasks.
_MOST_AT_FIRST, _FEWEST_CHECKS = 0.15, 10
# A few checks may never be answered, so it is enough that this share of them is.
ENOUGH_ANSWERED = 0.8


class Support(Enum):
    """Whether a batch's checks let its tasks close on models alone."""

    NONE = "none"  # The models are sure of none of its tasks.
    WAITING = "waiting"
    SUPPORTED = "supported"
    REFUTED = "refuted"


class Batch(NamedTuple):
    number: int  # A later batch has a higher number.
    size: int  # The number of its tasks when it was drawn.
    drawn_at: float  # The time in seconds.
    until: float  # It has those of its tasks' predictions that were made by this time.
    checks: tuple[int, ...] = ()  # The ids of the tasks that were drawn, in that order.
    # Whether people had answered all of its tasks already, so that none had to be drawn.
    census: bool = False
    support: Support = Support.WAITING


def first_draw(tasks: int) -> int:
    """Return how many checks a batch of this size starts with."""
    wanted = min(max(USUAL_CHECKS, 2 * tasks**0.5), _MOST_AT_FIRST * tasks)
    return min(max(ceil(wanted), _FEWEST_CHECKS), tasks)


def draw(tasks: Collection[int], count: int, seed: int) -> tuple[int, ...]:
    """Draw some of these tasks at random. A larger draw begins with the same tasks."""
    ids = np.fromiter(tasks, np.int64, len(tasks))
    return tuple(ids[np.argsort(lots(ids, seed))[:count]].tolist())


def lots(ids: Ints, seed: int = 0) -> Floats:
    """Return a pseudo-random number from 0 to 1 for each task, which never changes.

    This is the mixing function of SplitMix64.
    """
    mixed = (ids.astype(np.uint64) + np.uint64(1 + (seed << 32) % 2**63)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray((mixed ^ (mixed >> np.uint64(31))) / 2.0**64)
