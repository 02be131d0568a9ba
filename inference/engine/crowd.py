"""Learn the parameters of a crowd as a whole, as opposed to those of one worker or task."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Records
from . import kernels
from .calibration import Calibration
from .model import Model
from .store import Store

# The published prior counts as this many workers, which steadies a small crowd.
_PRIOR_WORKERS = 2.0
# The prior of equally common classes counts as this many tasks, because a few labels can't tell
# skewed classes from biased workers.
_PRIOR_TASKS = 100.0
# This caps the abilities' variance, which would grow without end in a crowd of only experts and
# spammers.
_WIDEST = 5.0
# The standard deviation of the difference between a person's ability on a test and on other work.
_TRANSFER = 0.5
# Confusions are learned only up to this many classes, because their table grows with the square of
# that number, and every request reads it.
MOST_CONFUSED_CLASSES = 64
# This is about the most information that a label gives on its class's difficulty. It sets the size
# of a step.
_LABEL_INFORMATION = 0.3


def start_from_test(workers: Records, worker: int, ability: float, sd: float) -> None:
    """Start a worker at the ability that a test estimated, with some added uncertainty.

    This adds the message that would take the published prior to that estimate.
    """
    variance = min(sd**2 + _TRANSFER**2, 1.0)
    workers["precision"][worker] += 1 / variance - 1
    workers["shift"][worker] += ability / variance


@dataclass
class Crowd:
    ability_mean: float
    ability_variance: float
    class_prior: Floats
    # The next two arrays are empty if confusions are not learned.
    class_difficulty: Floats
    confusion: Floats  # For each true class, the distribution of labels from workers who know it.
    calibration: Calibration | None
    # Whether gold fixes only its own task's answer, and teaches nothing about the workers.
    ignores_gold: bool = False

    @classmethod
    def unknown(cls, model: Model, classes: int) -> "Crowd":
        confused = classes if model.slips and classes <= MOST_CONFUSED_CLASSES else 0
        return cls(
            model.ability_mean,
            model.ability_variance,
            np.ones(classes) / max(classes, 1),
            np.zeros(confused),
            _even_slips(model, confused),
            model.calibration,
        )

    @property
    def fidelity(self) -> float:
        """Return the share of knowing answers that are as good as right, despite confusions.

        Routing and stopping use this one number, and treat the other answers as guesses.
        """
        if not (classes := len(self.confusion)):
            return 1.0
        right = float(self.class_prior @ self.confusion.diagonal())
        return max((right - 1 / classes) / (1 - 1 / classes), 0.0)

    def new_tally(self) -> kernels.Tally:
        classes = len(self.confusion)
        return kernels.Tally(np.zeros((classes, classes)), np.zeros(classes), np.zeros(classes))

    def abilities(self, workers: Records) -> tuple[Floats, Floats]:
        """Return the posterior mean and variance of each worker's ability."""
        precision = 1 / self.ability_variance
        variance = 1 / (precision + np.maximum(workers["precision"], kernels.LEAST_PRECISION))
        return variance * (self.ability_mean * precision + workers["shift"]), variance

    def learn(self, model: Model, store: Store, tally: kernels.Tally) -> None:
        """Move the priors one step towards the posteriors. `tally` must cover a whole sweep."""
        tasks, labels, workers = store.tasks, store.labels, store.workers
        if model.learn_abilities_prior:
            mean, variance = self.abilities(workers[workers["labels"] > 0])
            size = len(mean) + _PRIOR_WORKERS
            self.ability_mean = float((mean.sum() + _PRIOR_WORKERS * model.ability_mean) / size)
            spread = ((mean - self.ability_mean) ** 2 + variance).sum()
            spread = (spread + _PRIOR_WORKERS * model.ability_variance) / size
            self.ability_variance = min(float(spread), _WIDEST)
        if model.learn_class_prior and len(self.class_prior):
            voted, believed = kernels.class_counts(tasks, labels, self.class_prior)
            counts = model.vote_weight * voted + (1 - model.vote_weight) * believed
            counts += _PRIOR_TASKS / len(counts)
            self.class_prior = counts / counts.sum()
        if len(self.confusion):
            self._learn_confusions(model, tally)

    def _learn_confusions(self, model: Model, tally: kernels.Tally) -> None:
        """Take an EM step for the confusion table, and a Newton step for class difficulties."""
        counts = tally.known + model.confusion_strength * _even_slips(model, len(tally.known))
        self.confusion = counts / counts.sum(axis=1, keepdims=True)
        precision = model.class_difficulty_sd**-2
        slope = tally.slope - precision * self.class_difficulty
        moved = self.class_difficulty + slope / (_LABEL_INFORMATION * tally.labels + precision)
        # Centre the difficulties, since whatever all classes share belongs to the abilities.
        self.class_difficulty = moved - moved @ self.class_prior

    def adapt_calibration(self, model: Model, store: Store) -> None:
        """Adapt the model's calibration to how widely this crowd's workers differ."""
        if model.calibration:
            workers = int(np.count_nonzero(store.workers["labels"]))
            self.calibration = model.calibration.for_crowd(
                self.ability_variance, workers, model.diversity_power
            )


def _even_slips(model: Model, classes: int) -> Floats:
    return (1 - model.slips) * np.eye(classes) + model.slips / max(classes, 1)
