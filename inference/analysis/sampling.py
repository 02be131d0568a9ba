"""Draw a random sample, and estimate what it says about the whole population."""

from bisect import bisect_left
from collections.abc import Sequence
from hashlib import shake_256
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from ..arrays import Floats, Ints

# People watch an interval as checks come in, and stop when they like it. So each look may take
# only this part of the risk. The benchmark `claims` measures the risk over all the looks.
RISK_OF_A_LOOK = 1 / 7


class Tally(NamedTuple):
    """What a uniform sample of one stratum found."""

    size: int
    drawn: int
    hits: int
    unknown: int = 0  # These of the drawn may be hits or misses.


def uniforms(seed: object, count: int) -> Floats:
    """Return uniform random numbers between 0 and 1, excluding both ends.

    They come from a hash, so a seed gives the same numbers on any machine and version of NumPy.
    """
    bits = np.frombuffer(shake_256(str(seed).encode()).digest(8 * count), ">u8") >> np.uint64(12)
    return np.asarray((bits + 0.5) / 2.0**52, np.float64)


def shuffled(seed: object, count: int) -> Ints:
    """Return the numbers below `count` in random order, so that any first few are a sample."""
    return np.argsort(uniforms(seed, count), kind="stable")


def share_interval(
    hits: int, sample: int, population: int, level: float = 0.95
) -> tuple[float, float]:
    """Return exact bounds on a population's share of hits, from a sample without replacement."""
    # Imported here because it is slow to load, and seldom needed.
    from scipy.stats import hypergeom

    tail, possible = (1 - level) / 2, range(hits, population - (sample - hits) + 1)
    low = bisect_left(
        possible, True, key=lambda total: hypergeom.sf(hits - 1, population, total, sample) > tail
    )
    high = bisect_left(
        possible, True, key=lambda total: hypergeom.cdf(hits, population, total, sample) <= tail
    )
    return possible[low] / population, possible[high - 1] / population


def running_interval(strata: Sequence[Tally], level: float = 0.95) -> tuple[float, float, float]:
    """Estimate the share of hits in all the strata, with bounds that allow for repeated looks.

    The bounds are Clopper and Pearson's, for the uniform sample that would be as precise as this
    one if every stratum had the same share. Unknown outcomes count against the lower bound and for
    the upper one. At least one outcome must be known.
    """
    size, drawn, hits, unknown = np.array(strata, float).T
    weight = size / size.sum()
    least, most = float(weight @ (hits / drawn)), float(weight @ ((hits + unknown) / drawn))
    most = min(most, 1.0)  # Rounding could take it past.
    share = min(least / (1 - (most - least)), most)
    variance = float(weight**2 @ ((size - drawn) / np.maximum(size - 1, 1) / drawn))
    if not variance:
        return share, least, most
    count, tail = 1 / variance, (1 - level) * RISK_OF_A_LOOK / 2

    def lower(found: float) -> float:
        return float(betaincinv(found * count, (1 - found) * count + 1, tail)) if found else 0.0

    return share, lower(least), 1 - lower(1 - most)
