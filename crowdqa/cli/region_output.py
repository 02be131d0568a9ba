"""The option --format, which writes merged spans or boxes for another tool."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

from ..formats import Media, TaskRecord
from ..formats.errors import Notes
from ..formats.media import shown_size
from ..formats.write.regions import REGION_FORMATS, Marked, Picture, region_chunks
from ..formats.write.regions.marked import CONSENSUS
from ..kinds import Question
from . import files
from .common import write_chunks


def add_option(parser: ArgumentParser) -> None:
    about = "write spans or boxes for another tool; with -o FILE.zip, with any pictures"
    parser.add_argument("--format", choices=REGION_FORMATS, help=about)


def check_option(parser: ArgumentParser, given: Namespace) -> None:
    given.format = given.format or format_of(given.output)
    if given.format and given.kind not in (kinds := REGION_FORMATS[given.format].kinds):
        parser.error(f"the format {given.format} needs --kind {' or '.join(kinds)}")


def format_of(path: Path | None) -> str | None:
    """Return the format that a file's ending names, as .conll does."""
    name = path.suffix[1:].lower() if path else ""
    return name if name in REGION_FORMATS else None


def write(
    given: Namespace, question: Question, tasks: Mapping[str, TaskRecord], labels: Mapping[str, Any]
) -> None:
    """Write each task's merged regions, and report whatever the format can't hold."""
    marked = (
        Marked(
            key, {CONSENSUS: labels[key]}, task.text, task.extra, task.image, _picture(task.media)
        )
        for key, task in tasks.items()
        if labels[key] is not None
    )
    notes, zipped = Notes(), bool(given.output) and given.output.suffix.lower() == ".zip"
    write_chunks(given.output, region_chunks(given.format, marked, question, notes, zipped=zipped))
    for note in notes.as_list():
        files.note(note)


def _picture(file: Media | None) -> Picture | None:
    if file is None or file.kind != "image":
        return None
    return Picture(
        PurePath(file.name).suffix, lambda: shown_size(file.read()), lambda: [file.read()]
    )
