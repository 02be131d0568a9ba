"""From margins to probabilities: Platt's scaling, with one slope for all classes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_softmax, softmax

from ..arrays import Floats, Ints

# Scores that know nothing rarely reach this deviance. It is well above χ²'s bound, since each
# fold's scores come from the other folds' answers.
_DEVIANCE_BY_CHANCE = 12.0


@dataclass(frozen=True)
class Odds:
    slope: float
    bias: Floats
    shares: Floats  # of the classes among the examples
    explained: float  # the share of the answers' entropy that the margins remove
    worth: float  # 0 for what chance could have done, nearing 1 as proof mounts

    def __post_init__(self) -> None:
        if self.bias.shape != self.shares.shape:
            raise ValueError("The calibration doesn't fit the classes.")

    @classmethod
    def learn(cls, margins: Floats, answers: Ints, trust: Floats) -> Self:
        """`margins` are out of fold, with a column for each class. Every class has an example."""
        from scipy.optimize import minimize  # slow to import, and few commands need it

        total, classes = trust.sum(), margins.shape[1]
        shares = np.bincount(answers, trust) / total
        # Targets stop short of certainty, or a clean split would have no finite slope.
        doubt = 2 / (total + 2)
        target = (1 - doubt) * (answers[:, None] == np.arange(classes)) + doubt * shares
        weight, unit = trust[:, None] / total, max(float(margins.std()), 1e-9)

        def loss(point: Floats) -> tuple[float, Floats]:
            logs = log_softmax(point[0] / unit * margins + point[1:], axis=1)
            error = weight * (np.exp(logs) - target)
            slope = np.append((error * margins).sum() / unit, error.sum(axis=0))
            return -float((weight * target * logs).sum()), slope

        start = np.append(0.0, np.log(shares))
        bounds = [(0, None), *[(None, None)] * classes]
        best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds)
        entropy = loss(start)[0]
        gain = max(entropy - float(best.fun), 0.0)
        worth = 1 - _DEVIANCE_BY_CHANCE / max(2 * float(total) * gain, _DEVIANCE_BY_CHANCE)
        return cls(float(best.x[0]) / unit, best.x[1:], shares, gain / entropy, worth)

    def probabilities(self, margins: Floats) -> Floats:
        result: Floats = softmax(self.slope * margins + self.bias, axis=1)
        return result

    def evidence(self, margins: Floats) -> Floats:
        """How far each text raises each class's log odds above those of its share."""
        chance = self.probabilities(margins).clip(1e-12, 1 - 1e-12)
        raised: Floats = np.log(chance / (1 - chance) * (1 - self.shares) / self.shares)
        return raised
