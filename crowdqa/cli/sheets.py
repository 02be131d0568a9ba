"""Read a sheet of responses and its answer key, for the commands that work on tests."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from inference.engine.encoding import Encoded, encode

from ..formats import Dataset
from . import files
from .common import add_reading_options
from .second_file import add_file_options, load_with_answers


def add_sheet_arguments(parser: ArgumentParser, name: str, *, needs_key: bool) -> None:
    parser.add_argument(
        "responses",
        type=Path,
        metavar=name,
        help="a row for each person, or task,worker,label rows; - for standard input",
    )
    parser.add_argument(
        "--key",
        type=Path,
        required=needs_key,
        metavar="FILE",
        help="the right answers to some or all of the questions, in a row or a column",
    )
    add_file_options(parser, "key")
    add_reading_options(parser)


def load_sheet(given: Namespace) -> tuple[Dataset, dict[str, str]]:
    """Return the responses, and a key that combines the sheet's own gold with the key's file."""
    dataset, key = load_with_answers(given.responses, given, "key")
    return dataset, {name: task.gold for name, task in dataset.tasks.items() if task.gold} | key


def encode_sheet(dataset: Dataset, key: dict[str, str], *, keyed_only: bool = False) -> Encoded:
    labels = dataset.labels
    kept = [row for row, task in enumerate(labels.task) if not keyed_only or task in key]
    columns = tuple(
        [own[row] for row in kept] for own in (labels.task, labels.worker, labels.label)
    )
    picked = {*zip(labels.task, labels.label, strict=True)}
    if picked.isdisjoint(key.items()) and len(key) > 1:
        files.note("Nobody gave any of the key's answers. Do both files name the choices alike?")
    choices = {name: task.choices for name, task in dataset.tasks.items() if task.choices}
    return encode(columns, quiz=True, gold=key, choices=choices)
