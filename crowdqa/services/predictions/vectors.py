"""Storing and reading tasks' vectors, whether the site's encoder or the user made them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import timedelta
from functools import partial
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from inference.arrays import Records

from ...conf import config
from ...db import statistics
from ...db.bulk import batched, upsert
from ...db.lookups import OneOf
from ...db.paging import PAGE, paged
from ...db.transactions import turn
from ...formats.errors import listed
from ...formats.vectors import VectorFile
from ...models import NearDuplicate, Project, Task, Vector, VectorSet
from ..background import wakeups
from ..errors import ConflictError, InvalidError, checking

_HALF = np.dtype("<f2")
# The job waits this long for the next part of an upload, so that it never starts on half a file.
_UPLOAD_WAIT = timedelta(seconds=10)


class Loaded(NamedTuple):
    task_ids: list[int]  # They are in rising order.
    vectors: Records


class Given(NamedTuple):
    stored: int
    missing: int  # How many of the project's tasks still have no vector.


def set_of(project: Project) -> VectorSet:
    """Return the project's VectorSet as it is now, or an unsaved one if it has none."""
    return VectorSet.objects.filter(project=project).first() or VectorSet(project=project)


def with_stamps(projects: QuerySet[Project]) -> Iterator[tuple[Project, str]]:
    """Yield each project with a text that changes whenever its vectors need attention.

    The job has work to do while that differs from the `stamp` that it stored.
    """
    newest = Task.objects.filter(project=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    rows = projects.select_related("ledger", "vector_set").annotate(newest=Subquery(newest))
    for project in rows:
        stored = getattr(project, "vector_set", None) or VectorSet()
        origin = "" if stored.own else config().ENCODER
        yield project, f"{project.ledger.tasks} {project.newest} {stored.edits} {origin}"


def write(
    project: Project, task_ids: Sequence[int], vectors: Records, cut: Collection[int] = ()
) -> None:
    """Store a vector for each task. `cut` has the tasks whose texts were too long."""
    scales = np.abs(vectors).max(axis=1)
    numbers = (vectors / np.where(scales > 0, scales, 1)[:, None]).astype(_HALF)
    rows = (
        (pk, project.pk, row.tobytes(), scale, pk in cut)
        for pk, row, scale in zip(task_ids, numbers, scales.tolist(), strict=True)
    )
    names = ("task", "project", "numbers", "scale", "cut")
    upsert(Vector, names, rows, unique=names[:1], update=names[2:])
    statistics.refresh(Vector)


def pages(project: Project, dimensions: int) -> Iterator[tuple[list[int], Records, Records]]:
    """Yield the stored vectors a page at a time, as their tasks, numbers and scales."""
    rows = paged(project.vectors.all(), ("pk", "numbers", "scale"))
    # A vector of another length has replaced the rest since the caller looked.
    fitting = (row for row in rows if len(row[1]) == dimensions * _HALF.itemsize)
    for page in batched(fitting, PAGE):
        ids, numbers, scales = zip(*page, strict=True)
        yield list(ids), unpacked(b"".join(numbers)).reshape(-1, dimensions), np.array(scales)


def unpacked(numbers: bytes) -> Records:
    return np.frombuffer(numbers, _HALF)


def load(project: Project, dimensions: int, heartbeat: Callable[[], None]) -> Loaded:
    """Read all the vectors. They keep their proportions, and the largest number is at most 1."""
    found = []
    for page in pages(project, dimensions):
        found.append(page)
        heartbeat()
    largest = max((scales.max() for *_, scales in found), default=0) or 1
    task_ids = [pk for ids, *_ in found for pk in ids]
    vectors, end = np.empty((len(task_ids), dimensions), np.float16), len(task_ids)
    while found:  # Each page is freed once it has been copied.
        ids, numbers, scales = found.pop()
        vectors[end - len(ids) : end] = numbers * (scales / largest).astype(np.float32)[:, None]
        end -= len(ids)
    return Loaded(task_ids, vectors)


def give(*, project: Project, file: VectorFile) -> Given:
    """Store the user's own vectors. From then on the project uses no encoder.

    All are checked before any is stored. A task's earlier vector is replaced.
    """
    if not project.traits.closes_tasks:
        raise ConflictError("A test has no learner, so it takes no vectors.")
    ids = dict(paged(project.tasks.all(), ("key", "pk")))
    with checking("vectors"):
        keys = file.keys(list(ids))
    if unknown := [key for key in keys if key not in ids]:
        problem = f"The project has no task {listed(unknown, 5)}."
        raise InvalidError("task", problem, keys.index(unknown[0]))
    VectorSet.objects.get_or_create(project=project)
    row = VectorSet.objects.filter(project=project)
    for batch in batched(range(len(keys)), PAGE):
        with turn():
            _take_over(project, row.select_for_update().get(), file.vectors.shape[1])
            still = Task.objects.filter(OneOf(F("id"), [ids[keys[at]] for at in batch]))
            present = set(still.values_list("pk", flat=True))
            kept = [at for at in batch if ids[keys[at]] in present]
            write(project, [ids[keys[at]] for at in kept], file.vectors[kept])
            _restart(row, locked_until=timezone.now() + _UPLOAD_WAIT)
    done = project.vectors.count()
    # If some tasks still lack a vector, another request may be about to bring it.
    row.update(done=done, wanted=len(ids), **({} if done < len(ids) else {"locked_until": None}))
    transaction.on_commit(partial(wakeups.wake, project.pk, wakeups.EMBED))
    return Given(len(keys), max(len(ids) - done, 0))


def _take_over(project: Project, stored: VectorSet, dimensions: int) -> None:
    """Make room for the user's vectors of this length, or refuse them."""
    if not stored.own:
        _clear(project, own=True, dimensions=dimensions)
    elif stored.dimensions != dimensions:
        raise InvalidError(
            "vectors",
            f"These have {dimensions:,} numbers each, and the project's have "
            f"{stored.dimensions:,}. To change to another encoder, first remove the old vectors.",
        )


@transaction.atomic
def remove_own(*, project: Project) -> None:
    """Delete the user's own vectors. The site's encoder then takes their place."""
    if VectorSet.objects.select_for_update().filter(project=project, own=True).first():
        _clear(project)


def _clear(project: Project, *, own: bool = False, dimensions: int = 0) -> None:
    blank = {"encoder": "", "problem": "", "retry_at": None, "done": 0, "cut": 0}
    _restart(VectorSet.objects.filter(project=project), own=own, dimensions=dimensions, **blank)
    project.vectors.all().delete()
    NearDuplicate.objects.filter(project=project).delete()


def _restart(row: QuerySet[VectorSet], **fields: object) -> None:
    """Stop the job, and keep the learner from training until the job has run again."""
    changes = {"fence": F("fence") + 1, "edits": F("edits") + 1, "stamp": "", "locked_until": None}
    row.update(**changes | fields)


def forget_computed(*, project: Project) -> None:
    """Delete the vectors that the encoder made, since every task now has another text."""
    if VectorSet.objects.select_for_update().filter(project=project, own=False).first():
        _clear(project)


def forget(*, project: Project, task_ids: Collection[int], own: bool) -> None:
    """Delete the vectors of tasks that were edited, if they are the user's `own`, or if not."""
    row = VectorSet.objects.filter(project=project, own=own)
    # This also waits for a job that is storing vectors of the old texts.
    if task_ids and row.update(edits=F("edits") + 1):
        ids = list(task_ids)
        Vector.objects.filter(OneOf(F("task"), ids)).delete()
        NearDuplicate.objects.filter(Q(OneOf(F("task"), ids)) | Q(OneOf(F("other"), ids))).delete()


def check_restored(*, project: Project) -> None:
    """Raise ValueError if the vectors that came from an archive are damaged."""
    dimensions, whole = set_of(project).dimensions, 0
    for _, numbers, scales in pages(project, dimensions):
        whole += int((np.isfinite(numbers).all(axis=1) & np.isfinite(scales)).sum())
    if whole != project.vectors.count():
        raise ValueError("A vector has the wrong length, or a number that is not finite.")


def revisit(*, project: Project) -> None:
    """Have the job choose the first tasks again."""
    VectorSet.objects.filter(project=project).update(edits=F("edits") + 1)


def try_again(*, project: Project) -> None:
    """Have the job try to load the encoder now, after it has failed to."""
    VectorSet.objects.filter(project=project).exclude(problem="").update(retry_at=timezone.now())
