"""Choosing the crowd model's constants, and how the choice does on families it never saw."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from inference.arrays import Bools, Floats
from inference.engine.calibration import Calibration
from inference.engine.model import CROWD

from .data import SUMMARY_COLUMNS, Score, load_all, score, summary
from .report import table

# Sets that share tasks, workers or a study. Any other set is a family of its own.
_FAMILIES = {
    "cf_amt": "cf",
    "temp": "rte",
    "trec2011_task1": "trec",
    "zc_in": "zc_all",
    "zc_us": "zc_all",
}
_MODELS = [
    replace(CROWD, lure=lure, lure_strength=own_lure, habit_strength=habit, vote_weight=votes)
    for lure, own_lure, habit, votes in product(
        (0.2, 0.25, 0.3), (4.0, 6.0), (7.0, 14.0, 28.0), (0.5, 0.65)
    )
]
_CALIBRATIONS = [
    Calibration(*pair) for pair in product((0.02, 0.03, 0.04), (0.26, 0.29, 0.32, 0.35))
]
_MOST_ECE = 0.059


def run(data: Path) -> None:
    sets = load_all(data, "crowd")
    scores = np.empty((len(_MODELS), len(_CALIBRATIONS), len(sets), len(Score._fields)))
    for (m, model), (s, one) in product(enumerate(_MODELS), enumerate(sets)):
        engine = one.fit(model)
        for c, calibration in enumerate(_CALIBRATIONS):
            engine.crowd.adapt_calibration(replace(model, calibration=calibration), engine.store)
            scores[m, c, s] = score(engine.posterior(one.scored), one.answers[one.scored])
    family = np.array([_FAMILIES.get(one.name, one.name) for one in sets])
    held_out = [Score(*scores[_choose(scores, family != own)][s]) for s, own in enumerate(family)]
    m, c = _choose(scores, np.ones(len(sets), np.bool_))
    table(
        ["constants chosen on", *SUMMARY_COLUMNS],
        [
            ["all sets", *summary([Score(*row) for row in scores[m, c]])],
            [f"the other {len(set(family)) - 1} families", *summary(held_out)],
        ],
    )
    accuracy = scores[:, 0, :, 0].mean(axis=1)
    print(
        f"\nAccuracy over the {len(_MODELS)} models: {accuracy.min():.2f} to {accuracy.max():.2f}."
    )
    print(f"Chosen on all sets: {replace(_MODELS[m], calibration=_CALIBRATIONS[c])}")


def _choose(scores: Floats, seen: Bools) -> tuple[int, int]:
    """Choose the most accurate well-calibrated model, with its calibration of least log loss."""
    accuracy, log_loss, ece, _, _ = np.moveaxis(scores[:, :, seen].mean(axis=2), -1, 0)
    shortfall = np.maximum(ece - _MOST_ECE, 0)
    best = np.lexsort([key.ravel() for key in (log_loss, -accuracy, shortfall)])[0]
    return divmod(int(best), len(_CALIBRATIONS))
