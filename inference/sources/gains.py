"""What asking one more source, or a person, is expected to teach about a task."""

import numpy as np
from scipy.special import entr

from ..arrays import Floats
from ..kinds.scales import Scale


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
