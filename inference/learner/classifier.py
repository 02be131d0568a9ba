"""The model of a choice. Two classes share one score, and more have a score each."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats, Ints
from ..text.heartbeat import Heartbeat, no_heartbeat
from .examples import Examples
from .inputs import Inputs
from .methods import methods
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
        inputs: Inputs,
        answers: Ints,
        trust: Floats | None = None,
        heartbeat: Heartbeat = no_heartbeat,
    ) -> tuple[Self, Floats]:
        """Train a classifier, and return it with the texts' out-of-fold scores.

        `trust` gives each answer a weight above 0.
        """
        classes, answers = np.unique(answers, return_inverse=True)
        examples = Examples.of(inputs, answers, trust)
        several = len(classes) > 2
        targets = 1.0 * (answers[:, None] == (np.arange(len(classes)) if several else 1))

        def calibrate(scores: Floats, rows: Ints) -> PlattScaling:
            free = 0.3 if several else 3.0
            given = answers[rows], examples.trust[rows]
            return PlattScaling.learn(margins(scores), *given, bias_sd=free)

        def judge(scores: Floats, rows: Ints) -> tuple[float, float]:
            odds = calibrate(scores, rows)
            likeliest = (odds.slope * margins(scores) + odds.bias).argmax(axis=1)
            return odds.explained, float((likeliest == answers[rows]).mean())

        rivals = methods(examples, targets, heartbeat, exclusive=several)
        scorer, contest = Scorer.learn(examples, rivals, judge, heartbeat)
        odds = calibrate(contest.held_out, np.arange(len(answers)))
        said = _best(odds, contest.held_out)
        quality = Quality(
            texts=len(inputs),
            worth=odds.worth,
            explained=odds.explained,
            accuracy=float((said == answers).mean()),
            balanced_accuracy=balanced_accuracy(answers, said),
            method=contest.winner,
            tried=contest.accuracies,
        )
        return cls(scorer, classes, odds, quality), contest.held_out

    def probabilities(self, scores: Floats) -> Floats:
        return self.odds.probabilities(margins(scores))

    def evidence(self, scores: Floats) -> Floats:
        return self.odds.evidence(margins(scores))

    def decide(self, scores: Floats) -> Ints:
        return self.classes[_best(self.odds, scores)]


def margins(scores: Floats) -> Floats:
    """Return the scores with a column for each class, even if two classes share a score."""
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores


def _best(odds: PlattScaling, scores: Floats) -> Ints:
    """Return each text's best class, giving all classes the same prior however rare they are.

    Otherwise, if 90% of the texts passed, hardly any would be predicted to fail.
    """
    if not odds.slope:
        return np.full(len(scores), odds.shares.argmax())
    best: Ints = (odds.probabilities(margins(scores)) / odds.shares).argmax(axis=1)
    return best
