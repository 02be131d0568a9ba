"""The array types that the engine and its kernels share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Singles: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Records: TypeAlias = NDArray[Any]

NONE = -1  # This stands where there is no choice.

# One label, with the message that it sends to its worker. Expectation propagation calls that
# message a site.
LABEL = np.dtype(
    [
        ("worker", "<i4"),
        ("choice", "<i4"),
        # This and `shift` are the natural parameters of the message to the worker's ability.
        ("precision", "<f4"),
        ("shift", "<f4"),
        ("guessed", "<f4"),  # The probability that the worker guessed by habit.
        ("lured", "<f4"),  # The probability that the worker followed the task's lure.
        # The label's evidence, in log odds, that its worker is useful and not a pure guesser.
        ("merit", "<f4"),
        ("belief", "<f4"),  # The uncalibrated probability that its choice is true, ignoring gold.
        # The same probability, judged by the task's gold or else by its other labels.
        ("support", "<f4"),
    ],
    align=True,
)

# One worker. Most fields are sums over the worker's labels.
WORKER = np.dtype(
    [
        ("precision", "<f8"),
        ("shift", "<f8"),
        ("guessed", "<f8"),
        ("lured", "<f8"),
        ("merit", "<f8"),
        ("labels", "<i8"),
        # The worker's ability when their recent tasks were last revisited.
        ("revisited_at", "<f8"),
    ],
    align=True,
)
MESSAGE_FIELDS = ("precision", "shift", "guessed", "lured", "merit")

TASK = np.dtype(
    [
        ("start", "<i8"),  # The task's labels are labels[start : start + count].
        ("count", "<i4"),
        ("capacity", "<i4"),
        ("choices", "<i4"),
        # This is 1 if the task uses the shared classes, and 0 if it has its own choices.
        ("shared", "<i4"),
        ("gold", "<i4"),
        ("top", "<i4"),  # The likeliest choice, ignoring gold.
        ("margin", "<f8"),  # The uncalibrated log odds of `top`.
        ("unnamed", "<f8"),  # The uncalibrated probability of all the choices that nobody gave.
        ("difficulty", "<f8"),
        ("difficulty_var", "<f8"),
        ("discrimination", "<f8"),
        ("discrimination_var", "<f8"),
    ],
    align=True,
)


def with_room(array: Records, rows: int) -> Records:
    """Return the array if it has this many rows, or else a larger copy padded with zeros.

    A copy is at least twice as long, so that repeated growth stays cheap.
    """
    if rows <= len(array):
        return array
    grown = np.zeros_like(array, shape=(max(rows, 2 * len(array)), *array.shape[1:]))
    grown[: len(array)] = array
    return grown
