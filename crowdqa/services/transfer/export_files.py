"""Handing over a whole table of a project, read from one snapshot."""

from collections.abc import Generator, Iterator
from itertools import chain
from typing import Any

from ...db.bulk import batched
from ...formats import WRITERS
from ...models import Project
from .. import snapshots
from . import exports


def chunks(
    project: Project, name: str, extension: str, filters: exports.Filters
) -> Generator[bytes, None, None]:
    """Yield the named table as a file in one of the formats of `WRITERS`."""
    write = WRITERS[extension][1]
    return snapshots.stream(
        project, lambda found: write(*exports.table(found, name, extension, filters))
    )


def consensus_records(project: Project, filters: exports.Filters) -> Iterator[dict[str, Any]]:
    """Yield every task's result, in the order in which the tasks were added."""
    pages = snapshots.stream(project, lambda found: batched(exports.all_consensus(found, filters)))
    return chain.from_iterable(pages)
