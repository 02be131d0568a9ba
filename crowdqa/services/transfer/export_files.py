"""Handing over a whole table of a project, read from one snapshot."""

from collections.abc import Callable, Generator, Iterator
from itertools import chain
from typing import Any

from ...db.bulk import batched
from ...formats.write.writers import writer
from ...models import Project
from .. import snapshots
from . import class_labels, exports


def chunks(
    project: Project,
    name: str,
    extension: str,
    filters: exports.Filters,
    through: Callable[[exports.Table], exports.Table] = lambda table: table,
) -> Generator[bytes, None, None]:
    """Yield the named table as a file in one of the formats of `WRITERS`."""

    def write(found: Project) -> Iterator[bytes]:
        table = through(exports.table(found, name, extension, filters))
        classes: dict[str, list[str]] = {}
        if extension == "parquet" and not filters.depth:  # Branches are not among the classes.
            table, classes = class_labels.applied(found, name, table)
        return writer(extension, classes)(*table)

    return snapshots.stream(project, write)


def consensus_records(project: Project, filters: exports.Filters) -> Iterator[dict[str, Any]]:
    """Yield every task's result, in the order in which the tasks were added."""
    pages = snapshots.stream(project, lambda found: batched(exports.all_consensus(found, filters)))
    return chain.from_iterable(pages)
