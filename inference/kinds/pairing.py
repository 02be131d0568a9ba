"""Choose the pairs that teach most about a ranking.

An answer of Fisher information h, about a lead of variance v, teaches about ½·log(1 + h·v) nats.
That favours items that are close and little known. Pairs are taken greedily, and each narrows the
covariance as its answer is expected to, so a batch spreads over the items. This is Bayesian
D-optimal design: Chaloner and Verdinelli, "Bayesian Experimental Design: A Review", 1995.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Ints
from .names import Names
from .ranking import Ranking

# Without a list of candidates, each item may meet this many of those ranked next below it.
_NEIGHBOURS = 100


def choose_pairs(
    ranking: Ranking, count: int, *, among: Sequence[tuple[str, str]] | None = None, seed: int = 0
) -> list[tuple[str, str]]:
    """Return up to `count` pairs to ask about next, the most useful first. `seed` breaks ties.

    Each entry of `among` is chosen at most once. Without that list, any pair may be chosen often.
    """
    rng, items = np.random.default_rng(seed), ranking.items
    if among is None:
        candidates = _neighbours(ranking, rng)
    else:
        position = Names(items, least=0).position
        candidates = np.array([[position(item) for item in pair] for pair in among], np.int64)
        count = min(count, len(among))
    if not len(candidates):
        return []
    left, right = rng.permutation(candidates).T
    covariance = ranking.covariance
    variance = covariance[left, left] + covariance[right, right] - 2 * covariance[left, right]
    information = ranking.information(ranking.scores[left] - ranking.scores[right])
    # The covariance after the pairs so far is `covariance - narrowed.T @ narrowed`.
    narrowed, spent, chosen = np.zeros((count, len(items))), np.zeros(len(left), np.bool_), []
    for turn in range(count):
        best = int(np.where(spent, -np.inf, information * variance).argmax())
        one, other, before = left[best], right[best], narrowed[:turn]
        shared = covariance[one] - covariance[other] - (before[:, one] - before[:, other]) @ before
        narrowed[turn] = shared * np.sqrt(
            information[best] / (1 + information[best] * variance[best])
        )
        variance -= (narrowed[turn, left] - narrowed[turn, right]) ** 2
        spent[best] = among is not None
        chosen.append((items[one], items[other]))
    return chosen


def _neighbours(ranking: Ranking, rng: np.random.Generator) -> Ints:
    order = np.lexsort((rng.random(len(ranking.items)), -ranking.scores))
    gaps = range(1, _NEIGHBOURS + 1)
    return np.concatenate([np.column_stack([order[:-gap], order[gap:]]) for gap in gaps])
