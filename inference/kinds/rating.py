"""A rating on a few ordered choices. `slider` serves scales that are finer.

Two forms are fitted. In the plain one, `opinion`, a task has a mean opinion that may lie anywhere
on the scale. In its rival, `ordinal`, a task has a right level that some workers know.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from ..arrays import Bools, Floats, Ints
from .messages import CALIBRATION, Beliefs, LeftOut, sums
from .names import Names
from .opinion import Opinion
from .ordinal import Ordinal, likeliest_between
from .protocol import INTERVAL
from .scales import Ordered
from .two_forms import TwoForms, lead_of

# Where it is in doubt, the label rests on the right level, which is like a vote, and the score
# rests on the opinion, which is like a mean. Each gives the other form half the weight once that
# form leads by this many standard errors.
_MARGIN = 2.0
# Being sure of a choice says little about where in its stretch the score lies, so no tail is taken
# to be thinner than this.
_LEAST_TAIL = 0.02


class Rating(TwoForms):
    """An answer is one of the `choices`, which are listed from lowest to highest.

    `values` are what the choices are worth, by default 1, 2, 3 and so on. The details give the
    expected `score` in those units, with a 90% interval from `low` to `high`. The label always
    lies between the lowest and the highest of the task's ratings.
    """

    _averaged_skills = ("accuracy", "bias", "merit")

    def __init__(self, choices: Sequence[Any], values: Sequence[float] | None = None) -> None:
        self._names, self.scale = Names(choices), Ordered(choices)
        self._values = np.array(range(1, len(choices) + 1) if values is None else values, float)
        if len(self._values) != len(choices) or not (np.diff(self._values) > 0).all():
            raise ValueError("Each choice needs one value, greater than the one before.")
        self.score_range = (float(self._values[0]), float(self._values[-1]))
        self._opinion, self._levels = Opinion(choices, self._values), Ordinal(choices)
        super().__init__(self._opinion, self._levels, comparisons=2)

    def _weight_at(self, leads: Floats) -> float:
        return float(ndtr(leads[0] + _MARGIN))

    def _compare(self, plain: LeftOut, rival: LeftOut) -> list[float]:
        """Return one lead that weighs the forms for the label, and another for the score.

        People favour some levels whatever the task, such as the middle or the ends, and only the
        rival form can learn that. So the crowd's likings are added to both forms' predictions.
        For the score, each worker's own likings are added too, so that the rival can lead only by
        knowing more about the tasks.
        """
        given = plain.value[:, None] == self._opinion.points
        predictions = [self._opinion.chances(*plain.predict().T), rival.predict()]
        # No rating is impossible, however sure a form is.
        predictions = [own + CALIBRATION.ambiguity / len(self._names) for own in predictions]
        leads = []
        for group in (np.zeros_like(plain.worker), plain.worker):
            predictions = [_with_likings(own, given, group) for own in predictions]
            by_opinion, by_level = (np.log(own[given]) for own in predictions)
            leads.append(lead_of(plain.task, plain.checked * (by_level - by_opinion)))
        return leads

    def _answers(
        self, ids: Sequence[int], tasks: Beliefs, posterior: Floats | None = None
    ) -> tuple[list[Any], Floats, list[dict[str, Any]]]:
        opinion, points, weight = self._opinion, self._opinion.points, self.weight
        mean, sd = opinion.normals(tasks)
        by_level = by_opinion = opinion.chances(mean, sd)
        if weight:
            by_level = self._levels.chances(self._levels.beliefs(ids))
        chances = by_opinion + weight * (by_level - by_opinion)

        # The ratings' mean still says where in a level's stretch the score lies.
        within = opinion.means_by_choice(mean, sd)
        share = ndtr(self._leads[1] - _MARGIN)
        score = mean + share * ((by_level * within).sum(axis=1) - mean)
        ends = mean + sd * ndtri(INTERVAL)[:, None]
        ends += weight * (self._interval(by_level) - ends)
        lowest, highest = np.searchsorted(points, [tasks.lowest, tasks.highest])
        if posterior is not None:
            given = posterior[:, 0]
            score += ((given - chances) * within).sum(axis=1)
            # A model's prediction counts as one more rating, of the level that it raised most.
            raised = (given - chances).argmax(axis=1)
            lowest, highest = np.minimum(lowest, raised), np.maximum(highest, raised)
            chances, ends = given, self._interval(given)
        level = likeliest_between(chances, lowest, highest)

        gold = tasks.has_gold
        level[gold] = np.searchsorted(points, tasks.gold[gold])
        chances = np.where(gold[:, None], level[:, None] == np.arange(len(points)), chances)
        shares = np.array([score, np.minimum(ends[0], score), np.maximum(ends[1], score)])
        numbers = np.interp(np.where(gold, tasks.gold, shares), points, self._values)
        details = [
            {"posterior": self._names.shares(row), "score": score, "low": low, "high": high}
            for row, (score, low, high) in zip(chances, numbers.T.tolist(), strict=True)
        ]
        labels = [self._names.listed[at] for at in level.tolist()]
        return labels, chances[np.arange(len(level)), level], details

    def _interval(self, chances: Floats) -> Floats:
        """Return the two ends of the interval that these probabilities of the choices imply.

        Each choice stands for the stretch of the scale that rounds to it. Within a stretch, the
        distribution is interpolated on the probit scale, which suits a bell curve.
        """
        rows, wanted = np.arange(len(chances)), ndtri(INTERVAL)[:, None]
        padded = np.pad(self._opinion.points, 1, "reflect", reflect_type="odd")
        edges = (padded[1:] + padded[:-1]) / 2
        below = np.pad(chances.cumsum(axis=1), ((0, 0), (1, 0)))
        probits = ndtri(below.clip(_LEAST_TAIL, 1 - _LEAST_TAIL))
        level = (probits[:, 1:] < wanted[:, :, None]).sum(axis=2)
        start, end = probits[rows, level], probits[rows, level + 1]
        return np.asarray(edges[level] + (wanted - start) / (end - start) * np.diff(edges)[level])


def _with_likings(predicted: Floats, given: Bools, group: Ints) -> Floats:
    """Multiply each answer's predicted chances by its group's liking for each level.

    A liking is how often the group's other answers gave the level, divided by how often they were
    predicted to.
    """
    both = (given.astype(float), predicted)
    seen, expected = (sums(group, rows, group.max() + 1)[group] - rows for rows in both)
    chances = predicted * (seen + 1) / (expected + 1)
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))
