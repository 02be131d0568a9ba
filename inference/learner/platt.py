"""Turn margins into probabilities by Platt scaling, with one slope for all classes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from ..arrays import Floats, Ints

# Uninformative scores rarely reach this deviance. It is well above the χ² bound, since each fold's
# scores come from the other folds' answers.
_DEVIANCE_BY_CHANCE = 12.0
# The scaling is fitted to a sample of the examples, if they have more margins than this.
_MOST_MARGINS = 300_000
_FEWEST_EXAMPLES = 2000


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
    def learn(cls, margins: Floats, answers: Ints, trust: Floats, *, bias_sd: float = 0.3) -> Self:
        """Fit the scaling to out-of-fold margins, which have a column for each class.

        A class's bias is a multiple of the log of its share, which is the same for all classes,
        plus a term of its own with the prior deviation `bias_sd`. Free biases would overfit where
        each class has only a few examples.
        """
        # Imported here because it is slow to load, and few commands need it.
        from scipy.optimize import minimize

        classes, trust = margins.shape[1], trust / trust.max()
        shares = (np.bincount(answers, trust, classes) + 1e-3) / (trust.sum() + 1e-3 * classes)
        most = max(_MOST_MARGINS // classes, _FEWEST_EXAMPLES)
        rows = np.random.default_rng(0).permutation(len(answers))[:most]
        margins, answers, trust = margins[rows], answers[rows], trust[rows]
        total, log_shares = float(trust.sum()), np.log(shares)
        margins = margins - margins.mean(axis=1, keepdims=True)
        weight, unit = trust / total, max(float(margins.std()), 1e-9)
        scaled = (margins / unit).astype(np.float32)
        # The targets stop short of certainty, or a perfect split would have no finite slope.
        doubt = 2 / (total + 2)
        counts = (1 - doubt) * np.bincount(answers, weight, classes) + doubt * shares
        given = (1 - doubt) * scaled[np.arange(len(answers)), answers] + doubt * scaled @ shares
        stiffness = 1 / (total * bias_sd**2)

        def loss(point: Floats) -> tuple[float, Floats]:
            own = point[2:]
            bias = point[1] * log_shares + own
            logs = np.float32(point[0]) * scaled + bias.astype(np.float32)
            top = logs.max(axis=1)
            odds = np.exp(logs - top[:, None])
            sums = odds.sum(axis=1, dtype=np.float64)
            value = weight @ (np.log(sums) + top - point[0] * given) - counts @ bias
            of_bias = (weight / sums).astype(np.float32) @ odds - counts
            of_slope = weight @ (np.einsum("ij,ij->i", odds, scaled) / sums - given)
            slopes = np.append([of_slope, of_bias @ log_shares], of_bias + stiffness * own)
            return float(value + stiffness * own @ own / 2), slopes

        start = np.append([0.0, 1.0], np.zeros(classes))
        bounds = [(0, None), *[(None, None)] * (classes + 1)]
        best = minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-5})
        entropy = max(loss(start)[0], 1e-9)
        gain = max(entropy - float(best.fun), 0.0)
        worth = 1 - _DEVIANCE_BY_CHANCE / max(2 * total * gain, _DEVIANCE_BY_CHANCE)
        bias = best.x[1] * log_shares + best.x[2:]
        return cls(float(best.x[0]) / unit, bias, shares, gain / entropy, worth)

    def probabilities(self, margins: Floats) -> Floats:
        result: Floats = softmax(self.slope * margins + self.bias, axis=1)
        return result

    def evidence(self, margins: Floats) -> Floats:
        """Return how far each text raises each class's log odds above its prior log odds."""
        chance = self.probabilities(margins).clip(1e-12, 1 - 1e-12)
        raised: Floats = np.log(chance / (1 - chance) * (1 - self.shares) / self.shares)
        return raised
