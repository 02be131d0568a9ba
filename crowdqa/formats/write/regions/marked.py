"""The record that every writer of regions takes for a task."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from ...errors import Notes, quoted
from ...media import SUFFIXES, stated_size

Files = Iterator[tuple[str, Iterable[bytes]]]  # Each file's name in a zip, and its content.
CONSENSUS = "consensus"  # This stands in a worker's place, for the merged answer.


class Picture(NamedTuple):
    """An uploaded picture, which is read only when it is needed."""

    suffix: str
    size: Callable[[], tuple[int, int] | None]
    chunks: Callable[[], Iterable[bytes]]


class Marked(NamedTuple):
    key: str
    answers: Mapping[str, list[dict[str, Any]]]  # The regions that each worker marked.
    text: str = ""
    extra: Mapping[str, str] = {}
    url: str = ""
    picture: Picture | None = None
    file_name: str = ""  # `with_pictures` sets this to a name that no other task's picture has.

    @property
    def link(self) -> str:
        """Where a tool finds the picture."""
        return f"images/{self.file_name}" if self.picture else self.url or self.key

    def size(self, notes: Notes, otherwise: str) -> tuple[float, float] | None:
        """Return the picture's size, or add a note that ends with what happens `otherwise`."""
        if size := (self.picture.size() if self.picture else None) or stated_size(self.extra):
            return size
        notes.add(
            "pictures of unknown size",
            f"The size of the picture of task {quoted(self.key)} is not known, so {otherwise}. "
            "Give the task its picture as a file, or the columns image_width and image_height.",
        )
        return None


def with_pictures(tasks: Iterable[Marked], pictures: dict[str, Picture]) -> Iterator[Marked]:
    """Name each task's picture after the task, and collect the uploaded ones by their paths."""
    taken = set[str]()
    for task in tasks:
        own = PurePosixPath(
            re.sub(r"[^\w.-]+", "_", task.key.rpartition("/")[2])[-100:].lstrip(".")
        )
        named = [
            one
            for one in (own, PurePosixPath(task.url.partition("?")[0]))
            if one.suffix.lower() in SUFFIXES
        ]
        suffix = named[0].suffix if named else ".jpg"
        suffix = task.picture.suffix if task.picture else suffix
        stem = first = (own.stem if own in named else own.name) or "picture"
        while stem.casefold() in taken:
            stem = f"{first}-{len(taken)}" if stem == first else f"{stem}_"
        taken.add(stem.casefold())
        task = task._replace(file_name=stem + suffix)
        if task.picture:
            pictures[task.link] = task.picture
        yield task


def as_bytes(value: object) -> bytes:
    """Return a value as JSON in ASCII, which a reader gets right whatever encoding it assumes."""
    return json.dumps(value).encode()


def json_list(values: Iterable[object]) -> Iterator[bytes]:
    yield b"["
    yield from (b",\n"[not at :] + as_bytes(value) for at, value in enumerate(values))
    yield b"\n]"
