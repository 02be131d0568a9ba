"""Train linear scores by the best of some methods, and apply them to texts or vectors."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from ..arrays import Floats, Ints, Singles
from ..text.features import Features
from ..text.heartbeat import Heartbeat, no_heartbeat
from ..text.screen import Screen
from ..text.tokens import batches
from .examples import FOLDS, Examples
from .inputs import Inputs
from .linear import Linear, Matrix, Method
from .projection import Projection

# Methods are compared on as many folds as hold this many examples. Only the best fits the rest.
_ENOUGH_TO_COMPARE = 400

# A judge is given the out-of-fold scores of some examples, and their positions. It returns the
# share of the answers' entropy that the scores remove, and their accuracy.
Judge: TypeAlias = Callable[[Floats, Ints], tuple[float, float]]


class Reading(NamedTuple):
    scores: Floats  # There is a row for each text, and a column for each goal.
    oddities: Ints


class Contest(NamedTuple):
    """How the methods did out of fold."""

    winner: str
    accuracies: dict[str, float]
    held_out: Floats  # The winner's score of each example, from the fold that left it out.


@dataclass(frozen=True)
class Scorer:
    """A linear model for each goal, which is the mean of the folds' models."""

    features: Features | Projection
    weights: Singles
    bias: Floats
    screen: Screen | None = None  # There is one if the examples had texts.

    def __post_init__(self) -> None:
        if self.weights.shape != (self.features.width, len(self.bias)):
            raise ValueError("The weights don't fit the features.")

    @classmethod
    def learn(
        cls, examples: Examples, methods: Mapping[str, Method], judge: Judge, heartbeat: Heartbeat
    ) -> tuple[Self, Contest]:
        """Train a scorer by whichever method predicts best the examples that it has not seen."""
        inputs, fold = examples.inputs, examples.fold
        features, matrix = _features(inputs, heartbeat)
        runs = {name: _Run(method, matrix, fold) for name, method in methods.items()}
        enough = int(np.searchsorted(np.bincount(fold).cumsum(), _ENOUGH_TO_COMPARE))
        compared = min(enough + 1, FOLDS)
        rows = np.flatnonzero(fold < compared)
        judged = {name: judge(run.until(compared)[rows], rows) for name, run in runs.items()}
        winner = max(judged, key=judged.__getitem__)
        held_out, (weights, bias) = runs[winner].until(FOLDS), runs[winner].mean()
        screen = None if inputs.texts is None else Screen.learn(inputs.texts, heartbeat)
        accuracies = {name: accuracy for name, (_, accuracy) in judged.items()}
        scorer = cls(features, weights, bias.astype(np.float64), screen)
        return scorer, Contest(winner, accuracies, held_out)

    @property
    def reads_vectors(self) -> bool:
        return isinstance(self.features, Projection)

    def read(self, inputs: Inputs, heartbeat: Heartbeat = no_heartbeat) -> Reading:
        scores, oddities = np.zeros((len(inputs), len(self.bias))), np.zeros(len(inputs), np.int64)
        if isinstance(self.features, Projection):
            scores[:] = inputs.features(self.features, heartbeat) @ self.weights
        elif inputs.texts is None:
            raise ValueError("The model learned from texts, and was given none.")
        start = 0
        for batch in batches(inputs.texts or (), heartbeat) if self.screen else ():
            rows = slice(start, start := start + len(batch.texts))
            if isinstance(self.features, Features):
                scores[rows] = self.features.of(batch) @ self.weights
            oddities[rows] = self.screen.oddities(batch) if self.screen else 0
        return Reading(scores + self.bias, oddities)


def _features(inputs: Inputs, heartbeat: Heartbeat) -> tuple[Features | Projection, Matrix]:
    if inputs.projection:
        return inputs.projection, inputs.features(inputs.projection, heartbeat)
    return Features.learn(inputs.texts or (), heartbeat)


class _Run:
    """One method's cross-validation, which is taken a fold at a time."""

    def __init__(self, method: Method, matrix: Matrix, fold: Ints) -> None:
        self._method, self._matrix, self._fold = method, matrix, fold
        self._done = 0

    def until(self, folds: int) -> Floats:
        """Fit this many folds in all, and return the out-of-fold scores so far."""
        for fold in range(self._done, folds):
            seen, unseen = np.flatnonzero(self._fold != fold), np.flatnonzero(self._fold == fold)
            model = self._method(self._matrix[seen], seen)
            if not fold:
                self._total = Linear(0 * model.weights, 0 * model.bias)
                self._held_out: Floats = np.zeros((len(self._fold), len(model.bias)))
            self._total = Linear(*map(np.add, self._total, model))
            self._held_out[unseen] = model.scores(self._matrix[unseen])
        self._done = folds
        return self._held_out

    def mean(self) -> Linear:
        return Linear(*(part / np.float32(self._done) for part in self._total))
