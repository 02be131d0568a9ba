"""The columns that `crowdqa aggregate` and a site's exports have in common."""

import numpy as np
from numpy.typing import NDArray

_ESTIMATE = ("ability", "ability_sd", "ability_low", "ability_high", "accuracy")
_DIFFICULTY = ("difficulty", "difficulty_sd")
CONSENSUS_COLUMNS = ("task", "label", "confidence", "labels", *_DIFFICULTY, "posterior")
WORKER_COLUMNS = ("worker", "labels", *_ESTIMATE)
_Z_90 = 1.6449


def rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 6) + 0.0  # Adding zero turns -0.0 into 0.0.


def all_rounded(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Round a whole array, with exactly the result that `rounded` gives for each value."""
    millionths = values * 1e6
    result = np.rint(millionths) / 1e6 + 0.0
    # The multiplication has a rounding error of its own, which can tip a value that is close to
    # half way.
    close = np.abs(millionths % 1 - 0.5) <= np.abs(millionths) * 1e-15
    result[close] = [rounded(value) for value in values[close].tolist()]
    return result


def worker_estimate(mean: float, sd: float, accuracy: float) -> tuple[float | None, ...]:
    """Return the cells for a worker's ability, with its 90% interval, and their accuracy."""
    return tuple(map(rounded, (mean, sd, mean - _Z_90 * sd, mean + _Z_90 * sd, accuracy)))
