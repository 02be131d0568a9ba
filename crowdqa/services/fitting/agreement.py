"""How far the answers to a task agree, which is stored so that tasks can be found by it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import combinations
from math import comb
from typing import Any

from django.db.models import F

from ...db.lookups import OneOf
from ...kinds import Question
from ...models import Prediction

# Only the commonest answers are compared, since the work grows with the square of their number.
_MOST_COMPARED = 12


def among(question: Question, values: Collection[Any]) -> float | None:
    """Return the share of the pairs of workers who agree, or None if there is no pair."""
    if len(values) < 2 or not question.inferred:
        return None
    first = next(iter(values))
    if all(value == first for value in values):
        return 1.0
    counts = Counter(map(question.cell, values)).most_common(_MOST_COMPARED)
    agreeing = sum(comb(count, 2) for _, count in counts)
    for (one, count), (other, other_count) in combinations(counts, 2):
        agreeing += count * other_count * question.agrees(one, other)
    return agreeing / comb(sum(count for _, count in counts), 2)


def predicted(task_ids: Sequence[int]) -> dict[tuple[int, int], list[str]]:
    """Return the cells of the predictions that count, by task and question."""
    found = defaultdict(list)
    rows = Prediction.objects.counted().filter(OneOf(F("task"), list(task_ids)))
    for task, question, cell in rows.values_list("task", "question", "cell"):
        found[task, question].append(cell)
    return found


def models_differ(question: Question, cells: Collection[str], result: str) -> bool:
    """Return whether any of the models' answers disagrees with a result."""
    return bool(result) and not all(question.agrees(cell, result) for cell in cells)
