"""Turn texts into linear scores and oddities, for both the classifier and the ranker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from . import tap
from .examples import FOLDS, Examples
from .features import Features
from .heartbeat import Heartbeat, no_heartbeat
from .screen import Screen
from .tokens import batches


class Reading(NamedTuple):
    scores: Floats  # There is a row for each text, and a column for each goal.
    oddities: Ints


@dataclass(frozen=True)
class Scorer:
    """A linear model for each goal, which is the mean of the folds' perceptrons."""

    features: Features
    screen: Screen
    weights: NDArray[np.float32]
    bias: Floats

    def __post_init__(self) -> None:
        if self.weights.shape != (self.features.width, len(self.bias)):
            raise ValueError("The weights don't fit the features.")

    @classmethod
    def learn(
        cls, examples: Examples, goals: Sequence[Callable[[Ints], tap.Goal]], heartbeat: Heartbeat
    ) -> tuple[Self, Floats]:
        """Train a scorer, and return it with the texts' out-of-fold scores."""
        features, matrix = Features.learn(examples.texts, heartbeat)
        weights = np.empty((features.width, len(goals)), np.float32)
        bias, held_out = np.empty(len(goals)), np.empty((len(examples.fold), len(goals)))
        rows = [np.flatnonzero(examples.fold != fold) for fold in range(FOLDS)]
        for at, goal in enumerate(goals):
            trained = tap.train(matrix, [goal(seen) for seen in rows], heartbeat)
            weights[:, at], bias[at] = trained.weights.mean(axis=1), trained.bias.mean()
            held_out[:, at] = trained.scores[np.arange(len(held_out)), examples.fold]
        return cls(features, Screen.learn(examples.texts, heartbeat), weights, bias), held_out

    def read(self, texts: Sequence[str], heartbeat: Heartbeat = no_heartbeat) -> Reading:
        scores, oddities = [np.zeros((0, len(self.bias)))], [np.zeros(0, np.int64)]
        for batch in batches(texts, heartbeat):
            scores.append(self.features.of(batch) @ self.weights + self.bias)
            oddities.append(self.screen.oddities(batch))
        return Reading(np.concatenate(scores), np.concatenate(oddities))
