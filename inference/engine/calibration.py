"""Turn the model's raw posterior into a confidence that holds on real crowds.

Real workers share blind spots that no unsupervised model can see, so the raw log odds are too high.
The calibration allows for three things:

- Each label after the first is only partly new evidence (`novelty`).
- On some share of the tasks, the crowd's answer is no better than a coin toss (`ambiguity`).
- When workers differ widely, errors depend on who answered, and more labels cancel them. When all
  are alike, errors come from the tasks, and the workers share them (`diversity`).

This holds on average over many crowds. `inference/recalibration.py` corrects it for one of them.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from ..arrays import Floats, Ints

# A few colleagues can't show how widely workers differ, so they get the benefit of the doubt. This
# many imaginary workers, with this variance in ability, are counted along with them.
_PRIOR_WORKERS, _PRIOR_VARIANCE = 3, 4.0


@dataclass(frozen=True)
class Calibration:
    ambiguity: float
    novelty: float
    diversity: float = 1.0

    def for_crowd(self, ability_variance: float, workers: int, power: float) -> "Calibration":
        total = workers * ability_variance + _PRIOR_WORKERS * _PRIOR_VARIANCE
        return replace(self, diversity=(total / (workers + _PRIOR_WORKERS)) ** power)

    def confidence(self, margin: Floats, labels: Ints) -> Floats:
        """Return the probability that the likeliest choice is right, from its raw log odds."""
        fresh = self.novelty + (1 - self.novelty) / np.maximum(labels, 1)
        counted = np.minimum(self.diversity * fresh, 1)
        tempered: Floats = self.ambiguity / 2 + (1 - self.ambiguity) * expit(margin * counted)
        # Below even odds there is no overconfidence to correct.
        return np.where(margin > 0, tempered, expit(margin))

    def posterior(self, raw: Floats, margin: Floats, labels: Ints) -> Floats:
        """Calibrate whole distributions.

        The likeliest choice gets its calibrated confidence. The other choices share the rest, and
        keep their raw order.
        """
        rows, top = np.arange(len(raw)), raw.argmax(axis=1)
        confidence = self.confidence(margin, labels)
        power = np.where(margin > 1e-6, logit(confidence) / np.maximum(margin, 1e-6), 1.0)
        rest = np.where(raw > 0, raw ** power[:, None], 0.0)
        rest[rows, top] = 0.0
        rest *= ((1 - confidence) / rest.sum(axis=1))[:, None]
        rest[rows, top] = confidence
        return rest
