"""Finding the tasks worth a worker's next label, best first."""

from collections.abc import Iterator, Sequence, Set
from datetime import timedelta
from typing import NamedTuple

import numpy as np
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from inference.policy import RIVALS

from ..models import Assignment, Consensus, Label, Project, Task, Worker
from . import beliefs
from .batches import batched

# A worker who asked for work within this time is active, and a plan this young is fresh.
ACTIVE = timedelta(seconds=90)
_SHORTLIST = 40


class Offer(NamedTuple):
    task_id: int
    value: float


def offers(*, worker: Worker, among: Sequence[str] | None = None) -> Iterator[Offer]:
    """The planned queue, then a fresh shortlist. Later ones are looked up only if asked for."""
    project = worker.project
    unseen = open_tasks(project).filter(unseen_by(worker.pk, "task"))
    if among is not None:
        parts = [
            beliefs.candidates(unseen.filter(task__key__in=keys), len(keys))
            for keys in batched(among)
        ]
        yield from _scored(worker, [task for part in parts for task in part])
        return
    yield from _planned(worker, unseen)
    yield from _scored(worker, shortlist(unseen.filter(task__taken__lte=F("labels")), _SHORTLIST))
    # Only then tasks with labels on their way, which may well settle them.
    while busy := shortlist(unseen, _SHORTLIST):
        yield from _scored(worker, busy)
        unseen = unseen.exclude(task__in=[task.task_id for task in busy])


def open_tasks(project: Project) -> QuerySet[Consensus]:
    return Consensus.objects.filter(
        project=project, closed="", task__gold="", task__taken__lt=project.max_labels
    )


def unseen_by(worker_id: int, task: str) -> Q:
    """An expired lease doesn't count, so a worker who comes back can take the task up again."""
    pair = {"task": OuterRef(task), "worker": worker_id}
    assigned = Assignment.objects.filter(**pair).exclude(state=Assignment.State.EXPIRED)
    return Q(~Exists(assigned), ~Exists(Label.objects.filter(**pair)))


def shortlist(
    tasks: QuerySet[Consensus], size: int, without: Set[int] = frozenset()
) -> list[beliefs.Candidate]:
    """The neediest tasks, and a few of the surest, which check a worker best."""
    found: dict[int, beliefs.Candidate] = {}
    for order, wanted in (("-need", size), ("need", size // 2)):
        rows = beliefs.candidates(tasks.order_by(order), wanted + len(without))
        found.update(
            (task.task_id, task) for task in [t for t in rows if t.task_id not in without][:wanted]
        )
        if len(rows) < wanted:
            break
    return list(found.values())


def gold_task(*, worker: Worker, among: Sequence[str] | None) -> int | None:
    """A gold task for the worker, if it is time for one."""
    project = worker.project
    gold = Task.objects.filter(project=project).exclude(gold="")
    known = beliefs.of_workers(project, [_skill(worker)])
    if not beliefs.policy(project).wants_gold(known, np.random.default_rng()):
        return None
    found = list(gold.filter(unseen_by(worker.pk, "pk")).values_list("pk", "key")[:_SHORTLIST])
    allowed = [pk for pk, key in found if among is None or key in among]
    return int(np.random.default_rng().choice(allowed)) if allowed else None


def is_outbid(*, worker: Worker, offer: Offer) -> bool:
    project = worker.project
    if not project.selectivity:
        return False
    rivals = active_workers(project).exclude(pk=worker.pk).filter(offer__gt=0)
    return beliefs.policy(project).turns_away(
        offer.value, np.array(rivals.values_list("offer", flat=True)[:RIVALS])
    )


def active_workers(project: Project) -> QuerySet[Worker]:
    return (
        available_workers(project)
        .filter(last_seen__gt=timezone.now() - ACTIVE)
        .order_by("-last_seen")
    )


def available_workers(project: Project) -> QuerySet[Worker]:
    cap = Q() if project.worker_cap is None else Q(spent__lt=project.worker_cap)
    return Worker.objects.filter(cap, project=project, paused="")


def _planned(worker: Worker, unseen: QuerySet[Consensus]) -> Iterator[Offer]:
    queue = getattr(worker, "queue", None)
    if queue and queue.entries and queue.planned_at > timezone.now() - ACTIVE:
        planned = unseen.filter(task__in=[entry[0] for entry in queue.entries])
        taken_now = dict(planned.values_list("task_id", "task__taken"))
        for task_id, taken, value in queue.entries:
            # Any label since the plan has changed what the task needs.
            if taken_now.get(task_id) == taken:
                yield Offer(task_id, value)


def _scored(worker: Worker, tasks: list[beliefs.Candidate]) -> Iterator[Offer]:
    if tasks:
        values = beliefs.values(worker.project, [_skill(worker)], tasks)[0]
        for row in np.argsort(-values).tolist():
            yield Offer(tasks[row].task_id, float(values[row]))


def _skill(worker: Worker) -> bytes:
    skill = getattr(worker, "skill", None)
    return skill.state if skill else b""
