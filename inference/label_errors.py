"""Finding the wrong labels in a data set, given models' predictions for the same tasks."""

from typing import NamedTuple

import numpy as np

from .arrays import Bools, Floats, Ints
from .engine.encoding import Encoded
from .fitting import QuestionModel
from .kinds.choice import Choice, tasks_of
from .sources.predictions import HeldPredictions
from .sources.report import Report

# A label is flagged from this probability of being wrong, because a missed error is taken to cost
# twice as much as a needless review.
_WORTH_A_LOOK = 1 / 3


class Errors(NamedTuple):
    """The errors that were found. Each array has an entry for each label of the data."""

    wrong: Floats  # The probability that the label is wrong.
    suggested: Ints  # The likeliest of the other choices.
    report: Report

    @property
    def flagged(self) -> Bools:
        return self.wrong >= _WORTH_A_LOOK


def find_errors(data: Encoded, predictions: HeldPredictions) -> Errors:
    """Weigh each label against the predictions, which must have been made without these labels."""
    model = QuestionModel(Choice.for_data(data), predictions=predictions)
    model.fit(tasks_of(data))
    if (report := model.report()) is None or model.blend is None:
        raise ValueError("No labelled task has a prediction.")
    model.blend = model.blend.unrestrained()  # It only points labels out, and changes none.
    posterior = model.posteriors(range(len(data.tasks)))[0][:, 0]
    named = np.arange(posterior.shape[1]) < data.named[:, None]
    first, second = np.argsort(-posterior * named, axis=1, kind="stable")[data.task, :2].T
    suggested = np.where(first == data.choice, second, first)
    return Errors(1 - posterior[data.task, data.choice], suggested, report)
