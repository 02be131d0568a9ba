"""What is learned about a crowd as a whole, as opposed to one worker or task."""

from dataclasses import dataclass

import numpy as np

from . import kernels
from .arrays import NONE, Floats, Records
from .calibration import Calibration
from .model import Model

# The published prior counts as this many workers, which steadies a small crowd.
_PRIOR_WORKERS = 2.0
# Even classes count as this many tasks: few labels can't tell skewed classes from leaning workers.
_PRIOR_TASKS = 100.0
# In a crowd of only experts and spammers, the abilities' variance would grow without end.
_WIDEST = 3.0
# Between a person's ability on a test and on other work, as a standard deviation.
_TRANSFER = 0.5


def start_from_test(workers: Records, worker: int, ability: float, sd: float) -> None:
    """Give the worker the message that takes the published prior to a test's estimate, widened."""
    variance = min(sd**2 + _TRANSFER**2, 1.0)
    workers["precision"][worker] += 1 / variance - 1
    workers["shift"][worker] += ability / variance


@dataclass
class Crowd:
    ability_mean: float
    ability_variance: float
    class_prior: Floats
    calibration: Calibration | None

    @classmethod
    def unknown(cls, model: Model, classes: int) -> "Crowd":
        return cls(
            0.0, model.ability_variance, np.ones(classes) / max(classes, 1), model.calibration
        )

    def abilities(self, workers: Records) -> tuple[Floats, Floats]:
        """Posterior means and variances."""
        precision = 1 / self.ability_variance
        variance = 1 / (precision + np.maximum(workers["precision"], kernels.LEAST_PRECISION))
        return variance * (self.ability_mean * precision + workers["shift"]), variance

    def learn(self, model: Model, tasks: Records, labels: Records, workers: Records) -> None:
        """Move the priors one step toward what the posteriors say."""
        if model.learn_abilities_prior:
            mean, variance = self.abilities(workers[workers["labels"] > 0])
            size = len(mean) + _PRIOR_WORKERS
            self.ability_mean = float(mean.sum() / size)
            spread = ((mean - self.ability_mean) ** 2 + variance).sum()
            spread = (spread + _PRIOR_WORKERS * model.ability_variance) / size
            self.ability_variance = min(float(spread), _WIDEST)
        if model.learn_class_prior and len(self.class_prior):
            voted, believed = kernels.class_counts(tasks, labels, self.class_prior)
            counts = model.vote_weight * voted + (1 - model.vote_weight) * believed
            counts += _PRIOR_TASKS / len(counts)
            self.class_prior = counts / counts.sum()

    def recalibrate(self, model: Model, tasks: Records) -> None:
        """Check what the crowd alone would have said on the gold tasks against their gold."""
        if model.calibration:
            gold = tasks[(tasks["gold"] != NONE) & (tasks["count"] > 0)]
            self.calibration = model.calibration.learn(
                gold["margin"], gold["count"], gold["top"] == gold["gold"]
            )
