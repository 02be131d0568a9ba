"""Draw a random sample, and estimate what it says about the whole population."""

from bisect import bisect_left
from hashlib import shake_256

import numpy as np

from ..arrays import Floats, Ints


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
