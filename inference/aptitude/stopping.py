"""Decide when a test ends, and with what verdict."""

from dataclasses import dataclass
from enum import StrEnum

from . import guessing
from .scoring import Sitting, chance_by_counting


class Reason(StrEnum):
    CLEAR = "clear"  # The pass or fail is beyond reasonable doubt.
    PRECISION = "precision"
    QUESTIONS = "questions"
    EXHAUSTED = "exhausted"  # The bank has no more questions.


@dataclass(frozen=True)
class Verdict:
    reason: Reason
    passed: bool | None  # This is None if the test has no pass mark.


@dataclass(frozen=True)
class StoppingRule:
    """The limits on a test, which ends as soon as any one that is set is met."""

    questions: int | None = None
    precision: float | None = None  # The target for the ability's standard deviation.
    pass_mark: float | None = None  # The share of the whole bank that must be right.
    certainty: float = 0.95  # The probability at which a pass or a fail is clear.
    # Neither precision nor a clear verdict ends a test before this, so that no result rests on a
    # lucky guess.
    min_questions: int = 3
    # Nobody passes unless their answers are also clearly better than guesses.
    rule_out_guessing: bool = False

    def __post_init__(self) -> None:
        if self.questions is not None and self.questions < 1:
            raise ValueError("A test needs at least one question.")
        if self.precision is not None and not self.precision > 0:
            raise ValueError("The target precision must be above 0.")
        if self.pass_mark is not None and not 0 < self.pass_mark <= 1:
            raise ValueError("The pass mark must be above 0 and at most 1.")
        if not 0.5 < self.certainty < 1:
            raise ValueError("Certainty must be between 0.5 and 1.")

    def verdict(self, sitting: Sitting) -> Verdict | None:
        """Return the verdict if the test is over, or None if it goes on."""
        reason = self._reason(sitting)
        return Verdict(reason, self.passed(sitting)) if reason else None

    def passed(self, sitting: Sitting) -> bool | None:
        """Return the outcome as things stand, also for a test that was cut short."""
        if self.pass_mark is None:
            return None
        if self.rule_out_guessing and not guessing.is_ruled_out(sitting):
            return False
        return self.reaches_mark(sitting)

    def wants_another_key(self, sitting: Sitting) -> bool:
        """Say whether only the last question can still stop one answer from being always right."""
        is_last = len(sitting.asked) + 1 == self.questions
        return self.rule_out_guessing and is_last and len(set(sitting.bank.key[sitting.asked])) == 1

    def reaches_mark(self, sitting: Sitting) -> bool:
        """Say whether the score on the whole bank is more likely than not to reach the mark."""
        if self.pass_mark is None:
            return False
        # Whatever the bank suggests, a sitting with nothing right fails, and one with enough right
        # and nothing wrong passes.
        asked = len(sitting.asked)
        if sitting.matches == asked and can_decide(self.pass_mark, asked, len(sitting.bank)):
            return True
        return sitting.matches > 0 and sitting.chance_of_passing(self.pass_mark) >= 0.5

    def _may_be_luck(self, sitting: Sitting) -> bool:
        """Say whether the person is heading for a pass that guessing could still explain."""
        return (
            self.rule_out_guessing
            and guessing.chance_by_guessing(sitting) > guessing.EARLY_LEVEL
            and self.reaches_mark(sitting)
        )

    def _reason(self, sitting: Sitting) -> Reason | None:
        asked = len(sitting.asked)
        if asked >= self.min_questions and not self._may_be_luck(sitting):
            if self.pass_mark is not None:
                chance = sitting.chance_of_passing(self.pass_mark)
                # A clear pass needs a right answer, and a clear fail a wrong one. Otherwise, where
                # few pass or few fail, the prior alone would settle it for everyone.
                if (chance >= self.certainty and sitting.matches) or (
                    1 - chance >= self.certainty and sitting.matches < asked
                ):
                    return Reason.CLEAR
            if self.precision is not None and sitting.sd <= self.precision:
                return Reason.PRECISION
        if self.questions is not None and asked >= self.questions:
            return Reason.QUESTIONS
        return Reason.EXHAUSTED if asked == len(sitting.bank) else None


def can_decide(pass_mark: float, questions: int, bank: int) -> bool:
    """Return whether this many right answers make a pass likely, and as many wrong ones a fail."""
    asked = min(questions, bank)
    best, worst = (chance_by_counting(right, asked, bank, pass_mark) for right in (asked, 0))
    return asked > 0 and worst < 0.5 <= best
