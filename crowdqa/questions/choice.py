"""One of several choices, in no order."""

from inference.kinds.choice import Choice as Estimator

from .listed import Listed


class Choice(Listed):
    kind, caption = "choice", "One choice"
    uses_engine = True

    def estimator(self) -> Estimator:
        return Estimator(self.choices)
