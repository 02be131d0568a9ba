"""What asking one more source, or a person, is expected to teach about a task."""

import numpy as np
from scipy.special import entr

from ..arrays import Floats, Ints
from ..kinds.scales import Scale
from .checks import lots

# This share of the tasks keep their whole need, and the others' falls by this power of their lot.
_LUCKY, _POWER = 0.01, 1 / 4
_SEED = 2**20  # The draw must have nothing to do with which tasks are checks.


def expected_gain(scale: Scale, posterior: Floats, accuracy: float) -> float:
    """Return the mutual information, in nats, of the truth and an answer with this accuracy.

    `posterior` is indexed by unit and level. Whoever answers either knows the truth or guesses.
    """
    right = scale.agreement(np.eye(scale.size))
    near = np.eye(scale.size) if scale.near is None else scale.near
    luck, best = right.mean(), (near * right).sum(axis=1).mean()
    knows = np.clip((accuracy - luck) / max(best - luck, 1e-9), 0, 1)
    says = knows * near + (1 - knows) / scale.size
    gain = entr(posterior @ says).sum() - (posterior @ entr(says).sum(axis=1)).sum()
    return float(max(gain, 0.0))


def scattered(ids: Ints) -> Floats:
    """Return a fixed random factor, of at most 1, for the need of each of the learner's tasks.

    The tasks that a learner doubts most are often alike, and a label on one would do for all. With
    these factors a shortlist is a draw in proportion to a power of the gain, and so is varied. This
    is the power sampling of Kirsch et al., "Stochastic Batch Acquisition", TMLR 2023.
    """
    return np.asarray((_LUCKY / lots(ids, _SEED).clip(_LUCKY)) ** _POWER)
