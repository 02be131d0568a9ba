"""The question bank, which holds as plain numbers all that scoring and selection need to know."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr

from ..arrays import NONE, Floats, Ints

# With fewer responses than this, an inferred key is largely the opinion of the person who is being
# scored by it.
RESPONSES_FOR_A_KEY = 5
# With fewer responses than this, a question's difficulty is little more than its prior.
CALIBRATED_AT = 30
# A key with less confidence than this is in doubt.
SURE_KEY = 0.9


class Question(NamedTuple):
    """One question of a bank, in a form that can be stored.

    The defaults describe a question that nobody has answered yet.
    """

    choices: int
    key: int  # This is NONE if the key is neither given nor inferred.
    confidence: float = 1.0  # The probability that the key is right, which is 1 if it was given.
    responses: int = 0
    difficulty: float = 0.0
    difficulty_sd: float = 1.0
    discrimination: float = 1.0
    luck: float = 0.0  # The share of guesses that land on the key. 0 stands for an even share.


@dataclass(frozen=True)
class Bank:
    """The fields of `Question` as arrays, with the distribution of ability in the population."""

    choices: Ints
    key: Ints
    confidence: Floats
    responses: Ints
    difficulty: Floats
    difficulty_sd: Floats
    discrimination: Floats
    luck: Floats
    ability_mean: float
    ability_sd: float

    @classmethod
    def of(
        cls,
        questions: Sequence[Sequence[float]],
        ability_mean: float = 0.0,
        ability_sd: float = 1.0,
    ) -> Self:
        """Build a bank from `Question`s, or from any rows of the same numbers."""
        if not len(questions):
            raise ValueError("A bank needs at least one question.")
        columns = np.array(questions, np.float64).reshape(len(questions), len(Question._fields)).T
        choices, key, confidence, responses, difficulty, sd, discrimination, luck = columns
        if not (np.isfinite(columns).all() and np.isfinite(ability_mean)):
            raise ValueError("A number in the bank is missing or infinite.")
        if (discrimination <= 0).any() or not 0 < ability_sd < inf:
            raise ValueError("Discrimination and the abilities' spread must be above 0.")
        if ((choices < 2) | (key < NONE) | (key >= choices)).any():
            raise ValueError("A question needs at least two choices, and its key must be one.")
        unknown = (key == NONE) | ((confidence < 1) & (responses < RESPONSES_FOR_A_KEY))
        confidence = np.where(unknown, 1 / choices, confidence.clip(1 / choices, 1))
        # If guessing found the key more often than knowing, a wrong answer would raise ability.
        luck = np.minimum(np.where(unknown | (luck <= 0), 1 / choices, luck), 0.999 * confidence)
        return cls(
            choices.astype(np.int64),
            key.astype(np.int64),
            confidence,
            responses.astype(np.int64),
            difficulty,
            sd,
            discrimination,
            np.where(unknown, confidence, luck),
            ability_mean,
            ability_sd,
        )

    def __len__(self) -> int:
        return len(self.key)

    @property
    def calibrated(self) -> float:
        """Return the share of the questions whose difficulty is known."""
        return float((self.responses >= CALIBRATED_AT).mean())

    @property
    def noise(self) -> Floats:
        """Return the standard deviation of performance around ability minus difficulty."""
        return np.sqrt(1 / self.discrimination + self.difficulty_sd**2)

    def knowing(self, ability: Floats, questions: Ints | slice = slice(None)) -> Floats:
        """Return the probability of knowing the answer, for each question and ability."""
        lead = ability - self.difficulty[questions, None]
        chance: Floats = ndtr(lead / self.noise[questions, None])
        # As in the engine, nobody knows for certain, so that no answer is impossible.
        return chance.clip(1e-6, 1 - 1e-6)

    def agreeing(self, ability: Floats, questions: Ints | slice = slice(None)) -> Floats:
        """Return the probability of giving the key's answer, for each question and ability."""
        luck, confidence = self.luck[questions, None], self.confidence[questions, None]
        return luck + (confidence - luck) * self.knowing(ability, questions)
