"""A project's spans or boxes in the formats of other tools."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import PurePath
from typing import Any, NamedTuple

from django.db.models import F

from ...db.bulk import batched
from ...db.lookups import OneOf
from ...formats.errors import Notes, quoted
from ...formats.media import shown_size
from ...formats.values import as_text
from ...formats.write.regions import REGION_FORMATS, Marked, Picture, region_chunks
from ...formats.write.regions.marked import CONSENSUS
from ...kinds import Question
from ...models import Label, Project
from .. import snapshots
from ..errors import InvalidError, checking
from ..tasks import media, private_media
from . import exports

_UPLOADED = (
    "crowdqa/"  # This stands before the name of an uploaded file, as it does in the storage.
)
ONLY_FOR_REGIONS = "This is only for the formats of spans and boxes, such as conll or coco."


class LossError(InvalidError):
    """The format can't hold all of the regions. `losses` names those that it would change."""

    def __init__(self, losses: list[str]) -> None:
        advice = "To export the rest, give allow_loss=true."
        super().__init__("allow_loss", " ".join([*losses, advice]))
        self.losses = losses


class Export(NamedTuple):
    table: str
    format: str
    question: Question
    filters: exports.Filters
    zipped: bool  # A zip has the pictures too.

    @property
    def suffix(self) -> str:
        return ".zip" if self.zipped else REGION_FORMATS[self.format].suffix


def formats_of(project: Project) -> list[str]:
    kinds = {question.kind for question in project.form}
    return [name for name, one in REGION_FORMATS.items() if not kinds.isdisjoint(one.kinds)]


def plan(
    project: Project, table: str, name: str, filters: exports.Filters, asked: str = ""
) -> Export:
    """Return the export of one question in the named format, or raise InvalidError."""
    chosen = REGION_FORMATS[name]
    if filters.depth:
        raise InvalidError("depth", f"{chosen.caption} can't be rolled up.")
    with checking("question"):
        among = [project.form.named(asked)] if asked else project.form.questions
    if not (fitting := [question for question in among if question.kind in chosen.kinds]):
        raise InvalidError(
            "format", f"{chosen.caption} needs a question of {' or '.join(chosen.kinds)}."
        )
    if fitting[1:]:
        names = ", ".join(repr(question.name) for question in fitting)
        raise InvalidError("question", f"A file has one question. Choose one of {names}.")
    if table != "consensus" and not (table == "labels" and chosen.has_workers):
        holds = "the consensus or the labels" if chosen.has_workers else "only the consensus"
        raise InvalidError("table", f"{chosen.caption} can hold {holds}.")
    return Export(table, name, fitting[0], filters, zipped=not fitting[0].reads_text)


def chunks(
    project: Project, export: Export, notes: Notes | None = None
) -> Generator[bytes, None, None]:
    """Yield the file. Whatever it can't hold is named in `notes`.

    Without `notes`, nobody would hear of a loss, so that raises LossError before the first chunk.
    """

    def write(found: Project) -> Iterator[bytes]:
        question, size = found.form.by_id[export.question.id], cache(_size)

        def written(notes: Notes, *, with_files: bool) -> Iterator[bytes]:
            tasks = _tasks(found, export, partial(_picture, size, notes, with_files))
            return region_chunks(export.format, tasks, question, notes, zipped=export.zipped)

        if notes is None:
            trial = Notes()
            for _ in written(trial, with_files=False):
                pass
            if losses := trial.as_list():
                raise LossError(list(losses))
        return written(notes or Notes(), with_files=True)

    return snapshots.stream(project, write)


def _tasks(
    project: Project, export: Export, picture: Callable[[str, str], Picture | None]
) -> Iterator[Marked]:
    """Yield the tasks that have an answer to the question."""
    question, filters = (
        export.question,
        replace(export.filters, files_at=f"{_UPLOADED}{project.pk}/"),
    )
    for records in batched(exports.all_consensus(project, filters)):
        answers: dict[str, dict[str, Any]] = defaultdict(dict)
        if export.table == "labels":
            rows = project.labels.counted().filter(
                OneOf(F("task__key"), [r["task"] for r in records])
            )
            fields = "task__key", "worker__name", Label.cell_of(question)
            for key, worker, cell in rows.order_by("pk").values_list(*fields):
                answers[key] |= {worker: question.value(cell)} if cell else {}
        for record in records:
            key, image = record["task"], record["image"] or ""
            label = record["answers"].get(question.name, {}).get("label")
            if export.table == "consensus" and label is not None:
                answers[key] = {CONSENSUS: label}
            if answers[key]:
                extra = {name: as_text(value) for name, value in record["extra"].items()}
                url = "" if image.startswith(_UPLOADED) else image
                own = picture(key, image) if export.zipped else None
                yield Marked(key, answers[key], record["text"] or "", extra, url, own)


def _picture(
    size: Callable[[str], tuple[int, int] | None],
    notes: Notes,
    with_files: bool,
    key: str,
    image: str,
) -> Picture | None:
    """Return a picture that is in the site's storage or in a bucket. A link is never fetched."""
    if not (image.startswith(_UPLOADED) or private_media.is_private(image)):
        return None
    if not size(image):
        notes.add(
            "lost pictures", f"The picture of task {quoted(key)} can't be read, and is left out."
        )
        return None
    return Picture(
        PurePath(image).suffix, partial(size, image), lambda: [_read(image)] if with_files else []
    )


def _read(image: str) -> bytes:
    with suppress(ValueError, FileNotFoundError):
        return private_media.read(image) if private_media.is_private(image) else media.read(image)
    return b""


def _size(image: str) -> tuple[int, int] | None:
    return shown_size(_read(image))
