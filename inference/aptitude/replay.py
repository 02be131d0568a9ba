"""Replay a short test on the recorded answers of people who took the whole test."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from ..arrays import NONE, Floats, Ints
from ..engine.encoding import Encoded
from ..engine.ep import Engine
from ..engine.model import Model
from .bank import Bank
from .fitting import APTITUDE, bank_of
from .scoring import Sitting
from .selection import most_informative, static_questions


@dataclass(frozen=True)
class Replay:
    """A bank calibrated on half of the people, with the other half's answers. Blanks are wrong."""

    bank: Bank
    solved: Floats  # The share of the first half who got each question right.
    # The second half's answers, with a row for each person and a column for each question.
    sheet: Ints

    @classmethod
    def split(cls, data: Encoded, seed: int, model: Model = APTITUDE) -> Self:
        if (data.gold == NONE).any():
            raise ValueError("A replay needs the key to every question.")
        if len(data.workers) < 2:
            raise ValueError("It takes at least two people: one to calibrate on, and one to test.")
        sheet = np.full((len(data.workers), len(data.tasks)), NONE)
        sheet[data.worker, data.task] = data.choice
        seen, held_out = np.array_split(np.random.default_rng(seed).permutation(sheet), 2)
        engine = Engine(model)
        engine.store.add_tasks(len(data.tasks), data.sizes)
        engine.store.add_workers(len(seen))
        engine.store.tasks["gold"] = data.gold
        person, question = np.nonzero(seen != NONE)
        engine.store.load(question, person, seen[person, question])
        engine.fit()
        return cls(bank_of(engine), (seen == data.gold).mean(axis=0), held_out)

    @property
    def scores(self) -> Ints:
        scores: Ints = (self.sheet == self.bank.key).sum(axis=1)
        return scores

    def adaptive(self, questions: int) -> list[list[int]]:
        """Return the questions that an adaptive test asks each person.

        The test sees a recorded answer only after it has asked that question.
        """
        self._check(questions)

        @cache
        def choose(asked: tuple[int, ...], answers: tuple[int, ...]) -> int:
            return most_informative(Sitting(self.bank, asked, answers))

        tests = []
        for answers in self._marked().tolist():
            asked: list[int] = []
            for _ in range(questions):
                asked.append(choose(tuple(asked), tuple(answers[q] for q in asked)))
            tests.append(asked)
        return tests

    def static(self, questions: int) -> list[list[int]]:
        self._check(questions)
        return [static_questions(self.solved, questions)] * len(self.sheet)

    def rmse(self, tests: Iterable[list[int]]) -> float:
        """Return the root mean square error of the full scores that the short tests estimate."""

        @cache
        def estimate(asked: tuple[int, ...], answers: tuple[int, ...]) -> float:
            return Sitting(self.bank, asked, answers).estimate().score

        estimates = [
            estimate(tuple(asked), tuple(answers[asked].tolist()))
            for asked, answers in zip(tests, self._marked(), strict=True)
        ]
        return float(np.sqrt(np.mean((estimates - self.scores) ** 2)))

    def _marked(self) -> Ints:
        """Return the answers with each wrong one as NONE, so that more people share cached work."""
        return np.where(self.sheet == self.bank.key, self.sheet, NONE)

    def _check(self, questions: int) -> None:
        if not 0 <= questions <= len(self.bank):
            raise ValueError(f"Can't ask {questions} questions of a test with {len(self.bank)}.")
