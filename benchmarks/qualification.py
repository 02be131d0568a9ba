"""How often a qualification test admits simulated guessers, and fails simulated able people."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from inference.aptitude import Bank, Question, Sitting, StoppingRule, next_question
from inference.arrays import Ints

from .report import table

_BANK, _GUESSERS, _ABLE = 40, 150, 75
# An able person's score on the whole bank is at least this far above the pass mark.
_MARGIN = 0.1


class Case(NamedTuple):
    name: str
    keys: list[float]  # how often each choice is the key
    pass_mark: float
    questions: int
    calibrated: bool = True


_CASES = [
    Case("2 choices", [0.5, 0.5], 0.5, 20, calibrated=False),
    Case("2 choices", [0.5, 0.5], 0.7, 20),
    Case("2 choices", [0.5, 0.5], 0.7, 10),
    Case("2 choices, 75% one", [0.75, 0.25], 0.7, 20),
    Case("4 choices", [0.25] * 4, 0.5, 20),
    Case("4 choices", [0.25] * 4, 0.7, 20, calibrated=False),
]


def _sit(bank: Bank, rule: StoppingRule, answers: Ints, seed: int) -> tuple[bool, int]:
    """Return whether someone with these answers passes, and how many questions they are asked."""
    sitting = Sitting(bank)
    while not (verdict := rule.verdict(sitting)):
        question = next_question(sitting, seed=seed, vary_key=rule.wants_another_key(sitting))
        assert question is not None
        sitting = sitting.after(question, answers[question])
    return bool(verdict.passed), len(sitting.asked)


def _row(case: Case) -> list[object]:
    rng, choices = np.random.default_rng(0), len(case.keys)
    results: dict[tuple[bool, bool], list[tuple[bool, int]]] = {}
    for number in range(_GUESSERS + _ABLE):
        # Everyone gets a bank of their own, so that the result is not that of one lucky key.
        key = rng.permutation(np.repeat(range(choices), [round(_BANK * p) for p in case.keys]))
        difficulty = rng.normal(-0.5, 1, _BANK)
        known = [(100, level, 0.1) if case.calibrated else () for level in difficulty]
        bank = Bank.of([Question(choices, k, 1.0, *x) for k, x in zip(key, known, strict=True)])
        if able := number >= _GUESSERS:
            answers = np.full(_BANK, -1)
            while np.mean(answers == key) < case.pass_mark + _MARGIN:
                knows = rng.random(_BANK) < ndtr(rng.normal() - difficulty)
                answers = np.where(knows, key, rng.integers(choices, size=_BANK))
        else:
            habit = [[1 / choices] * choices, case.keys, np.eye(choices)[0]][number % 3]
            answers = rng.choice(choices, _BANK, p=habit)
        for guarded in (False, True):
            rule = StoppingRule(case.questions, None, case.pass_mark, rule_out_guessing=guarded)
            results.setdefault((able, guarded), []).append(_sit(bank, rule, answers, number))
    means = {group: np.mean(found, axis=0) for group, found in results.items()}
    return [
        *(case.name, case.pass_mark, case.questions, "yes" if case.calibrated else "no"),
        *(f"{means[False, guarded][0]:.1%}" for guarded in (False, True)),
        *(f"{1 - means[True, guarded][0]:.1%}" for guarded in (False, True)),
        f"{means[True, True][1]:.0f}",
    ]


def run(data: Path) -> None:
    table(
        [
            *("key", "pass mark", "most questions", "calibrated"),
            *("guessers pass: exam", "qualification", "able fail: exam", "qualification"),
            "questions asked of the able",
        ],
        map(_row, _CASES),
    )
