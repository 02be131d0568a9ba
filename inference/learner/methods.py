"""The methods that compete to learn from some examples."""

import numpy as np

from ..arrays import Floats, Ints
from ..text.heartbeat import Heartbeat
from . import logistic, tap
from .examples import Examples
from .goals import Preference, Rivalry, Separation
from .linear import LOGISTIC, TAP, Linear, Matrix, Method


def methods(
    examples: Examples,
    targets: Floats,
    heartbeat: Heartbeat,
    *,
    exclusive: bool = False,
    pairwise: bool = False,
) -> dict[str, Method]:
    """Return TAP, and for vectors logistic regression too.

    `targets` run from 0 to 1, with a row for each example and a column for each score. With
    `exclusive` the columns are rival classes. With `pairwise`, TAP learns to order the examples by
    the one column. Otherwise it separates those above the column's mean from the rest.
    """
    trust, positive, rng = examples.trust, targets > targets.mean(axis=0), np.random.default_rng(0)

    def by_tap(matrix: Matrix, rows: Ints) -> Linear:
        if pairwise:
            return tap.train(matrix, Preference(targets[rows, 0], rng), heartbeat)
        if exclusive:
            goal = Rivalry(examples.answers[rows], targets.shape[1], trust[rows])
            return tap.train(matrix, goal, heartbeat)
        return tap.train(matrix, Separation(positive[rows], trust[rows]), heartbeat)

    def by_regression(matrix: Matrix, rows: Ints) -> Linear:
        wanted = targets[rows].astype(np.float32)
        return logistic.train(matrix, wanted, trust[rows], heartbeat, exclusive=exclusive)

    if examples.inputs.vectors is None:
        return {TAP: by_tap}
    return {TAP: by_tap, LOGISTIC: by_regression}
