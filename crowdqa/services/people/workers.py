"""Finding and creating workers."""

from collections.abc import Collection
from itertools import chain, count
from typing import Any
from unicodedata import normalize

from ...db import queries
from ...db.bulk import batched
from ...db.lookups import is_storable, matching
from ...models import Project, Worker
from ...models.consensus import with_queue
from ...models.validation import MAX_NAME_LENGTH, validate_line
from ..errors import checking


def named(*, project: Project, name: str) -> Worker:
    """Return the project's worker of this name, who is created on first use."""
    with checking("worker"):
        validate_line(name)
    found = [with_queue(*row) for row in queries.objects("worker", project=project.pk, name=name)]
    found = found or list(project.workers.filter(aliases__name=name))
    worker = found[0] if found else project.workers.get_or_create(name=name)[0]
    worker.project = project
    return worker


def find(*, project: Project, name: str) -> Worker | None:
    """Find a worker by their name, or by that of a worker who was merged into them."""
    rows = project.workers.all()
    return matching(rows, name=name).first() or matching(rows, aliases__name=name).first()


def namesake(*, project: Project, name: str) -> Worker | None:
    """Find a worker whose name, or former name, differs at most in letter case and spacing."""
    wanted = _simplified(name)
    # Databases disagree about the letter case of anything but ASCII, so Python compares.
    names = project.workers.values_list("name", "pk"), project.aliases.values_list("name", "worker")
    ids = [pk for taken, pk in chain(*names) if _simplified(taken) == wanted]
    return project.workers.filter(pk__in=ids[:1]).first()


def _simplified(name: str) -> list[str]:
    return normalize("NFKC", name).casefold().split()


def create(*, project: Project, name: str, **details: Any) -> Worker:
    """Create a worker, with a number after the name if that is taken."""
    names = chain([name], (f"{name[: MAX_NAME_LENGTH - 10]} ({number})" for number in count(2)))
    while True:
        if not project.aliases.filter(name=(free := next(names))).exists():
            worker, created = project.workers.get_or_create(name=free, defaults=details)
            if created:
                return worker


def known_ids(*, project: Project, names: Collection[str]) -> dict[str, int]:
    """Return the ids of the workers that `find` would find, by name."""
    ids: dict[str, int] = {}
    for batch in batched(filter(is_storable, names)):
        ids.update(project.aliases.filter(name__in=batch).values_list("name", "worker"))
        ids.update(project.workers.filter(name__in=batch).values_list("name", "pk"))
    return ids


def ids_of(*, project: Project, names: Collection[str]) -> dict[str, int]:
    """Return the ids of the workers with these names, creating any that are new."""
    ids = known_ids(project=project, names=names)
    new = [name for name in names if name not in ids]
    for batch in batched(new):
        Worker.objects.bulk_create(
            [Worker(project=project, name=name) for name in batch], ignore_conflicts=True
        )
    return ids | known_ids(project=project, names=new)
