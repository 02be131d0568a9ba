"""Reading options, progress bars and output, which all commands share. They need no Django."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from ..formats import WRITERS, Options
from ..formats.errors import flag_of
from ..formats.write.writers import writer
from .mapping_option import AddMapping, load_mapping

# These options are only for imports into a project, since only a project has several questions.
SITE_OPTIONS = ("answer_columns",)


def add_reading_options(parser: ArgumentParser, without: Sequence[str] = SITE_OPTIONS) -> None:
    group = parser.add_argument_group(
        "reading the file", "Needed only where a message asks for one."
    )
    for option in fields(Options):
        if option.name in without:
            continue
        settings = dict(option.metadata)
        if settings.pop("flag", False):
            settings["action"] = "store_true"
        elif option.name == "mapping":
            about = "A file of JSON, as `crowdqa inspect` prints it, or that JSON itself."
            settings = {
                "action": AddMapping,
                "type": load_mapping,
                "metavar": "FILE",
                "help": about,
            }
        group.add_argument(flag_of(option.name), **settings)


def progress_bar() -> Progress:
    """Return a progress bar on standard error, which is shown only in a terminal."""
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn())
    return Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )


def write_table(
    path: Path | None,
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    kind: str | None = None,
    classes: Mapping[str, Sequence[str]] | None = None,
) -> None:
    """Write a table to a file, or to standard output if there is no path.

    Unless `kind` gives the format, it follows the path's suffix, and is CSV by default. `classes`
    has the names in each column that Parquet is to hold as a Hugging Face ClassLabel.
    """
    kind = kind or (path.suffix[1:].lower() if path else "csv")
    write_chunks(path, writer(kind if kind in WRITERS else "csv", classes or {})(columns, rows))


def write_chunks(path: Path | None, chunks: Iterable[bytes]) -> None:
    if path is None:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    elif path.exists() and not path.is_file():
        with path.open("wb") as device:
            device.writelines(chunks)
    else:
        # Write to a temporary file first, so that an earlier result survives if this one fails half
        # way.
        draft = path.with_name(f".{path.name}.partial")
        try:
            with draft.open("wb") as file:
                file.writelines(chunks)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
