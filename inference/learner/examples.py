"""Split the training texts into the folds that both train a model and measure its quality."""

from typing import NamedTuple, Self

import numpy as np

from ..arrays import Floats, Ints
from .inputs import Inputs

FOLDS = 5
LEAST_TEXTS = 20


class CannotLearnError(ValueError):
    """The examples are not enough to learn from. The message says what they lack."""


class Examples(NamedTuple):
    inputs: Inputs
    answers: Ints  # The answers are numbered from 0.
    # Each example's weight. Copies of a text share one text's weight, as they prove no more than it
    # does.
    trust: Floats
    fold: Ints

    @classmethod
    def of(cls, inputs: Inputs, answers: Ints, trust: Floats | None) -> Self:
        """Check the examples, and assign each to a fold.

        Answers are spread evenly over the folds. Copies of a text stay in one fold, so that none
        leaks from the training data into the test.
        """
        if len(inputs) != len(answers):
            raise ValueError(f"There are {len(inputs)} texts but {len(answers)} answers.")
        _, first, copy_of, copies = np.unique(
            inputs.fingerprints,
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        _check(answers, first)
        fold = np.empty(len(first), np.int64)
        fold[np.argsort(answers[first], kind="stable")] = np.arange(len(first)) % FOLDS
        return cls(
            inputs, answers, (1.0 if trust is None else trust) / copies[copy_of], fold[copy_of]
        )


def _check(answers: Ints, distinct: Ints) -> None:
    if len(distinct) < LEAST_TEXTS:
        raise CannotLearnError(
            f"Too little data: learning takes at least {LEAST_TEXTS} different texts with an "
            f"answer, and there are {len(distinct)}."
        )
    if np.ptp(answers) == 0:
        raise CannotLearnError("Every text has the same answer, so there is nothing to tell apart.")
    others = len(distinct) - np.bincount(answers[distinct]).max()
    if others < FOLDS:
        raise CannotLearnError(
            f"Nearly every text has the same answer: learning takes at least {FOLDS} with another, "
            f"and there are {others}."
        )
