"""Choose which question to ask next."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from .bank import CALIBRATED_AT, SURE_KEY, Bank
from .scoring import Sitting

# A question is new until it is calibrated. If its key is in doubt, it stays new until it has this
# many responses.
GIVEN_UP_AT = 150
# One question in this many is a new one, while there are any.
TRIAL_EVERY = 5
# New questions are tried this many at a time, so that a large bank soon has some that are usable.
COHORT = 40
_GOLDEN = (5**0.5 - 1) / 2


def gains(sitting: Sitting) -> Floats:
    """Return each question's information gain, the expected ½·ln(variance before / after)."""
    ability, mass = sitting.nodes
    offset = ability - mass @ ability
    weights = np.stack([mass, mass * offset, mass * offset**2], axis=1)
    before = weights.sum(axis=0)
    agreed = sitting.bank.agreeing(ability) @ weights
    gain: Floats = np.zeros(len(sitting.bank))
    for chance, first, second in (agreed.T, (before - agreed).T):
        after = second / chance - (first / chance) ** 2
        gain += chance / 2 * np.log(before[2] / after)
    return gain


def most_informative(sitting: Sitting, among: Bools | None = None) -> int:
    """Return the unasked question with the highest expected gain, as the DARE paper does.

    If `among` is given, it must allow at least one question that has not been asked.
    """
    gain = gains(sitting) if among is None else np.where(among, gains(sitting), -np.inf)
    gain[sitting.asked] = -np.inf
    return int(gain.argmax())


def next_question(
    sitting: Sitting, *, seed: int, exposure: float = 1.0, vary_key: bool = False
) -> int | None:
    """Choose the next question, or return None when the bank is used up.

    This is usually the most informative question, but new ones are mixed in to calibrate them.
    `seed` must differ between sittings and stay the same within one. `exposure` is the largest
    share of people who should see any one question. With `vary_key`, the question has a key that
    has not come up yet, if there is such a question.
    """
    if not 0 < exposure <= 1:
        raise ValueError("Exposure must be above 0 and at most 1.")
    bank, position = sitting.bank, len(sitting.asked)
    if position == len(bank):
        return None
    rng = np.random.default_rng(seed)
    is_trial = position % TRIAL_EVERY == rng.integers(TRIAL_EVERY)
    # Each sitting has its own random part of the bank, which caps exposure with no counters. The
    # part grows only once it is used up.
    lot = rng.random(len(bank))
    lot[sitting.asked] = np.inf
    if vary_key and not (had := np.isin(bank.key, bank.key[sitting.asked])).all():
        lot[had] = np.inf
    allowed = lot <= max(exposure, lot.min())
    new = is_new(bank)
    if (allowed & new).any() and (is_trial or not (allowed & ~new).any()):
        cohort = _cohort(bank, np.flatnonzero(allowed & new))
        return int(cohort[lot[cohort].argmin()])
    return most_informative(sitting, allowed & ~new)


def is_new(bank: Bank) -> Bools:
    return bank.responses < np.where(bank.confidence < SURE_KEY, GIVEN_UP_AT, CALIBRATED_AT)


def _cohort(bank: Bank, new: Ints) -> Ints:
    """Return the new questions that are nearest to being calibrated.

    Ties are scattered over the bank, because banks often run from easy to hard.
    """
    return new[np.lexsort((new * _GOLDEN % 1, -bank.responses[new]))[:COHORT]]


def static_questions(solved: Floats, count: int) -> list[int]:
    """Choose one fixed test for everyone, with questions whose solved shares are evenly spread.

    This is the baseline with which the DARE paper compares its adaptive test.
    """
    chosen: list[int] = []
    for target in np.arange(1, count + 1) / (count + 1):
        distance = np.abs(solved - target)
        distance[chosen] = np.inf
        chosen.append(int(distance.argmin()))
    return chosen
