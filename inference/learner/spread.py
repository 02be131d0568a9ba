"""Choose a project's first tasks so that they are spread over its data.

Tasks drawn at random would mostly repeat the common classes. So each next task is the one that
brings the others closest to a chosen task, which is the greedy solution of facility location.
"""

import heapq

import numpy as np

from ..arrays import Singles
from ..text.features import Features
from ..text.heartbeat import no_heartbeat
from .examples import LEAST_TEXTS
from .inputs import Inputs
from .sample import sample

# This many tasks are spread for each class, and at least `_FEWEST`. But they are no more than
# `_MOST`, or one task in `_MOST_OF`.
_FOR_EACH_CLASS, _FEWEST, _MOST, _MOST_OF = 3, 50, 600, 10
# They are chosen from a random sample, since each two tasks in it are compared.
_MOST_COMPARED, _AT_ONCE = 3000, 500


def first_count(tasks: int, classes: int) -> int:
    """Return how many of a project's first tasks are spread."""
    wanted = max(_FOR_EACH_CLASS * classes, _FEWEST)
    return max(min(wanted, _MOST, tasks // _MOST_OF), LEAST_TEXTS)


def first_needs(inputs: Inputs, classes: int) -> dict[int, float]:
    """Return the rows that people should see first, each with its need.

    The needs fall from 2 to just over 1, which is the need of any other fresh task.
    """
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~inputs.is_blank))
    if not len(rows := sample(inputs, rows[:_MOST_COMPARED], scores=1)):
        return {}
    count = min(first_count(len(inputs), classes), len(rows))
    chosen = rows[_covering(_likeness(inputs.take(rows)), count)]
    return dict(zip(chosen.tolist(), (2 - np.arange(count) / count).tolist(), strict=True))


def _likeness(inputs: Inputs) -> Singles:
    """Return the inner product of each two tasks' features."""
    if inputs.projection and inputs.vectors is not None:
        dense = inputs.projection.of(inputs.vectors)
        return np.asarray(dense @ dense.T)
    grams = Features.learn(inputs.texts or (), no_heartbeat)[1][:, :-1]  # The last is the length.
    starts = range(0, len(inputs), _AT_ONCE)
    return np.vstack([(grams[start : start + _AT_ONCE] @ grams.T).toarray() for start in starts])


def _covering(likeness: Singles, count: int) -> list[int]:
    """Return the rows in the order in which they add most to how well all are represented."""
    covered, chosen = np.zeros(len(likeness), np.float32), list[int]()
    # A row's gain only falls as others are chosen, so most gains need never be worked out again.
    waiting = [(-np.inf, row) for row in range(len(likeness))]
    while len(chosen) < count:
        row = heapq.heappop(waiting)[1]
        gain = float((likeness[row] - covered).clip(0).sum())
        if waiting and gain < -waiting[0][0]:
            heapq.heappush(waiting, (-gain, row))
        else:
            chosen.append(row)
            covered = np.maximum(covered, likeness[row])
    return chosen
