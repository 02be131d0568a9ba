"""The TAP classifier, with one perceptron for two classes, and one for each class if more."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from ..arrays import Floats, Ints
from .examples import Examples
from .goals import Separation
from .heartbeat import Heartbeat, no_heartbeat
from .platt import PlattScaling
from .quality import Quality, balanced_accuracy
from .scorer import Scorer


@dataclass(frozen=True)
class Classifier:
    scorer: Scorer
    classes: Ints
    odds: PlattScaling
    quality: Quality

    def __post_init__(self) -> None:
        if not len(self.classes) == len(self.odds.shares) == max(len(self.scorer.bias), 2):
            raise ValueError("The weights don't fit the classes.")

    @classmethod
    def learn(
        cls,
        texts: Sequence[str],
        answers: Ints,
        trust: Floats | None = None,
        heartbeat: Heartbeat = no_heartbeat,
    ) -> tuple[Self, Floats]:
        """Train a classifier, and return it with the texts' out-of-fold scores.

        `trust` gives each answer a weight above 0.
        """
        classes, answers = np.unique(answers, return_inverse=True)
        examples = Examples.of(texts, answers, trust, heartbeat)
        goals = [
            partial(Separation, positive=answers == at, trust=examples.trust)
            for at in ([1] if len(classes) == 2 else range(len(classes)))
        ]
        scorer, held_out = Scorer.learn(examples, goals, heartbeat)
        odds = PlattScaling.learn(margins(held_out), answers, examples.trust)
        said = _best(odds, held_out)
        quality = Quality(
            texts=len(texts),
            worth=odds.worth,
            explained=odds.explained,
            accuracy=float((said == answers).mean()),
            balanced_accuracy=balanced_accuracy(answers, said),
        )
        return cls(scorer, classes, odds, quality), held_out

    def probabilities(self, scores: Floats) -> Floats:
        return self.odds.probabilities(margins(scores))

    def evidence(self, scores: Floats) -> Floats:
        return self.odds.evidence(margins(scores))

    def decide(self, scores: Floats) -> Ints:
        return self.classes[_best(self.odds, scores)]


def margins(scores: Floats) -> Floats:
    """Return the scores with a column for each class, even if two classes share a perceptron."""
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores


def _best(odds: PlattScaling, scores: Floats) -> Ints:
    """Return each text's best class, giving all classes the same prior however rare they are.

    Otherwise, if 90% of the texts passed, hardly any would be predicted to fail.
    """
    if not odds.slope:
        return np.full(len(scores), odds.shares.argmax())
    best: Ints = (odds.probabilities(margins(scores)) / odds.shares).argmax(axis=1)
    return best
