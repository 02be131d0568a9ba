"""Reading a project as it was at one moment, while work on it goes on."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from ..db import snapshots
from ..models import Project
from .errors import ConflictError

_Item = TypeVar("_Item")


@contextmanager
def reading(project: Project) -> Iterator[Project]:
    """Open a snapshot, and give the project as it is in that snapshot.

    Use that copy in the block. The caller's own may have older questions than the rows do.
    """
    with snapshots.reading():
        if not (found := Project.objects.filter(pk=project.pk).first()):
            raise ConflictError("The project has been deleted.")
        yield found


def stream(
    project: Project, read: Callable[[Project], Iterable[_Item]]
) -> Generator[_Item, None, None]:
    """Yield what `read` finds in one snapshot of the project, however slowly it is taken."""

    def read_afresh() -> Iterator[_Item]:
        with reading(project) as found:
            yield from read(found)

    return snapshots.stream(read_afresh)
