"""The result of comparing an answer with the truth, part by part."""

from typing import Any, NamedTuple


class Comparison(NamedTuple):
    """The parts of an answer and of the truth, sorted by whether the other has them too.

    A single choice has one part, so a wrong one has one missed part and one extra part.
    """

    matched: tuple[Any, ...] = ()  # The answer's parts that the truth has too.
    missed: tuple[Any, ...] = ()  # The truth's parts that the answer lacks.
    extra: tuple[Any, ...] = ()  # The answer's parts that the truth lacks.

    @property
    def mistakes(self) -> int:
        return len(self.missed) + len(self.extra)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall. It is 1 if neither side has any part."""
        matched = 2 * len(self.matched)
        return matched / (matched + self.mistakes) if self.mistakes else 1.0
