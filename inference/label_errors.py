"""Which of a data set's labels are wrong, given what models predict of the same items."""

from typing import NamedTuple

import numpy as np

from .arrays import Bools, Floats, Ints
from .engine.encoding import Encoded
from .fitting import QuestionModel
from .kinds.choice import Choice, tasks_of
from .sources.predictions import HeldPredictions
from .sources.report import Report

# A missed error is taken to cost twice as much as a needless look.
_WORTH_A_LOOK = 1 / 3


class Errors(NamedTuple):
    """Arrays have an entry for each label of the data."""

    wrong: Floats  # the chance that it is
    suggested: Ints  # the likeliest of the other choices
    report: Report

    @property
    def flagged(self) -> Bools:
        return self.wrong >= _WORTH_A_LOOK


def find_errors(data: Encoded, predictions: HeldPredictions) -> Errors:
    """Weigh each label against the predictions, which must have been made without these labels."""
    model = QuestionModel(Choice.for_data(data), predictions=predictions)
    model.fit(tasks_of(data))
    if (report := model.report()) is None:
        raise ValueError("No labelled task has a prediction.")
    posterior = model.posteriors(range(len(data.tasks)))[0][:, 0]
    named = np.arange(posterior.shape[1]) < data.named[:, None]
    first, second = np.argsort(-posterior * named, axis=1, kind="stable")[data.task, :2].T
    suggested = np.where(first == data.choice, second, first)
    return Errors(1 - posterior[data.task, data.choice], suggested, report)
