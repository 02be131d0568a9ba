"""Choose which of a project's tasks to learn from, so that training has a bounded cost."""

from collections.abc import Sequence

import numpy as np

from ..arrays import NONE, Floats, Ints
from .examples import FOLDS, LEAST_TEXTS, CannotLearnError
from .tokens import MOST_CHARACTERS

MOST_TEXTS = 20_000
# The most characters that are read, summed over the perceptrons. With more than two classes, each
# class has a perceptron.
MOST_READ = 8_000_000
MOST_CLASSES = 30
_ALWAYS = 10 * LEAST_TEXTS


def sample(
    texts: Sequence[str], answer: Ints, confidence: Floats, *, ordered: bool
) -> tuple[Ints, Floats]:
    """Return the tasks to learn from, and the weight of each one's answer.

    Uncertain answers count for less, but they do count. The certain ones alone would be a biased
    sample, because no second label is bought when a hint agrees with the first.
    """
    size = np.array([0 if text.isspace() else len(text) for text in texts], np.int64)
    rows = np.flatnonzero((answer != NONE) & (confidence > 0) & (size > 0))
    goals = 1
    if not ordered and len(rows) >= LEAST_TEXTS:
        counts = np.bincount(answer[rows])
        common = np.argsort(-counts, kind="stable")[:MOST_CLASSES]
        common = common[counts[common] >= FOLDS]
        if len(common) < 2 <= np.count_nonzero(counts):
            raise CannotLearnError(
                f"Too little data: learning takes two choices that each answer {FOLDS} texts."
            )
        rows, goals = rows[np.isin(answer[rows], common)], len(common) if len(common) > 2 else 1
    rows = np.random.default_rng(0).permutation(rows)[:MOST_TEXTS]
    read = np.cumsum(size[rows].clip(max=MOST_CHARACTERS)) * goals
    rows = np.sort(rows[: max(int(np.searchsorted(read, MOST_READ)), _ALWAYS)])
    return rows, confidence[rows] ** 2
