"""Measure how far workers agree with each other, and with the consensus."""

import numpy as np

from ..arrays import Floats, Ints


def krippendorff_alpha(task: Ints, choice: Ints) -> float | None:
    """Return Krippendorff's alpha for unordered choices.

    It is None if no task has two labels, or if all the labels of such tasks are the same. See
    Krippendorff, "Computing Krippendorff's Alpha-Reliability", 2011.
    """
    sizes = np.bincount(task)
    pairable = sizes[task] > 1
    task, choice = task[pairable], choice[pairable]
    totals, labels = np.bincount(choice).astype(np.float64), len(task)
    expected = labels**2 - totals @ totals
    if not expected:
        return None
    cells, alike = np.unique(task * len(totals) + choice, return_counts=True)
    size = sizes[cells // len(totals)]
    observed = (alike * (size - alike) / (size - 1)).sum()
    return float(1 - (labels - 1) * observed / expected)


def interval_alpha(task: Ints, value: Floats) -> float | None:
    """Return Krippendorff's alpha for numbers, where a disagreement counts by its square."""
    sizes = np.bincount(task)
    pairable = sizes[task] > 1
    task, value = task[pairable], value[pairable]
    if not len(value) or value.min() == value.max():
        return None
    size = sizes[task]
    within = (value - np.bincount(task, value)[task] / size) ** 2
    return float(1 - (within * size / (size - 1)).mean() / value.var(ddof=1))


def ordinal_alpha(task: Ints, level: Ints) -> float | None:
    """Return Krippendorff's alpha for ordered choices, as the interval alpha of their mid-ranks."""
    totals = np.bincount(level, np.bincount(task)[task] > 1)
    return interval_alpha(task, (np.cumsum(totals) - totals / 2)[level])


def confusion(consensus: Ints, choice: Ints, classes: int) -> Ints:
    """Count the labels, with a row for their task's consensus and a column for their own choice."""
    return np.bincount(consensus * classes + choice, minlength=classes**2).reshape(classes, classes)
