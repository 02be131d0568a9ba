"""The Timed Aggregate Perceptron: a batch perceptron that stops early instead of regularising.

Briscoe, Medlock and Andersen, "Automated assessment of ESOL free text examinations",
UCAM-CL-TR-790, 2010. The timing formula is a reconstruction, not the report's own.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse

from ..arrays import Floats, Ints
from .heartbeat import Heartbeat

LEAST_TIMING = 0.01
# This limit keeps the cost linear, however slowly the loss falls.
MOST_STEPS = 60


class Goal(Protocol):
    """The objective that one perceptron learns."""

    rows: Ints  # The texts that it may learn from.
    balance: float

    def violations(self, scores: Floats) -> tuple[float, Floats]:
        """Return the loss, and each text's coefficient in the sum of the margin's violators."""


class Trained(NamedTuple):
    """The trained perceptrons, with a column for each goal."""

    weights: Floats
    bias: Floats
    scores: Floats  # The score of every text, including those that were not learned from.


def train(matrix: sparse.csr_array, goals: Sequence[Goal], heartbeat: Heartbeat) -> Trained:
    """Train a perceptron for each goal, side by side, so that they share each pass over the texts.

    Each one sees the features centred on the mean of its own texts. The centring is implicit, so
    the matrix stays sparse.
    """
    weights = np.zeros((matrix.shape[1], len(goals)), np.float32)
    total, steps = np.zeros_like(weights), np.zeros(len(goals))
    timing, last_loss = np.ones(len(goals)), np.full(len(goals), np.inf)
    for step in range(1, MOST_STEPS + 1):
        scores = matrix @ weights
        pulls = np.zeros_like(scores)
        for at in np.flatnonzero(timing).tolist():
            goal = goals[at]
            own = scores[goal.rows, at]
            loss, pull = goal.violations(own - own.mean())
            pulls[goal.rows, at] = pull - pull.mean()
            timing[at] = next_timing(timing[at], step, loss, last_loss[at], goal.balance)
            last_loss[at] = loss
        if not timing.any():
            break
        aggregate = matrix.T @ pulls
        norm = np.sqrt(np.einsum("ij,ij->j", aggregate, aggregate))
        # If the texts cancel out, what is left is rounding error and not a direction, so stop.
        timing[norm <= 1e-5 * np.abs(pulls).sum(axis=0)] = 0.0
        aggregate *= (timing / np.maximum(norm, 1e-12)).astype(np.float32)
        weights += aggregate
        total += weights * (timing > 0).astype(np.float32)
        steps += timing > 0
        heartbeat()
    total /= np.maximum(steps, 1)
    scores = (matrix @ total).astype(np.float64)
    bias = -np.array([scores[goal.rows, at].mean() for at, goal in enumerate(goals)])
    return Trained(total.astype(np.float64), bias, scores + bias)


def next_timing(timing: float, step: int, loss: float, last_loss: float, balance: float) -> float:
    """Return the length of the next step, or 0 to stop."""
    if loss > last_loss:
        timing = max(timing - step * (loss - last_loss) * balance, timing / 2)
    return timing if loss > 0 and timing > LEAST_TIMING else 0.0
