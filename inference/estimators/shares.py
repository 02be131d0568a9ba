"""The public function that says what share of tasks truly have each label."""

from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any

from ..analysis.shares import Amounts, Measure, Observation, Share, tabulate
from .base import TaskResult


def shares(
    results: Mapping[Any, tuple[Any, float | None] | TaskResult],
    checks: Mapping[Any, Any],
    *,
    groups: Mapping[Any, Any] | None = None,
    level: float = 0.95,
    scale: tuple[float, float] | None = None,
) -> list[Share]:
    """Estimate each label's true share of the tasks, with an interval that has this `level`.

    - `results` maps each task to its label and confidence, as they were before the checks. A label
      that is a list or a set holds a multi-select's picks, and each pick then has a share.
    - `checks` maps a uniform random sample of those tasks to the expert's label, or to None for
      "I can't tell".
    - `groups` maps tasks to their groups. Each group gets rows of its own, after those for all.
    - `scale` gives the two ends of a rating. Labels are then numbers, and the rows hold their mean.
    """
    if scale and not scale[0] < scale[1]:
        raise ValueError(f"scale is a rating's two ends, the lower first, not {scale}.")
    results, checks, groups = dict(results), dict(checks), {} if groups is None else dict(groups)
    if not checks:
        raise ValueError("Shares need checks: an expert's labels for a random sample of the tasks.")
    if strays := [task for task in checks if task not in results]:
        raise ValueError(
            f"{len(strays):,} of the checks are of tasks with no result, such as {strays[0]!r}."
        )
    if groups and not any(task in results for task in groups):
        stray = next(iter(groups))
        raise ValueError(f"The groups are of tasks with no result, such as {stray!r}.")
    sampled: list[Observation] = []
    others: list[Observation] = []
    for task, result in results.items():
        label, confidence = _pair(task, result)
        label, checked, truth = _hashable(label), task in checks, _hashable(checks.get(task))
        group = _hashable(groups.get(task))
        observation = Observation(label, label, confidence, 0, checked, truth, group)
        (sampled if checked else others).append(observation)
    amounts = partial(_rating, Measure("mean", "mean", *scale)) if scale else _picks
    return tabulate(sampled + others, amounts, level=level)


def _pair(task: Any, result: Any) -> tuple[Any, float | None]:
    if isinstance(result, TaskResult):
        return result.label, result.confidence
    try:
        label, confidence = [result] if isinstance(result, str) else result
        return label, None if confidence is None else float(confidence)
    except (TypeError, ValueError):
        raise ValueError(f"Task {task!r} needs a label and a confidence, not {result!r}.") from None


def _hashable(label: Any) -> Hashable:
    """Return a multi-select's picks as a frozen set, and None for the NaN of a data frame."""
    if isinstance(label, list | set):
        return frozenset(label)
    return None if label != label else label


def _picks(label: Hashable) -> Amounts:
    return {Measure("share", one): 1 for one in (label if type(label) is frozenset else [label])}


def _rating(mean: Measure, label: Any) -> Amounts:
    try:
        if mean.least <= float(label) <= mean.most:
            return {mean: float(label)}
    except (TypeError, ValueError):
        pass
    raise ValueError(f"The label {label!r} is not a number from {mean.least:g} to {mean.most:g}.")
