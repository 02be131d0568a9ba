"""Choose which of a project's tasks to learn from, so that training has a bounded cost."""

import numpy as np

from ..arrays import Ints
from ..text.tokens import MOST_CHARACTERS
from .examples import LEAST_TEXTS
from .inputs import Inputs

MOST_EXAMPLES = 20_000
# The most examples times the number of scores that each has, such as one for each class.
MOST_SCORES = 6_000_000
# The most characters that are cut into n-grams, and the most times the number of scores.
MOST_READ, MOST_READ_BY_ALL = 8_000_000, 32_000_000
_ALWAYS = 10 * LEAST_TEXTS


def sample(inputs: Inputs, rows: Ints, scores: int) -> Ints:
    """Return as many of these rows as can be learned from, drawn at random and then sorted."""
    most = min(MOST_EXAMPLES, MOST_SCORES // scores)
    rows = np.random.default_rng(0).permutation(rows)[: max(most, _ALWAYS)]
    if inputs.texts is not None:
        read = np.cumsum([min(len(inputs.texts[row]), MOST_CHARACTERS) for row in rows.tolist()])
        limit = min(MOST_READ, MOST_READ_BY_ALL // (scores if inputs.vectors is None else 1))
        rows = rows[: max(int(np.searchsorted(read, limit)), _ALWAYS)]
    return np.sort(rows)
