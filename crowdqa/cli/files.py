"""Load input files and report their problems, for the commands that work on files alone."""

import io
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ..formats import Dataset, Options, TaskRecord, read
from ..formats.errors import Note, Spelling, as_flags, prefixed_errors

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


def report(path: Path, notes: Iterable[str], spell: Spelling = as_flags) -> None:
    for message in notes:
        note(f"{path.name}: {message.advised(spell) if isinstance(message, Note) else message}")


def opener(path: Path) -> Opener:
    """Return a function that gives the source afresh on each call. "-" is standard input."""
    return partial(io.BytesIO, sys.stdin.buffer.read()) if str(path) == "-" else lambda: path


def classes_of_extras(dataset: Dataset, taken: Collection[str]) -> dict[str, list[str]]:
    """Return the classes of each extra column that is a ClassLabel, by its name in the output."""
    extras = dataset.classes.keys() & dataset.mapping.having("extra")
    return {f"extra.{name}" if name in taken else name: dataset.classes[name] for name in extras}


def load_texts(path: Path, options: Options, spell: Spelling = as_flags) -> list[TaskRecord]:
    with prefixed_errors(f"{path.name}: "):
        dataset = read(opener(path)(), expect="tasks", options=options)
    if not dataset.mapping.having("text") and not any(t.text for t in dataset.tasks.values()):
        raise ValueError(f"{path.name} has no column of texts. Head it 'text'.")
    report(path, dataset.notes, spell)
    return list(dataset.tasks.values())
