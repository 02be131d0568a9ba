"""How a project ends when its tasks can't all close: the team runs out, or a requester says so.

A task is *stuck* once everyone who may have it and is able to work has seen it. That alone proves
nothing, since the first of a crowd may do every task before the second arrives. So the team counts
as *complete* only when every open task is stuck and nobody has joined or answered for the project's
waiting time. Stuck tasks then close, and a newcomer opens them again.
"""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, F, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from ...db import locks
from ...db.bulk import batched
from ...db.lookups import OneOf
from ...models import (
    Assignment,
    Consensus,
    Label,
    ModelState,
    PersonalLink,
    Project,
    Sitting,
    Worker,
)
from ...models.worker import in_audiences
from ..errors import ConflictError
from ..events import announcements
from . import caps, changes, seen

# With more available workers than this, it is assumed that some are left for every task.
_LARGEST_TEAM = 30


class FinishCounts(NamedTuple):
    closed: int  # The number of tasks that the finish closed at their best answer.
    unlabelled: int  # The number of tasks left with no answer.


def is_finished(project: Project) -> bool:
    """Return whether a requester finished the project, or it has tasks and none is open.

    A test never finishes.
    """
    if not (project.traits.closes_tasks and project.ledger.tasks):
        return False
    # The ordering makes the database use the index of open tasks, and not a scan.
    still_open = project.consensuses.filter(closed="").order_by("-priority", "-need")
    return project.finished_at is not None or not still_open.values_list("pk")[:1]


def stranded(project: Project) -> int:
    """Count the tasks that have no answer and go to nobody, because the project was finished."""
    if project.finished_at is None:
        return 0
    return project.consensuses.filter(closed="", labels=0, task__gold_count=0).count()


def warnings(project: Project) -> list[str]:
    """Return what someone who has just added tasks must be told, if they will go to nobody."""
    if not (count := stranded(project)):
        return []
    tasks = "1 task that has" if count == 1 else f"{count:,} tasks that have"
    return [f"The project is finished, so nobody gets the {tasks} no label until it is reopened."]


def next_departure(project: Project) -> datetime | None:
    """Return when the team will next shrink, because some workers' invitation ends."""
    invited = project.workers.filter(invited_until__gt=timezone.now())
    return invited.order_by("invited_until").values_list("invited_until", flat=True).first()


def team(project: Project) -> list[int] | None:
    """Return the ids of the workers able to work, or None if they are too many to be a team."""
    return _if_few(list(_present(project).values_list("pk", flat=True)[: _LARGEST_TEAM + 1]))


def teams(project: Project) -> defaultdict[int, list[int] | None]:
    """Return the team that may have each audience's tasks. That of unassigned tasks is under 0."""
    members, present = defaultdict[int, list[int]](list), _present(project)
    others = present.filter(audiences__isnull=True).values("pk")[: _LARGEST_TEAM + 1]
    rows = present.filter(Q(audiences__isnull=False) | Q(pk__in=others))
    for pk, audiences in rows.values_list("pk", "audiences"):
        for audience in [0] if audiences is None else audiences:
            members[audience].append(pk)
    return defaultdict(list, {audience: _if_few(ids) for audience, ids in members.items()})


def _present(project: Project) -> QuerySet[Worker]:
    # Those known only from an import will never come. Those whom a requester let in are expected.
    invited = PersonalLink.objects.filter(worker=OuterRef("pk"), own=False)
    expected = Q(last_seen__isnull=False) | Q(user__isnull=False) | Q(Exists(invited))
    able = caps.available_workers(project.pk, caps.limit(project.worker_cap))
    return able.filter(expected, revoked=False)


def _if_few(ids: list[int]) -> list[int] | None:
    return ids if len(ids) <= _LARGEST_TEAM else None


def stuck_among(project: Project, task_ids: list[int]) -> set[int]:
    """Return those of the tasks that everyone who may have them has answered or skipped."""
    if not task_ids or not any((found := teams(project)).values()):
        return set()
    by_audience = defaultdict(list)
    rows = Consensus.objects.filter(OneOf(F("task"), task_ids))
    for pk, audience in rows.values_list("pk", "audience"):
        by_audience[audience].append(pk)
    return {
        pk
        for audience, own in by_audience.items()
        if (members := found[audience])
        for pk in _seen_by_all(members, own, in_hand=False)
    }


def stuck_count(project: Project, open_tasks: int) -> int:
    """Count the open tasks that everyone who may have them has answered, skipped or leased."""
    found, assigned = teams(project), project.consensuses.filter(closed="", audience__gt=0)
    counts = dict(assigned.values_list("audience").annotate(count=Count("*")))
    counts[0] = open_tasks - sum(counts.values())
    return sum(stuck_in(project, pk, found[pk], count) for pk, count in counts.items() if count > 0)


def stuck_in(project: Project, audience: int, members: list[int] | None, open_tasks: int) -> int:
    """Count the stuck tasks among an audience's open ones. `members` is its team."""
    if not members:
        return 0 if members is None else open_tasks
    still_open = project.consensuses.filter(in_audiences([audience]), closed="")
    unanswered = Assignment.objects.filter(worker__in=members, state__in=["leased", "skipped"])
    # The few tasks that someone holds or skipped are looked at one by one, and the rest counted.
    few = unanswered.filter(task__in=still_open.values("pk")).values("task")
    rest = still_open.filter(labels__gte=len(members)).exclude(pk__in=few)
    for worker in members:
        rest = rest.filter(
            Exists(Label.objects.filter(task=OuterRef("pk"), worker=worker, complete=True))
        )
    return len(_seen_by_all(members, [row["task"] for row in few], in_hand=True)) + rest.count()


def _seen_by_all(members: list[int], task_ids: list[int], *, in_hand: bool) -> set[int]:
    counts = Counter(task for task, _ in seen.pairs(task_ids, members, in_hand=in_hand))
    return {task for task, workers in counts.items() if workers == len(members)}


def wait_ends_at(project: Project) -> datetime | None:
    """Return when the team will count as complete, if every open task is stuck and stays so."""
    if project.wait_minutes is None or not project.running or not team(project):
        return None
    if any(invitation.is_open for invitation in project.invitations.exclude(quota=None)):
        return None  # A study on Prolific will send more people.
    latest = project.labels.order_by("-pk").values_list("updated_at", flat=True).first()
    if latest is None:
        return None
    joined = project.workers.aggregate(at=Max("joined_at"))["at"]
    return max(latest, joined) + timedelta(minutes=project.wait_minutes)


def team_complete_at(project: Project) -> datetime | None:
    """Return when the team counts as complete, or None while anyone still has a task to do."""
    if (ends_at := wait_ends_at(project)) is None:
        return None
    open_tasks = project.consensuses.filter(closed="").count()
    return ends_at if 0 < open_tasks == stuck_count(project, open_tasks) else None


@transaction.atomic
def wait_again(*, project: Project) -> None:
    """Stop counting the team as complete, and reopen the tasks that ran out of workers."""
    if ModelState.objects.filter(pk=project.pk, team_complete=True).update(team_complete=False):
        changes.restart_job(project_id=project.pk)
        _reopen(project, Consensus.Closed.EXHAUSTED)


@transaction.atomic
def finish(*, project: Project) -> FinishCounts:
    """Take no more answers, and close every labelled task at its best answer."""
    if not project.traits.closes_tasks:
        raise ConflictError("A test has no end of its own. Untick `running` to stop it.")
    Project.objects.filter(pk=project.pk, finished_at=None).update(finished_at=timezone.now())
    locks.advisory(project.pk, shared=False)  # This waits for the answers that are being stored.
    Sitting.objects.held_in(project.pk).stop_clocks()
    changes.restart_job(project_id=project.pk)
    in_hand = Assignment.objects.filter(worker__project=project)
    caps.release(project_id=project.pk, leases=in_hand, state=Assignment.State.EXPIRED)
    still_open, reason = project.consensuses.filter(closed=""), Consensus.Closed.FINISHED.value
    # The job closes those with a label that it has yet to see, so that no old answer is announced.
    behind = project.changes.exclude(task_id=None).values("task_id")
    ready = still_open.exclude(confidence=None, labels=0).exclude(pk__in=behind)
    for batch in batched(list(ready.values_list("pk", flat=True))):
        Consensus.objects.filter(pk__in=batch).update(closed=reason, updated_at=timezone.now())
        announcements.tasks_closed(project=project, task_ids=batch)
    counted = Label.objects.counted().filter(task=OuterRef("pk"))
    undecided = still_open.filter(task__gold_count=0)
    return FinishCounts(
        closed=project.consensuses.filter(closed=reason).count()
        + undecided.filter(Exists(counted)).count(),
        unlabelled=undecided.filter(~Exists(counted)).count(),
    )


@transaction.atomic
def undo_finish(*, project: Project) -> None:
    """Reopen a project that a requester finished, with the tasks that the finish closed."""
    if Project.objects.filter(~Q(finished_at=None), pk=project.pk).update(finished_at=None):
        changes.restart_job(project_id=project.pk)
        _reopen(project, Consensus.Closed.FINISHED)


def _reopen(project: Project, reason: Consensus.Closed) -> None:
    project.consensuses.filter(closed=reason).update(
        closed="", keep_closed=False, updated_at=timezone.now()
    )
