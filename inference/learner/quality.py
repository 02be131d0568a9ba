"""Measure how well two sets of grades agree."""

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints
from .linear import TAP


@dataclass(frozen=True)
class Quality:
    """How well a model's out-of-fold predictions agreed with the answers that it learned from."""

    texts: int
    # This is 0 for a result that chance could give, and nears 1 as the evidence grows.
    worth: float
    explained: float  # The share of the answers' entropy that the model removes.
    accuracy: float
    balanced_accuracy: float
    # Only a ranker has these.
    spearman: float | None = None
    kappa: float | None = None
    error: float | None = None  # The root mean square error, in grades.
    method: str = TAP  # The method that did best, which the other figures are about.
    # The accuracy of each method that was tried, on the examples that they were compared on.
    tried: dict[str, float] = field(default_factory=dict)


def ranks(values: Floats) -> Floats:
    """Rank the values, from 1 for the lowest. Ties share their mean rank."""
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[position]


def spearman(first: Floats, second: Floats) -> float:
    a, b = (ranks(values) - (len(values) + 1) / 2 for values in (first, second))
    return float(a @ b / max(float(np.sqrt((a @ a) * (b @ b))), 1e-12))


def quadratic_kappa(first: Floats, second: Floats) -> float:
    by_chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    return float(1 - ((first - second) ** 2).mean() / by_chance) if by_chance else 0.0


def balanced_accuracy(answers: Ints, said: Ints) -> float:
    """Return the mean, over the classes, of the share of each that was predicted correctly."""
    sizes = np.bincount(answers)
    return float((np.bincount(answers, said == answers)[sizes > 0] / sizes[sizes > 0]).mean())
