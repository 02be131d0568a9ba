"""Fitting a file's answers with any kind's estimator, and writing the results."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from inference.kinds.protocol import Estimator, Result, Task
from inference.kinds.scales import Prediction

from ...formats import Dataset, TaskRecord
from ...formats.write.tables import rounded
from .. import files
from ..common import progress_bar, write_table
from ..predictions import Predicted, rests_on

_COLUMNS = ("task", "label", "confidence", "labels")
_WORKER_COLUMNS = ("worker", "labels", "accuracy", "bias", "adds_nothing")


def gold_of(dataset: Dataset, answers: Mapping[str, str]) -> dict[str, str]:
    """The gold in the file of labels, overruled by the `answers` of a second file."""
    return {key: task.gold for key, task in dataset.tasks.items() if task.gold} | dict(answers)


def write_consensus(
    given: Namespace,
    estimator: Estimator,
    dataset: Dataset,
    gold: Mapping[str, str],
    *,
    answer_of: Mapping[str, Any],
    details: Sequence[str],
    cell_of: Callable[[Any], object] = lambda label: label,
    predicted: Predicted | None = None,
    predictions: Mapping[str, Mapping[int, Prediction]] = {},
) -> None:
    """`answer_of` turns labels and gold into the estimator's answers, and `cell_of` turns back.

    `predictions` are those of the file `predicted`.
    """
    dataset.tasks.update((key, TaskRecord(key)) for key in predictions if key not in dataset.tasks)
    labels = dataset.labels
    # Numbered by name, so that the order of rows changes no result.
    task_ids = {key: number for number, key in enumerate(sorted(dataset.tasks))}
    worker_ids = {name: number for number, name in enumerate(sorted(set(labels.worker)))}
    answers: dict[str, dict[int, Any]] = {key: {} for key in task_ids}
    for key, worker, label in zip(labels.task, labels.worker, labels.label, strict=True):
        answers[key][worker_ids[worker]] = answer_of[label]
    tasks = {
        number: Task(answers[key], answer_of[gold[key]] if key in gold else None)
        for key, number in task_ids.items()
    }
    with progress_bar() as bar:
        bar.add_task(f"Fitting {len(labels):,} labels", total=None)
        if not estimator.fit(tasks):
            files.note("The fit had not converged when it stopped, so confidences are approximate.")
    numbers = [task_ids[key] for key in dataset.tasks]
    results = estimator.results(numbers)
    if predicted:
        from inference.sources.aided import aided_results  # slow to load

        by_number = {task_ids[key]: given for key, given in predictions.items()}
        aided, report = aided_results(estimator, tasks, by_number)
        predicted.tell(report)
        results = [aided.get(number, own) for number, own in zip(numbers, results, strict=True)]
        for number, result in zip(numbers, results, strict=True):
            known = tasks[number].gold is not None
            result.details["rests_on"] = rests_on(number in aided, result.labels, known)
        details = (*details, "rests_on")
    extras = list({name: None for task in dataset.tasks.values() for name in task.extra})
    columns = [*_COLUMNS, *details]
    columns += [f"extra.{name}" if name in columns else name for name in extras]
    rows = (
        (key, *_cells(result, details, cell_of), *map(task.extra.get, extras))
        for (key, task), result in zip(dataset.tasks.items(), results, strict=True)
    )
    write_table(given.output, columns, rows)
    if given.workers:
        write_table(given.workers, _WORKER_COLUMNS, _worker_rows(estimator, worker_ids))


def _cells(
    result: Result, details: Sequence[str], cell_of: Callable[[Any], object]
) -> list[object]:
    label = None if result.label is None else cell_of(result.label)
    own = [_rounded(result.details.get(name)) for name in details]
    return [label, rounded(result.confidence), result.labels, *own]


def _rounded(detail: float | str | dict[str, float] | None) -> object:
    if isinstance(detail, dict):
        return {name: rounded(share) for name, share in detail.items()}
    return detail if isinstance(detail, str) else rounded(detail)


def _worker_rows(estimator: Estimator, worker_ids: dict[str, int]) -> Iterator[tuple[object, ...]]:
    skills = estimator.skills()
    for name, number in worker_ids.items():
        skill = skills[number]
        yield name, skill.labels, rounded(skill.accuracy), rounded(skill.bias), skill.adds_nothing
