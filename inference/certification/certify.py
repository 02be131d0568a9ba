"""`inference.certify`, which certifies an accuracy by asking an expert about a few tasks."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..estimators.base import TaskResult
from .run import Outcome, Run, Verdict


@dataclass(frozen=True)
class Certified:
    labels: dict[Any, Any]
    # This is False only if the expert could not tell on more tasks than are allowed to be wrong.
    certified: bool
    checked: list[Any]  # The tasks that the expert was asked about, in order.
    corrected: list[Any]
    unclear: list[Any]


def certify(
    results: Mapping[Any, tuple[Any, float | None] | TaskResult],
    ask: Callable[[Any], Any],
    *,
    accuracy: float = 0.95,
    risk: float = 0.05,
    seed: int = 0,
    gold: Mapping[Any, Any] | None = None,
    agrees: Callable[[Any, Any], bool] = operator.eq,
) -> Certified:
    """Ask an expert about a few tasks, until at least `accuracy` of the labels agree with them.

    The probability that this claim is false is at most `risk`, whatever the confidences are.

    - `results` maps each task to its label and confidence.
    - `ask(task)` returns the expert's label, or None for "I can't tell", which counts as wrong.
    - `gold` gives the labels of tasks that are already known. They are never asked about.
    - `agrees(label, answer)` says whether a label is right.
    """
    if not 0 < accuracy <= 1:
        raise ValueError(f"accuracy is a share above 0 and up to 1, such as 0.95, not {accuracy}.")
    if not 0 < risk < 1:
        raise ValueError(f"risk is a chance between 0 and 1, such as 0.05, not {risk}.")
    gold = {} if gold is None else gold
    pairs = {task: _pair(task, result) for task, result in results.items()}
    labels = {task: gold.get(task, label) for task, (label, _) in pairs.items()}
    tasks = [task for task in pairs if task not in gold]
    run = Run(
        [_hashable(labels[task]) for task in tasks],
        np.nan_to_num([pairs[task][1] for task in tasks]),
        gold=len(pairs) - len(tasks),
        accuracy=accuracy,
        risk=risk,
        seed=seed,
    )
    while (number := run.first_wanted) is not None:
        task = tasks[number]
        if (answer := ask(task)) is None:
            run.tell(number, Outcome.UNCLEAR)
        else:
            run.tell(number, Outcome.RIGHT if agrees(labels[task], answer) else Outcome.CORRECTED)
            labels[task] = answer

    def having(*outcomes: Outcome) -> list[Any]:
        return [tasks[number] for number in run.used if run.outcomes[number] in outcomes]

    found = having(*Outcome), having(Outcome.CORRECTED), having(Outcome.UNCLEAR)
    return Certified(labels, run.verdict is Verdict.CERTIFIED, *found)


def _pair(task: Any, result: Any) -> tuple[Any, float]:
    if isinstance(result, TaskResult):
        return result.label, result.confidence
    try:
        label, confidence = [result] if isinstance(result, str) else result
        return label, 0.0 if confidence is None else float(confidence)
    except (TypeError, ValueError):
        raise ValueError(f"Task {task!r} needs a label and a confidence, not {result!r}.") from None


def _hashable(label: Any) -> Any:
    """Return a hashable stand-in for a label, since a multi-select's label may be a list."""
    try:
        hash(label)
    except TypeError:
        return repr(sorted(map(repr, label)))
    return label
