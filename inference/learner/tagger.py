"""The model of a multi-select, which says yes or no to each option."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from ..arrays import Bools, Floats, Ints
from ..text.heartbeat import Heartbeat, no_heartbeat
from .classifier import margins
from .examples import Examples
from .inputs import Inputs
from .methods import methods
from .platt import PlattScaling
from .quality import Quality, balanced_accuracy
from .scorer import Scorer


@dataclass(frozen=True)
class Tagger:
    scorer: Scorer
    # An option's log odds are its score times its slope, plus its bias.
    slopes: Floats
    bias: Floats
    quality: Quality  # An answer counts as right only if its whole list is.

    def __post_init__(self) -> None:
        if not self.slopes.shape == self.bias.shape == self.scorer.bias.shape:
            raise ValueError("The weights don't fit the options.")

    @classmethod
    def learn(
        cls,
        inputs: Inputs,
        picked: Bools,
        trust: Floats | None = None,
        heartbeat: Heartbeat = no_heartbeat,
    ) -> tuple[Self, Floats]:
        """Train a tagger, and return it with the examples' out-of-fold scores.

        `picked` has a row for each example, and a column for each option.
        """
        lists = np.unique(picked, axis=0, return_inverse=True)[1].ravel()
        examples = Examples.of(inputs, lists, trust)

        def calibrate(scores: Floats, rows: Ints) -> list[PlattScaling]:
            return [
                PlattScaling.learn(
                    margins(own[:, None]), 1 * given, examples.trust[rows], bias_sd=3
                )
                for own, given in zip(scores.T, picked[rows].T, strict=True)
            ]

        def judge(scores: Floats, rows: Ints) -> tuple[float, float]:
            odds = calibrate(scores, rows)
            slopes, bias = _log_odds(odds)
            right = ((slopes * scores + bias > 0) == picked[rows]).all(axis=1)
            return float(np.mean([one.explained for one in odds])), float(right.mean())

        rivals = methods(examples, picked.astype(float), heartbeat)
        scorer, contest = Scorer.learn(examples, rivals, judge, heartbeat)
        odds = calibrate(contest.held_out, np.arange(len(picked)))
        slopes, bias = _log_odds(odds)
        said = slopes * contest.held_out + bias > 0
        quality = Quality(
            texts=len(inputs),
            worth=max(one.worth for one in odds),
            explained=float(np.mean([one.explained for one in odds])),
            accuracy=float((said == picked).all(axis=1).mean()),
            balanced_accuracy=balanced_accuracy(1 * picked.ravel(), 1 * said.ravel()),
            method=contest.winner,
            tried=contest.accuracies,
        )
        return cls(scorer, slopes, bias, quality), contest.held_out

    def probabilities(self, scores: Floats) -> Floats:
        """Return the probability that each option applies to each text."""
        return np.asarray(expit(self.slopes * scores + self.bias))


def _log_odds(odds: list[PlattScaling]) -> tuple[Floats, Floats]:
    """Return each option's slope and bias, as the log odds of yes against no."""
    slopes = np.array([2 * one.slope for one in odds])
    return slopes, np.array([one.bias[1] - one.bias[0] for one in odds])
