"""Merging the orders that two people gave to the same questions."""

from collections.abc import Sequence
from itertools import combinations


def merge(mine: Sequence[str], shown: Sequence[str], theirs: Sequence[str]) -> list[str] | None:
    """Return an order with the moves of both, or None if their moves contradict each other.

    Both began from the order `shown`. Two questions trade places if either person made them.
    """
    shared = [key for key in shown if key in mine and key in theirs]
    place = dict.fromkeys(shared, 0)
    for first, second in combinations(shared, 2):
        traded = any(own.index(first) > own.index(second) for own in (mine, theirs))
        place[first if traded else second] += 1
    if len(set(place.values())) < len(shared):  # The moves form a cycle.
        return None
    return with_additions(with_additions(sorted(shared, key=place.__getitem__), theirs), mine)


def with_additions(order: Sequence[str], other: Sequence[str]) -> list[str]:
    """Add the questions that only `other` has, each after all those that it follows there."""
    merged = list(order)
    for at, key in enumerate(other):
        if key not in merged:
            merged.insert(max(map(merged.index, other[:at]), default=-1) + 1, key)
    return merged
