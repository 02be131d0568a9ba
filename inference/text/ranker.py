"""The TAP preference ranker, with its scores put on the scale of the grades."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from ..arrays import Floats, Ints
from .examples import Examples
from .goals import Preference
from .heartbeat import Heartbeat, no_heartbeat
from .platt import PlattScaling
from .quality import Quality, balanced_accuracy, quadratic_kappa, spearman
from .scorer import Scorer

# Calibration costs a column for each grade, so a finer scale is cut into this many bands.
_MOST_BANDS = 20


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
        texts: Sequence[str],
        grades: Floats,
        trust: Floats | None = None,
        heartbeat: Heartbeat = no_heartbeat,
    ) -> tuple[Self, Floats]:
        """Train a ranker, and return it with the texts' out-of-fold scores.

        `trust` weighs each grade, but only in the calibration.
        """
        if not np.isfinite(grades).all():
            raise ValueError("A grade is not a finite number.")
        scale, answers = np.unique(grades, return_inverse=True)
        examples = Examples.of(texts, answers, trust, heartbeat)
        goal = partial(Preference, grades=grades, rng=np.random.default_rng(0))
        scorer, held_out = Scorer.learn(examples, [goal], heartbeat)

        # Match the spread of the grades. A regression would shrink it, and never give the top or
        # bottom grade.
        stretch = grades.std() / held_out.std() if held_out.std() > 1e-6 else 0.0
        shift = grades.mean() - stretch * held_out.mean()
        weights = (stretch * scorer.weights).astype(np.float32)
        scorer = replace(scorer, weights=weights, bias=stretch * scorer.bias + shift)
        held_out = stretch * held_out + shift

        bands = scale[np.unique(np.linspace(0, len(scale) - 1, _MOST_BANDS).round().astype(int))]
        odds = PlattScaling.learn(
            _margins(bands, held_out), _nearest(bands, grades), examples.trust
        )
        said = _nearest(scale, held_out[:, 0])
        quality = Quality(
            texts=len(texts),
            worth=odds.worth,
            explained=odds.explained,
            accuracy=float((said == answers).mean()),
            balanced_accuracy=balanced_accuracy(answers, said),
            spearman=spearman(held_out[:, 0], grades),
            kappa=quadratic_kappa(scale[said], grades),
            error=float(np.sqrt(((scale[said] - grades) ** 2).mean())),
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


def _margins(bands: Floats, scores: Floats) -> Floats:
    """Return a margin for each band, such that higher grades' log odds rise linearly with score."""
    middle, span = bands.mean(), np.ptp(bands)
    margins: Floats = (scores - middle) / span * ((bands - middle) / span)
    return margins


def _nearest(scale: Floats, values: Floats) -> Ints:
    return np.searchsorted((scale[1:] + scale[:-1]) / 2, values)
