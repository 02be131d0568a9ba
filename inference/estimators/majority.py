"""Majority vote, as a baseline."""

from dataclasses import dataclass

import numpy as np

from ..arrays import NONE
from ..engine.encoding import Encoded
from .base import Aggregator, InferredAnswers


@dataclass(kw_only=True)
class MajorityVote(Aggregator):
    """Takes each task's commonest label as its answer.

    Ties go to the label that sorts first.

    Probabilities are vote shares with one more vote spread evenly, so that none is ever certain.
    """

    quiz: bool = False

    def _infer(self, data: Encoded) -> InferredAnswers:
        sizes = np.where(data.sizes, data.sizes, len(data.classes))[:, None]
        columns = np.arange(sizes.max(initial=2))
        votes = (columns < sizes) / sizes
        np.add.at(votes, (data.task, data.choice), 1)
        is_labelled = np.bincount(data.task, minlength=len(votes)) > 0
        return InferredAnswers(
            np.where(is_labelled | (data.gold == NONE), votes.argmax(axis=1), NONE),
            votes / votes.sum(axis=1, keepdims=True),
            np.empty((len(votes), 0)),
        )
