"""Short tests by replay of real exams. Grading and simulated people have a file each."""

import json
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from inference.aptitude.replay import Replay
from inference.engine.encoding import Encoded, encode
from inference.engine.model import QUIZ

from . import aptitude_keys, aptitude_simulated
from .data import load_all
from .peers import run_peer
from .report import save, table

_SETS, _SEEDS, _BUDGETS = ("sat12", "iqitems", "hci"), range(5), (2, 4, 6, 8, 10)
_POLICIES = ("adaptive", "static", "catsim, maximum information", "adaptive, --quiz model's prior")
_PLOTTED = (("o-", "C0"), ("s-", "C1"), ("x:", "black"))
# At this scale the logistic curve is within 0.01 of the normal one.
_LOGISTIC = 1.702


def run(data: Path) -> None:
    sets = {one.name: one for one in load_all(data, "quiz", quiz=True)}
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    rows: list[list[str]] = []
    for name, axes in zip(_SETS, figure.subplots(1, len(_SETS)), strict=True):
        keyed = encode(sets[name].columns, quiz=True, gold=sets[name].truth)
        curves = np.mean([_errors(keyed, seed) for seed in _SEEDS], axis=0)
        for policy, curve in zip(_POLICIES, curves, strict=True):
            rows.append([f"{name}: {policy}", *(f"{error:.2f}" for error in curve)])
        for policy, curve, (style, colour) in zip(_POLICIES, curves, _PLOTTED, strict=False):
            axes.plot(_BUDGETS, curve, style, color=colour, label=policy)
        title = f"{name}, {len(keyed.tasks)} questions"
        axes.set(title=title, xlabel="Questions asked", xticks=_BUDGETS, ylim=(0, None))
    figure.axes[0].set_ylabel("RMSE of the estimated full score")
    figure.axes[0].legend()
    save(figure, "aptitude")
    table(["RMSE, by questions asked", *_BUDGETS], rows)
    aptitude_keys.run(list(sets.values()))
    aptitude_simulated.run()


def _errors(data: Encoded, seed: int) -> list[list[float]]:
    """Return the error of each policy at each budget.

    A shorter adaptive test is the start of a longer one, so each test is run only once.
    """
    replay, narrow, most = Replay.split(data, seed), Replay.split(data, seed, QUIZ), max(_BUDGETS)

    def shortened(on: Replay, tests: list[list[int]]) -> list[float]:
        return [on.rmse(test[:budget] for test in tests) for budget in _BUDGETS]

    return [
        shortened(replay, replay.adaptive(most)),
        [replay.rmse(replay.static(budget)) for budget in _BUDGETS],
        shortened(replay, _catsim(replay, most)),
        shortened(narrow, narrow.adaptive(most)),
    ]


def _catsim(replay: Replay, questions: int) -> list[list[int]]:
    bank = replay.bank
    items = [_LOGISTIC / bank.noise, bank.difficulty, bank.luck, bank.confidence]
    given = {
        "items": np.column_stack(items).tolist(),
        "mean": bank.ability_mean,
        "sd": bank.ability_sd,
        "marks": (replay.sheet == bank.key).tolist(),
    }
    printed = run_peer("peer_select.py", ["catsim==0.21.0"], questions, given=json.dumps(given))
    tests: list[list[int]] = json.loads(printed)
    return tests
