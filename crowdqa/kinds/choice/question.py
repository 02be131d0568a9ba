"""One of several choices, in no order."""

from inference.kinds.choice import Choice as Estimator

from ..listed import Listed


class Choice(Listed):
    kind, caption = "choice", "One choice"
    takes_own_choices = True

    def estimator(self) -> Estimator:
        return Estimator(self.choices)
