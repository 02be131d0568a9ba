"""Whether a test's answers could have come from someone who doesn't read its questions."""

from collections import Counter
from collections.abc import Iterable
from math import ceil, log

import numpy as np

from .bank import SURE_KEY
from .scoring import Sitting

# The answers rule out guessing if a guesser would do as well at most this often.
LEVEL = 0.025
# A test that is looked at after every answer gives luck many tries, so ending early takes more.
EARLY_LEVEL = 0.005


def chance_by_guessing(sitting: Sitting) -> float:
    """Return the probability of as many right answers from a guesser with this person's habits.

    The guesser gives each answer as often as the person did. So always giving the same answer, or
    favouring the one that is most often right, explains the matches that it brings.
    """
    sure = sitting.bank.confidence[sitting.asked] >= SURE_KEY
    keys, answers = sitting.bank.key[sitting.asked][sure], sitting.answers[sure]
    by_count = np.ones(1)
    for key in keys:
        hit = np.mean(answers == key)
        by_count = np.convolve(by_count, [1 - hit, hit])
    return float(by_count[np.sum(answers == keys) :].sum())


def questions_needed(keys: Iterable[int]) -> int | None:
    """Return the fewest questions with these keys on which a perfect score rules out guessing.

    The best blind strategy is always to give the commonest key. If that is the only key, no number
    of questions will do, and the result is None.
    """
    counts = Counter(keys)
    if len(counts) < 2:
        return None
    return ceil(log(LEVEL) / log(max(counts.values()) / counts.total()))


def is_ruled_out(sitting: Sitting) -> bool:
    """Say whether guessing is ruled out at the end of a test.

    A perfect score on enough questions always does it, however few different keys they had.
    """
    sure = sitting.bank.confidence >= SURE_KEY
    if sitting.matches == len(sitting.asked):
        needed = questions_needed(sitting.bank.key[sure].tolist())
        if needed and sure[sitting.asked].sum() >= needed:
            return True
    return chance_by_guessing(sitting) <= LEVEL
