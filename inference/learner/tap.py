"""The Timed Aggregate Perceptron: a batch perceptron that stops early instead of regularising.

Briscoe, Medlock and Andersen, "Automated assessment of ESOL free text examinations",
UCAM-CL-TR-790, 2010. The timing formula is a reconstruction, not the report's own.
"""

from typing import Protocol

import numpy as np

from ..arrays import Floats, Singles
from ..text.heartbeat import Heartbeat
from .linear import Linear, Matrix

LEAST_TIMING = 0.01
# This limit keeps the cost linear, however slowly the loss falls.
MOST_STEPS = 60


class Goal(Protocol):
    """What some perceptrons learn from the same examples."""

    scores: int
    # There is an entry for each perceptron. Either each gives one score, or one gives them all.
    balance: Floats

    def violations(self, scores: Singles) -> tuple[Floats, Singles]:
        """Return the losses, and each example's coefficient in the sum of the violators."""


def train(matrix: Matrix, goal: Goal, heartbeat: Heartbeat) -> Linear:
    """Train the goal's perceptrons side by side, so that they share each pass over the examples.

    They see the features centred on their mean. The centring is implicit, so a sparse matrix stays
    sparse.
    """
    width = len(goal.balance)
    weights = np.zeros((matrix.shape[1], goal.scores), np.float32)
    total, steps = np.zeros_like(weights), np.zeros(width, np.float32)
    timing, last_loss = np.ones(width), np.full(width, np.inf)
    for step in range(1, MOST_STEPS + 1):
        scores = matrix @ weights
        scores -= scores.mean(axis=0)
        loss, pulls = goal.violations(scores)
        pulls -= pulls.mean(axis=0)
        timing, last_loss = next_timing(timing, step, loss, last_loss, goal.balance), loss
        if not timing.any():
            break
        aggregate = matrix.T @ pulls
        squares, pulled = np.einsum("ij,ij->j", aggregate, aggregate), np.abs(pulls).sum(axis=0)
        norm, pulled = np.sqrt(squares.reshape(width, -1).mean(axis=1)), pulled.reshape(width, -1)
        # If the examples cancel out, what is left is rounding error and not a direction, so stop.
        timing[norm <= 1e-5 * pulled.mean(axis=1)] = 0.0
        aggregate *= (timing / np.maximum(norm, 1e-12)).astype(np.float32)
        weights += aggregate
        total += weights if timing.all() else weights * (timing > 0)
        steps += timing > 0
        heartbeat()
    total /= np.maximum(steps, 1)
    return Linear(total, -(matrix @ total).mean(axis=0))


def next_timing(
    timing: Floats, step: int, loss: Floats, last_loss: Floats, balance: Floats
) -> Floats:
    """Return the length of each perceptron's next step, or 0 for one that has stopped."""
    timing = np.maximum(timing - step * (loss - last_loss).clip(0) * balance, timing / 2)
    return np.where((loss > 0) & (timing > LEAST_TIMING), timing, 0.0)
