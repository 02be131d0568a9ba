"""Intervals and verdicts on simulated people, whose true abilities are known."""

import numpy as np

from inference.aptitude import (
    APTITUDE,
    Bank,
    Question,
    Sitting,
    StoppingRule,
    bank_of,
    next_question,
)
from inference.arrays import Ints
from inference.engine.ep import Engine
from inference.replay.simulation import SimulatedCrowd

from .report import table

_QUESTIONS, _OPTIONS, _PEOPLE, _SEEDS = 60, 4, 400, range(5)
_LENGTHS = (5, 10, 20, _QUESTIONS)
_QUALIFICATION = StoppingRule(questions=30, pass_mark=0.6)


def run() -> None:
    results = np.array([_exam(seed) for seed in _SEEDS])
    names = [f"90% intervals that cover, after {length} questions" for length in _LENGTHS]
    names += ["pass or fail as on the whole test", "share of the bank asked for that"]
    table(
        ["simulated people", "mean", "lowest seed", "highest seed"],
        (
            [name, *(f"{value:.1%}" for value in (seeds.mean(), seeds.min(), seeds.max()))]
            for name, seeds in zip(names, results.T, strict=True)
        ),
    )
    path = _all_wrong()
    table(
        ["all wrong on hard questions", "first", "last", "largest step"],
        [["ability", f"{path[0]:.3f}", f"{path[-1]:.3f}", f"{np.diff(path).max():.1e}"]],
    )


def _exam(seed: int) -> list[float]:
    """Learn a bank from one group and test another on it, without aligning their scales."""
    crowd = SimulatedCrowd.draw(
        tasks=_QUESTIONS,
        workers=2 * _PEOPLE,
        classes=_OPTIONS,
        ability=(0.0, 1.0),
        difficulty_sd=1.0,
        seed=seed,
    )
    person, question = np.indices((2 * _PEOPLE, _QUESTIONS)).reshape(2, -1)
    answer, seen = crowd.respond(question, person), person < _PEOPLE
    engine = Engine(APTITUDE)
    engine.store.add_tasks(_QUESTIONS, _OPTIONS)
    engine.store.add_workers(_PEOPLE)
    engine.store.tasks["gold"] = crowd.truth
    engine.store.load(question[seen], person[seen], answer[seen])
    engine.fit()
    bank, sheet = bank_of(engine), answer[~seen].reshape(_PEOPLE, _QUESTIONS)
    people = zip(sheet, crowd.ability[_PEOPLE:], strict=True)
    means: list[float] = np.mean([_person(bank, *one) for one in people], axis=0).tolist()
    return means


def _person(bank: Bank, answers: Ints, ability: float) -> list[float]:
    sitting, verdict, asked, covered = Sitting(bank), None, 0, []
    while (question := next_question(sitting, seed=0)) is not None:
        sitting = sitting.after(question, answers[question])
        if verdict is None:
            verdict, asked = _QUALIFICATION.verdict(sitting), asked + 1
        if len(sitting.asked) in _LENGTHS:
            estimate = sitting.estimate()
            covered.append(estimate.low <= ability <= estimate.high)
    agrees = verdict is not None and verdict.passed == _QUALIFICATION.passed(sitting)
    return [*covered, agrees, asked / len(bank)]


def _all_wrong() -> list[float]:
    hard = [Question(_OPTIONS, 0, 1.0, 500, d, 0.1) for d in np.linspace(2, 4, _QUESTIONS)]
    sitting = Sitting(Bank.of(hard))
    path = [sitting.ability]
    while (question := next_question(sitting, seed=0)) is not None:
        sitting = sitting.after(question, 1)
        path.append(sitting.ability)
    return path
