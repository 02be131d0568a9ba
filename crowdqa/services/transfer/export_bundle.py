"""Handing over a project's results in one zip with its tasks' uploaded files."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import PurePath
from typing import Any

from ...formats.write.streamed_zip import zip_chunks
from ...models import Project, Task
from ..tasks import storage
from . import export_files, exports

FOLDER, LOST = "files/", "lost_files.txt"
Entry = tuple[str, Iterable[bytes]]


def chunks(
    project: Project, extension: str, filters: exports.Filters, lost: dict[str, str] | None = None
) -> Generator[bytes, None, None]:
    """Yield a zip of the consensus and the files that its rows name, by paths within the zip.

    It names any files that are not in the storage. They go in `lost` too, with their tasks' ids.
    """
    files: dict[str, str] = {}

    def noting_files(table: exports.Table) -> exports.Table:
        places = [table.columns.index(name) for name in Task.URLS]

        def noted(row: tuple[Any, ...]) -> tuple[Any, ...]:
            for path in (row[at] for at in places if (row[at] or "").startswith(FOLDER)):
                files[f"crowdqa/{project.pk}/{path.removeprefix(FOLDER)}"] = row[0]
            return row

        return table._replace(rows=map(noted, table.rows))

    filters = replace(filters, files_at=FOLDER)
    exports.check(project, "consensus", filters)
    table = export_files.chunks(project, "consensus", extension, filters, through=noting_files)
    # The files are not looked at until the whole table has been written.
    stored = stored_files(files, FOLDER, {} if lost is None else lost)
    with closing(table), closing(stored):
        yield from zip_chunks(chain([(f"consensus.{extension}", table)], stored))


def stored_files(
    files: dict[str, str], folder: str, lost: dict[str, str]
) -> Generator[Entry, None, None]:
    """Yield a zip's entry for each stored file, and then one that names those that are lost.

    `files` has each task's id by its file's name in the storage. The lost ones are put in `lost`.
    """
    for name, key in files.items():
        try:
            file = storage.opened(name)
        except FileNotFoundError:
            lost[name] = key
            continue
        with file:
            yield folder + PurePath(name).name, file.chunks()
    if lost:
        yield LOST, _lines(lost, folder)


def _lines(lost: dict[str, str], folder: str) -> Iterator[bytes]:
    yield b"These files were not in the site's storage, so they are not in this zip.\n"
    for name, key in lost.items():
        yield f"{folder}{PurePath(name).name}, of task {key!r}\n".encode()
