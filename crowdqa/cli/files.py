"""Load input files and report their problems, for the commands that work on files alone."""

import io
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ..formats import FormatError, Options, TaskRecord, read

Opener = Callable[[], Path | io.BytesIO]


@contextmanager
def plain_errors(command: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (ValueError, OSError) as error:
        sys.exit(f"crowdqa {command}: {error}")


def add_output(parser: ArgumentParser) -> None:
    formats = "write here: .csv, .jsonl, .xlsx or .parquet"
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help=formats)


def note(message: str) -> None:
    print(f"note: {message}", file=sys.stderr)


def report(path: Path, notes: Iterable[str]) -> None:
    for message in notes:
        note(f"{path.name}: {message}")


def opener(path: Path) -> Opener:
    """Return a function that gives the source afresh on each call. "-" is standard input."""
    return partial(io.BytesIO, sys.stdin.buffer.read()) if str(path) == "-" else lambda: path


def load_texts(path: Path, options: Options | None = None) -> list[TaskRecord]:
    try:
        dataset = read(opener(path)(), expect="tasks", options=options or Options())
    except FormatError as error:
        raise FormatError(f"{path.name}: {error}") from error
    if "text" not in dataset.mapping and not any(task.text for task in dataset.tasks.values()):
        raise ValueError(f"{path.name} has no column of texts. Head it 'text'.")
    report(path, dataset.notes)
    return list(dataset.tasks.values())
