"""A question that asks which of two is better. `ranking` orders the items that such pairs compare.

Left, tie and right make an ordered scale, so the model is the one in `ordinal`. It is applied to
each answer as its worker saw it: where the sides were swapped, so is the scale. A liking for one
side of the screen is then a habit like any other, and can't pass for a liking for one item.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Bools, Floats
from .messages import Batch
from .ordinal import Ordinal

LEFT, TIE, RIGHT = "left", "tie", "right"


class Pair(Ordinal):
    """An answer names a side in the task's own order, whichever way round it was shown.

    `Task.swapped` says who saw it the other way. A worker's bias is above 0 for a liking for the
    right of the screen, and below 0 for the left.
    """

    def __init__(self, names: Sequence[str] = (LEFT, TIE, RIGHT)) -> None:
        """Make the estimator. `names` lists the left side, any tie, and then the right side."""
        super().__init__(names)

    def _reversed(self, batch: Batch) -> Bools:
        return batch.swapped

    def _gains(self, statistics: Floats, labels: Floats, belief: Floats) -> Floats:
        """Average over both ways round, since the next worker is as likely to see either."""
        both = super()._gains(statistics, labels, np.concatenate([belief, belief[:, ::-1]]))
        return (both[:, : len(belief)] + both[:, len(belief) :]) / 2
