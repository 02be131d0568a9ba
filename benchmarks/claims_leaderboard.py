"""How often a leaderboard's 90% intervals hold the truth, when its judge favours one item."""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats
from inference.kinds.checked_ranking import Contest, rank_contests
from inference.kinds.pair import LEFT, RIGHT, TIE
from inference.kinds.ranking import Comparison, careful_chances, rank

from .report import table

_RUNS, _TIE_ODDS = 100, 0.4
_OUTCOMES = (LEFT, TIE, RIGHT)
FAVOURITE = "i001"


def judged(rng: Generator, truth: Floats, tasks: int, checks: int, favour: float) -> list[Contest]:
    """Simulate a judge that mostly agrees with the expert, but often just picks its favourite."""
    left = rng.integers(len(truth), size=tasks)
    right = (left + rng.integers(1, len(truth), size=tasks)) % len(truth)
    chances = careful_chances(truth[left] - truth[right], _TIE_ODDS).cumsum(axis=1)
    expert = (rng.random((tasks, 1)) > chances[:, :2]).sum(axis=1)
    said = np.where(rng.random(tasks) < 0.85, expert, rng.integers(3, size=tasks))
    favours = rng.random(tasks) < favour
    said = np.select([favours & (left == 1), favours & (right == 1)], [0, 2], said)
    return [
        Contest(
            *(f"i{left[task]:03}", f"i{right[task]:03}", (), _OUTCOMES[said[task]], 0.9),
            truth=_OUTCOMES[expert[task]] if task < checks else None,
            sampled=task < checks,
        )
        for task in range(tasks)
    ]


def _trial(rng: Generator, items: int, tasks: int, checks: int, favour: float) -> list[float]:
    truth = np.linspace(0.25, -0.25, items) * min(items, 6)
    contests = judged(rng, truth, tasks, checks, favour)
    raw = rank(
        verdict for n, one in enumerate(contests) for verdict in one.verdicts(n, with_truth=False)
    )
    alone = rank(
        (
            Comparison(0, *one[:2], one.truth, n, is_sure=True)
            for n, one in enumerate(contests)
            if one.truth
        ),
        raw.items,
    )
    ours = rank_contests(contests)
    held, errors = [], []
    for ranking in (ours, raw, alone):
        standings = sorted(ranking.standings())
        held.append(
            [one.low <= true <= one.high for one, true in zip(standings, truth, strict=True)]
        )
        errors.append(np.abs(ranking.scores - truth).mean())
    return [np.mean(held[0]), held[0][1], held[1][1], *errors]


def run(data: Path) -> None:
    rng, rows = np.random.default_rng(0), []
    for case in (
        (2, 500, 100, 0.5),
        (5, 500, 0, 0.5),
        (5, 500, 100, 0.5),
        (5, 500, 100, 0.0),
        (20, 1000, 200, 0.5),
    ):
        found = np.mean([_trial(rng, *case) for _ in range(_RUNS)], axis=0)
        cells = [*(f"{share:.0%}" for share in found[:3]), *(f"{error:.2f}" for error in found[3:])]
        rows.append([*map(str, case[:3]), "yes" if case[3] else "no", *cells])
    table(
        [
            *("items", "tasks", "checks", "biased", "covered", "the favourite covered"),
            *("the same, uncorrected", "a score is off by", "uncorrected", "checks alone"),
        ],
        rows,
    )
