"""The job that prepares a project's tasks for the learner. It has a lock of its own.

It computes any vectors that are missing, finds the near duplicates, and chooses the first tasks for
people to see. Each vector is stored soon after it is computed, so a restart loses nearly nothing.
"""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import timedelta
from itertools import chain

import numpy as np
from django.db.models import F, Q
from django.utils import timezone

from inference.analysis.neighbours import near_duplicates

from ...conf import config
from ...db import statistics
from ...db.bulk import WIDE_BATCH, batched, insert, unprepared
from ...db.lookups import OneOf
from ...db.paging import paged
from ...db.transactions import turn
from ...embeddings import Encoder, EncoderError
from ...models import NearDuplicate, Project, Source, Task, Vector, VectorSet
from ..background import detached, wakeups
from ..predictions import text_model, vectors
from . import first_tasks
from .job_lock import JobLock, LostLockError

# After this long the job makes way for others, and joins the back of the queue.
_TURN_SECONDS = 20.0
_TEXTS_AT_ONCE = 200
_RETRY = timedelta(minutes=5)
# A project rests for this many times as long as its last steps took, which read every vector.
_REST = 3


def due(project_id: int | None = None) -> list[int]:
    """Return the ids of the projects whose job has work to do, among all or just one."""
    learning, now = Source.objects.filter(is_text_model=True).values("project"), timezone.now()
    projects = Project.objects.filter(Q(pk__in=learning) | Q(vector_set__own=True))
    projects = projects.exclude(vector_set__locked_until__gt=now)
    found = []
    for project, stamp in vectors.with_stamps(
        projects.filter(pk=project_id) if project_id else projects
    ):
        stored = getattr(project, "vector_set", None) or VectorSet()
        if stored.stamp != stamp or (stored.retry_at and stored.retry_at <= now):
            found.append(project.pk)
    return found


def run(*, project_id: int, paced: bool = False) -> bool:
    """Do a bounded part of the work that is due, and return whether there is more.

    With `paced`, the job wakes whichever job comes next, and rests once it has finished.
    """
    if not (due(project_id) and (lock := JobLock.claim(project_id, VectorSet))):
        return False
    # Read after the claim, since an upload or a change of settings ends any claim made before it.
    for project, stamp in vectors.with_stamps(Project.objects.filter(pk=project_id)):
        with suppress(LostLockError), unprepared():
            more, started = not _compute(lock, project), time.monotonic()
            if more:
                lock.renew(stamp="")
            else:
                _finish(lock, project, stamp)
            lock.release(_REST * (time.monotonic() - started) if paced and not more else 0)
            if paced:
                wakeups.wake(project_id, wakeups.EMBED if more else wakeups.TRAIN)
            return more
    return False


def _compute(lock: JobLock, project: Project) -> bool:
    """Compute missing vectors for one turn, and return whether no more can be computed."""
    stored, name = project.vector_set, config().ENCODER
    if stored.own or not name:
        if stored.encoder:
            _discard(lock, project)
        lock.renew(wanted=project.ledger.tasks if stored.own else 0, problem="", retry_at=None)
        return True
    if stored.retry_at and stored.retry_at > timezone.now() and stored.stamp.endswith(f" {name}"):
        return True
    is_same, plain = stored.encoder == name, text_model.plain(project.tasks.all())
    done = project.vectors.count() if is_same else 0
    lock.renew(done=done, wanted=plain.count(), problem="", retry_at=None)
    # The texts are read as they are needed, or each turn would read all that are left.
    missing = text_model.texts(project, plain.filter(vector=None) if is_same else plain)
    if not (first := next(missing, None)):
        return True
    try:
        encoder = _load(lock, name)
    except EncoderError as error:
        lock.renew(problem=str(error), retry_at=timezone.now() + _RETRY)
        return True
    if not is_same:
        _discard(lock, project)
        lock.renew(encoder=name, dimensions=encoder.dimensions, max_tokens=encoder.max_tokens)
    end = time.monotonic() + _TURN_SECONDS
    for number, texts in enumerate(batched(chain([first], missing), _TEXTS_AT_ONCE)):
        if number and (time.monotonic() > end or detached.is_ending()):
            return False
        _encode(lock, project, encoder, dict(texts))
    return True


def _load(lock: JobLock, name: str) -> Encoder:
    """Load the encoder, and keep the lock for as long as its download takes."""
    with ThreadPoolExecutor(1) as thread:
        loading = thread.submit(Encoder, name, threads=config().ENCODER_THREADS or 1)
        while wait([loading], config().JOB_LEASE_SECONDS / 4).not_done:
            lock.renew()
    return loading.result()


def _discard(lock: JobLock, project: Project) -> None:
    """Delete the vectors of another encoder."""
    lock.renew(encoder="", dimensions=0, stamp="")
    for ids in batched((pk for (pk,) in paged(project.vectors.all(), ("pk",))), WIDE_BATCH):
        with turn(), lock.writing():
            Vector.objects.filter(OneOf(F("task"), ids)).delete()


def _encode(lock: JobLock, project: Project, encoder: Encoder, texts: dict[int, str]) -> None:
    ids, heartbeat = list(texts), lock.heartbeat()
    encoded = encoder.encode(list(texts.values()), lambda done: heartbeat())
    with lock.writing():
        # A task may have been edited or deleted in the meantime.
        now = dict(text_model.texts(project, Task.objects.filter(OneOf(F("id"), ids))))
        rows = [row for row, pk in enumerate(ids) if now.get(pk) == texts[pk]]
        cut = {ids[row] for row in rows if encoded.cut[row]}
        vectors.write(project, [ids[row] for row in rows], encoded.vectors[rows], cut)
        lock.renew(done=F("done") + len(rows))


def _finish(lock: JobLock, project: Project, stamp: str) -> None:
    """Take the steps that need all the vectors, and then let the learner train."""
    before, stored, heartbeat = project.vector_set, vectors.set_of(project), lock.heartbeat()
    if before.stamp == stamp and stored.problem:
        return  # The encoder has failed again, so nothing has changed.
    loaded = vectors.load(project, stored.dimensions, heartbeat)
    first_tasks.choose(project, loaded, heartbeat)
    pairs = np.array(loaded.task_ids, np.int64)[near_duplicates(loaded.vectors, heartbeat)]
    _store_pairs(lock, project, {(a, b) for pair in pairs.tolist() for a, b in (pair, pair[::-1])})
    cut = project.vectors.filter(cut=True).count()
    done = stored.done if stored.problem else len(loaded.task_ids)
    # Until now, `wanted` counted blank texts too, which get no vector.
    wanted = stored.wanted if stored.own or stored.problem else done
    lock.renew(stamp=stamp, cut=cut, done=done, wanted=wanted)


def _store_pairs(lock: JobLock, project: Project, pairs: set[tuple[int, int]]) -> None:
    rows = NearDuplicate.objects.filter(project=project)
    stored = {(task, other): pk for pk, task, other in paged(rows, ("pk", "task", "other"))}
    for ids in batched((pk for pair, pk in stored.items() if pair not in pairs), WIDE_BATCH):
        with turn(), lock.writing():
            NearDuplicate.objects.filter(OneOf(F("id"), ids)).delete()
    for batch in batched(sorted(pairs - stored.keys())):
        with turn(), lock.writing():
            named = Vector.objects.filter(OneOf(F("task"), [pk for pair in batch for pk in pair]))
            still = set(named.values_list("pk", flat=True))
            new = ((project.pk, *pair) for pair in batch if still.issuperset(pair))
            insert(NearDuplicate, ("project", "task", "other"), new)
            statistics.refresh(NearDuplicate)
