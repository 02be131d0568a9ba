"""One of several choices, in no order."""

from inference.kinds.choice import Choice as Estimator

from ..listed import Listed
from .cells import ChoiceCells


class Choice(Listed):
    kind, caption = "choice", "One choice"
    cell_format = ChoiceCells()
    takes_own_choices = True

    def estimator(self) -> Estimator:
        return Estimator(self.choices)
