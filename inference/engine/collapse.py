"""Noticing a fit that gold has led to believe that nobody knows anything.

If workers nearly always agree, and gold shows that they are often wrong together, the model can
explain that only as everyone following the lure. It then sets all the labels at nothing, though
they are right far more often than chance. Such a crowd is better fitted without its gold, and the
error that it shares is left to recalibration.
"""

import numpy as np
from scipy.special import expit

from ..arrays import NONE
from .crowd import Crowd
from .store import Store

# A collapsed fit takes over `_LURED` of all guesses to follow the lure. It credits the labels with
# under `_CREDITED` of the lead over a blind guess that they have on the gold.
_LURED, _CREDITED = 0.75, 0.5


def has_collapsed(store: Store, crowd: Crowd) -> bool:
    """Return whether a finished fit makes far less of the labels than the gold shows it should."""
    lured, guessed = store.workers["lured"].sum(), store.workers["guessed"].sum()
    if lured <= _LURED * (lured + guessed):
        return False
    checked = np.flatnonzero((store.tasks["gold"] != NONE) & (store.tasks["count"] > 0))
    if not len(checked):
        return False
    rows, (task, _, choice) = store.tasks[checked], store.unload(checked)
    right = np.mean(np.bincount(task, choice == rows["gold"][task]) / rows["count"])
    blind = np.where(rows["shared"], crowd.class_prior.max(initial=0), 1 / rows["choices"]).mean()
    lead, error = right - blind, np.sqrt(blind * (1 - blind) / len(checked))
    return bool(lead > error and expit(rows["margin"]).mean() - blind < _CREDITED * lead)
