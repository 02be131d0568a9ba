"""Fitting a file's answers with any kind's estimator, and writing the results."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from inference.fitting import QuestionModel
from inference.kinds.protocol import Estimator, Result, Task
from inference.kinds.scales import Prediction
from inference.sources.predictions import HeldPredictions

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
    held = HeldPredictions.by_key(list(task_ids), predictions) if predicted else None
    model = QuestionModel(estimator, predictions=held)
    with progress_bar() as bar:
        bar.add_task(f"Fitting {len(labels):,} labels", total=None)
        if not model.fit(tasks):
            files.note("The fit had not converged when it stopped, so confidences are approximate.")
    numbers = [task_ids[key] for key in dataset.tasks]
    if not (predicted and (report := model.report())):
        results = estimator.results(numbers)
    else:
        predicted.tell(report)
        findings = model.findings(numbers)
        results = [finding.estimate for finding in findings]
        for number, finding in zip(numbers, findings, strict=True):
            result, known = finding.estimate, tasks[number].gold is not None
            result.details["rests_on"] = rests_on(finding.aided, result.labels, known)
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
