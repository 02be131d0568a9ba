"""`crowdqa aggregate` writes the consensus of a file of labels."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from inference.fitting import QuestionModel
from inference.kinds.protocol import Estimator, TaskEstimate
from inference.sources.predictions import HeldPredictions

from ..formats import TaskRecord
from ..formats.column_types import value_of
from ..formats.write.tables import rounded
from ..kinds import KINDS, Question
from ..kinds.choice.question import Choice
from . import files, learner, predictions, region_output
from .aggregate_choices import aggregate_choices, note_recalibration
from .common import add_reading_options, progress_bar, write_table
from .kind_options import add_kind_options, check_kind_options
from .labelled_file import load_with_gold
from .second_file import add_file_options

_COLUMNS = ("task", "label", "confidence", "labels")
_WORKER_COLUMNS = ("worker", "labels", "accuracy", "bias", "adds_nothing")


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "crowdqa aggregate", description="Write the consensus of a file of labels as CSV."
    )
    parser.add_argument(
        "file",
        type=Path,
        help="task,worker,label rows, or another tool's export; - for standard input",
    )
    add_kind_options(parser)
    parser.add_argument("--model", choices=("crowd", "paper", "majority"), default="crowd")
    parser.add_argument(
        "--quiz", action="store_true", help="each task has options of its own, not shared classes"
    )
    parser.add_argument(
        "--gold",
        type=Path,
        metavar="FILE",
        help="task,label rows with known answers to random tasks, which recalibrate confidence",
    )
    add_file_options(parser, "gold")
    about = "task,text rows, for the learner or for a kind that reads them"
    parser.add_argument("--texts", type=Path, metavar="FILE", help=about)
    add_file_options(parser, "texts")
    learner.add_options(parser)
    predictions.add_options(parser)
    files.add_output(parser)
    region_output.add_option(parser)
    parser.add_argument(
        "--workers", type=Path, metavar="FILE", help="also write each worker's ability here"
    )
    add_reading_options(parser)
    return parser


def main(arguments: list[str]) -> None:
    parser = _parser()
    given = parser.parse_args(arguments)
    check_kind_options(parser, given, "model", "quiz")
    region_output.check_option(parser, given)
    learner.check_options(parser, given)
    if learner.is_wanted(given) and given.model != "crowd":
        parser.error(f"the learner needs --model crowd, and not {given.model}")
    if given.workers and given.model == "majority":
        parser.error("--workers needs a model that learns abilities, which majority does not")
    if given.predictions and given.model != "crowd":
        parser.error(f"--predictions needs --model crowd, and not {given.model}")
    with files.plain_errors("aggregate"):
        # Single choices come in the largest files, so they stay in arrays from end to end.
        (aggregate_choices if KINDS[given.kind] is Choice else _aggregate)(given)


def _aggregate(given: Namespace) -> None:
    """Fit the labels with their question's estimator, and write the results."""
    labelled = load_with_gold(given.file, given)
    question, records, predicted = labelled.question, labelled.dataset.tasks, labelled.predicted
    material = learner.Material.load(given, records) if learner.is_wanted(given) else None
    if material:
        records.update({key: TaskRecord(key) for key in material.keys if key not in records})
    # Tasks are numbered by name, so that the order of the rows changes no result.
    keys = sorted(records)
    tasks = labelled.tasks(keys, with_gold=True)
    held = HeldPredictions.by_key(keys, labelled.predictions) if predicted or material else None
    model = QuestionModel(question.estimator(), predictions=held)
    with progress_bar() as bar:
        bar.add_task(f"Fitting {len(labelled.dataset.labels):,} labels", total=None)
        if not model.fit(tasks):
            files.note("The fit had not converged when it stopped, so confidences are approximate.")
    if material and held:
        material.teach(model, keys, held)
        model.fit_sources()
    details, ids = _detail_columns(question), list(tasks)
    note_recalibration(
        model.recalibrate_by_gold(lambda at, label: labelled.is_right(keys[at], label))
    )
    # Findings cost more than the estimator's own results, which they often only repeat.
    findings = model.findings(ids) if held or model.recalibrations else []
    results = [finding.estimate for finding in findings] or model.estimator.results(ids)
    if predicted and (report := model.report()):
        predicted.tell(report)
    if held:
        for result, finding, task in zip(results, findings, tasks.values(), strict=True):
            basis = predictions.rests_on(finding.aided, result.labels, task.gold is not None)
            result.details["rests_on"] = basis
        details.append("rests_on")
    found = dict(zip(keys, results, strict=True))
    extras = list({name: None for task in records.values() for name in task.extra})
    columns = [*_COLUMNS, *details]
    classes = files.classes_of_extras(labelled.dataset, columns)
    columns += [f"extra.{name}" if name in columns else name for name in extras]
    rows = (
        (
            key,
            *_result_cells(question, found[key], details),
            *map(value_of, map(task.extra.get, extras)),
        )
        for key, task in records.items()
    )
    if given.format:
        region_output.write(given, question, records, {key: found[key].label for key in keys})
    else:
        write_table(given.output, columns, rows, classes=classes)
    if given.workers:
        write_table(given.workers, _WORKER_COLUMNS, _worker_rows(model.estimator, labelled.workers))


def _detail_columns(question: Question) -> list[str]:
    """Return the details of all the kind's variants, so that no column depends on the data."""
    variants = [kind for kind in KINDS.values() if kind.kind == question.kind]
    return list({name: None for kind in variants for name in kind.columns})


def _result_cells(question: Question, result: TaskEstimate, details: Sequence[str]) -> list[object]:
    label = None if result.label is None else question.cell_format.written(question, result.label)
    own = [_rounded(result.details.get(name)) for name in details]
    return [label, rounded(result.confidence), result.labels, *own]


def _rounded(detail: object) -> object:
    """Round every number in a detail, which may be any JSON value."""
    if isinstance(detail, dict):
        return {name: _rounded(part) for name, part in detail.items()}
    if isinstance(detail, list):
        return list(map(_rounded, detail))
    return rounded(detail) if isinstance(detail, float) else detail


def _worker_rows(estimator: Estimator, workers: Sequence[str]) -> Iterator[tuple[object, ...]]:
    skills = estimator.skills()
    for number, name in enumerate(workers):
        skill = skills[number]
        yield name, skill.labels, rounded(skill.accuracy), rounded(skill.bias), skill.adds_nothing
