"""`crowdqa errors` lists a data set's labels, starting with the likeliest to be wrong."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from inference.engine.encoding import encode
from inference.label_errors import find_errors
from inference.sources.predictions import HeldPredictions

from ..formats import FormatError, Options, read
from ..formats.write.tables import rounded
from . import files, predictions
from .common import add_reading_options, progress_bar, write_table
from .predictions import Predicted

_COLUMNS = ("task", "worker", "label", "suggested", "chance_wrong", "likely_wrong")


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "crowdqa errors", description="List labels, starting with the likeliest to be wrong."
    )
    parser.add_argument("file", type=Path, help="task,label rows, with or without a worker")
    predictions.add_options(parser, required=True)
    parser.add_argument("--quiz", action="store_true", help="each task has options of its own")
    files.add_output(parser)
    add_reading_options(parser)
    return parser


def main(arguments: list[str]) -> None:
    given = _parser().parse_args(arguments)
    with files.plain_errors("errors"):
        with progress_bar() as bar:
            bar.add_task("Weighing the labels", total=None)
            tasks, workers, labels = _labels(given)
            predicted = Predicted.load(given, set(labels), set(tasks))
            predicted.keep(set(tasks))
            possible = predictions.choices_named(said := predicted.by_task())
            predicted.check_choices({name for _, name in possible}, set(labels))
            data = encode((tasks, workers, labels), quiz=given.quiz, possible=possible)
            found = find_errors(data, HeldPredictions.by_key(data.tasks, said))
            wrong, suggested, report = found
        predicted.tell(report)
        if not any(one.useful for one in report.sources.values()):
            raise ValueError(
                "No model agrees with the labels more than by luck. Are the ids the same?"
            )
        likely = found.flagged
        files.note(f"{likely.sum():,} of {len(wrong):,} labels are worth a second look.")
        rows = (
            (
                data.tasks[data.task[at]],
                data.workers[data.worker[at]] or None,
                data.name(data.task[at], data.choice[at]),
                data.name(data.task[at], suggested[at])
                if suggested[at] < data.named[data.task[at]]
                else None,
                rounded(float(wrong[at])),
                bool(likely[at]),
            )
            for at in np.argsort(-wrong, kind="stable")
        )
        write_table(given.output, _COLUMNS, rows)


def _labels(given: Namespace) -> tuple[list[str], list[str], list[str]]:
    """Return each label's task, worker and choice. A file without workers is read as gold is."""
    source, options = files.opener(given.file), Options.among(vars(given))
    try:
        dataset = read(source(), expect="labels", options=options)
    except FormatError:
        if options.worker_column:
            raise
        dataset = read(source(), expect="gold", options=options)
    files.report(given.file, dataset.notes)
    if labels := dataset.labels:
        return list(labels.task), list(labels.worker), list(labels.label)
    given_labels = {key: task.gold for key, task in dataset.tasks.items() if task.gold}
    return list(given_labels), [""] * len(given_labels), list(given_labels.values())
