"""Turn margins into probabilities by Platt scaling, with one slope for all classes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_softmax, softmax

from ..arrays import Floats, Ints

# Uninformative scores rarely reach this deviance. It is well above the χ² bound, since each fold's
# scores come from the other folds' answers.
_DEVIANCE_BY_CHANCE = 12.0


@dataclass(frozen=True)
class PlattScaling:
    slope: float
    bias: Floats
    shares: Floats  # Each class's share of the examples.
    explained: float  # The share of the answers' entropy that the margins remove.
    worth: float  # This is 0 for a fit that chance could give, and nears 1 as the evidence grows.

    def __post_init__(self) -> None:
        if self.bias.shape != self.shares.shape:
            raise ValueError("The calibration doesn't fit the classes.")

    @classmethod
    def learn(cls, margins: Floats, answers: Ints, trust: Floats) -> Self:
        """Fit the scaling to out-of-fold margins, which have a column for each class.

        Every class must have at least one example.
        """
        # Imported here because it is slow to load, and few commands need it.
        from scipy.optimize import minimize

        total, classes = trust.sum(), margins.shape[1]
        shares = np.bincount(answers, trust) / total
        # The targets stop short of certainty, or a perfect split would have no finite slope.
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
        """Return how far each text raises each class's log odds above its prior log odds."""
        chance = self.probabilities(margins).clip(1e-12, 1 - 1e-12)
        raised: Floats = np.log(chance / (1 - chance) * (1 - self.shares) / self.shares)
        return raised
