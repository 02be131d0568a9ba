"""The model of a rating or a grade. Its one score is put on the scale of the grades."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Floats, Ints
from ..text.heartbeat import Heartbeat, no_heartbeat
from .examples import Examples
from .inputs import Inputs
from .methods import methods
from .platt import PlattScaling
from .quality import Quality, balanced_accuracy, quadratic_kappa, spearman
from .scorer import Scorer

# Calibration costs a column for each grade, so a finer scale is cut into this many bands.
_MOST_BANDS = 20
# The bands' biases alone make a middle grade likeliest at a middle score, so they are hardly held.
_BAND_SD = 10.0


@dataclass(frozen=True)
class Ranker:
    scorer: Scorer  # It gives a single score, which estimates the grade.
    grades: Floats  # The grades that the examples had, in ascending order.
    # The grades that `odds` tells apart. These are all of them, unless the scale is fine.
    bands: Floats
    odds: PlattScaling
    quality: Quality

    def __post_init__(self) -> None:
        if len(self.scorer.bias) != 1 or len(self.bands) != len(self.odds.shares):
            raise ValueError("The weights don't fit the grades.")

    @classmethod
    def learn(
        cls,
        inputs: Inputs,
        grades: Floats,
        trust: Floats | None = None,
        heartbeat: Heartbeat = no_heartbeat,
        *,
        pairwise: bool = True,
    ) -> tuple[Self, Floats]:
        """Train a ranker, and return it with the texts' out-of-fold scores.

        `trust` gives each grade a weight above 0. With `pairwise`, TAP learns from pairs of texts.
        Otherwise it learns to tell the higher grades from the lower.
        """
        if not np.isfinite(grades).all():
            raise ValueError("A grade is not a finite number.")
        scale, answers = np.unique(grades, return_inverse=True)
        examples = Examples.of(inputs, answers, trust)
        bands = scale[np.unique(np.linspace(0, len(scale) - 1, _MOST_BANDS).round().astype(int))]

        def calibrate(graded: Floats, rows: Ints) -> PlattScaling:
            given = _nearest(bands, grades[rows]), examples.trust[rows]
            return PlattScaling.learn(_margins(bands, graded), *given, bias_sd=_BAND_SD)

        def judge(scores: Floats, rows: Ints) -> tuple[float, float]:
            stretch, shift = _onto(grades[rows], scores)
            graded = stretch * scores + shift
            right = _nearest(scale, graded[:, 0]) == answers[rows]
            return calibrate(graded, rows).explained, float(right.mean())

        targets = (grades[:, None] - scale[0]) / np.ptp(scale)
        rivals = methods(examples, targets, heartbeat, pairwise=pairwise)
        scorer, contest = Scorer.learn(examples, rivals, judge, heartbeat)
        stretch, shift = _onto(grades, contest.held_out)
        weights = (stretch * scorer.weights).astype(np.float32)
        scorer = replace(scorer, weights=weights, bias=stretch * scorer.bias + shift)
        held_out = stretch * contest.held_out + shift

        odds = calibrate(held_out, np.arange(len(grades)))
        said = _nearest(scale, held_out[:, 0])
        quality = Quality(
            texts=len(inputs),
            worth=odds.worth,
            explained=odds.explained,
            accuracy=float((said == answers).mean()),
            balanced_accuracy=balanced_accuracy(answers, said),
            spearman=spearman(held_out[:, 0], grades),
            kappa=quadratic_kappa(scale[said], grades),
            error=float(np.sqrt(((scale[said] - grades) ** 2).mean())),
            method=contest.winner,
            tried=contest.accuracies,
        )
        return cls(scorer, scale, bands, odds, quality), held_out

    def probabilities(self, scores: Floats) -> Floats:
        """Return each text's probability for each band of grades."""
        return self.odds.probabilities(_margins(self.bands, scores))

    def decide(self, scores: Floats) -> Floats:
        return self.grades[_nearest(self.grades, scores[:, 0])]


def ranks_from_best(scores: Floats) -> Ints:
    """Rank the scores, from 1 for the highest. Ties share the better rank."""
    return np.searchsorted(np.sort(-scores), -scores) + 1


def _onto(grades: Floats, scores: Floats) -> tuple[float, float]:
    """Return the factor and the term that give the scores the mean and the spread of the grades.

    A regression would shrink the spread, and never give the top or the bottom grade.
    """
    stretch = float(grades.std() / scores.std()) if scores.std() > 1e-6 else 0.0
    return stretch, float(grades.mean() - stretch * scores.mean())


def _margins(bands: Floats, scores: Floats) -> Floats:
    """Return a margin for each band, such that higher grades' log odds rise linearly with score."""
    middle, span = bands.mean(), np.ptp(bands)
    margins: Floats = (scores - middle) / span * ((bands - middle) / span)
    return margins


def _nearest(scale: Floats, values: Floats) -> Ints:
    return np.searchsorted((scale[1:] + scale[:-1]) / 2, values)
