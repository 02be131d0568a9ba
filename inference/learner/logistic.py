"""Logistic regression with a normal prior on its weights, fitted by L-BFGS.

The optimiser is written out here because scipy's works in double precision, and with a hundred
classes spends more time on its own books than on the data.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Singles
from ..text.heartbeat import Heartbeat
from .linear import Linear, Matrix

# The prior variance of each weight, for features of length 1. One class must stand out further from
# many than from few, so among rival classes it grows as a power of their number.
_VARIANCE, _FOR_RIVALS, _POWER = 2.0, 0.5, 0.8
_MOST_STEPS, _REMEMBERED, _TOLERANCE = 40, 5, 1e-3
_MOST_HALVINGS = 20


def train(
    matrix: Matrix, targets: Singles, trust: Floats, heartbeat: Heartbeat, *, exclusive: bool
) -> Linear:
    """Fit a score for each column of `targets`, which are probabilities.

    With `exclusive` the columns are classes, of which one is right. Otherwise each is a yes or no.
    """
    weight = (trust / trust.mean()).astype(np.float32)[:, None]
    wanted = weight * targets
    variance = np.float32(_FOR_RIVALS * targets.shape[1] ** _POWER if exclusive else _VARIANCE)
    # The bias is the weight of a constant feature, whose size makes it about as stiff as the rest.
    constant = np.float32(0.3)

    def cost(point: Singles) -> tuple[float, Singles]:
        heartbeat()
        scores = matrix @ point[:-1]
        scores += constant * point[-1]
        fitted = float(np.vdot(wanted, scores))
        if exclusive:
            most = scores.max(axis=1, keepdims=True)
            scores -= most
            chances = np.exp(scores, out=scores)
            total = chances.sum(axis=1, keepdims=True)
            normaliser, error = np.log(total) + most, chances * (weight / total)
        else:
            normaliser = np.logaddexp(np.float32(0), scores)
            error = weight * np.exp(scores - normaliser)
        error -= wanted
        slope = point / variance
        prior = float(np.vdot(slope, point)) / 2
        slope[:-1] += matrix.T @ error
        slope[-1] += constant * error.sum(axis=0)
        return float((weight * normaliser).sum(dtype=np.float64)) - fitted + prior, slope

    best = _minimise(cost, np.zeros((matrix.shape[1] + 1, targets.shape[1]), np.float32))
    return Linear(best[:-1], constant * best[-1])


def _minimise(cost: Callable[[Singles], tuple[float, Singles]], point: Singles) -> Singles:
    """Return the minimum of a convex cost (Nocedal and Wright, Numerical Optimization, 7.2)."""
    history: deque[tuple[Singles, Singles, float]] = deque(maxlen=_REMEMBERED)
    value, slope = cost(point)
    for _ in range(_MOST_STEPS):
        step = _direction(slope, history)
        for _ in range(_MOST_HALVINGS):
            new_value, new_slope = cost(point + step)
            if new_value <= value + 1e-4 * float(np.vdot(slope, step)):
                break
            step /= 2
        else:
            break
        turn = new_slope - slope
        point, fall, value, slope = point + step, value - new_value, new_value, new_slope
        curvature = float(np.vdot(step, turn))
        if curvature <= 0 or (history and fall < _TOLERANCE * value):
            break
        history.append((step, turn, curvature))
    return point


def _direction(slope: Singles, history: deque[tuple[Singles, Singles, float]]) -> Singles:
    if not history:
        return -slope / max(float(np.linalg.norm(slope)), 1.0)
    direction, shares = -slope, []
    for step, turn, curvature in reversed(history):
        shares.append(float(np.vdot(step, direction)) / curvature)
        direction -= shares[-1] * turn
    _, turn, curvature = history[-1]
    direction *= curvature / float(np.vdot(turn, turn))
    for (step, turn, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - float(np.vdot(turn, direction)) / curvature) * step
    return direction
