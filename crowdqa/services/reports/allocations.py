"""How far assigned tasks have come, and which can't finish because too few people may have them."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count, OuterRef, Q
from django.db.models.lookups import LessThan

from ...db.lookups import count_of
from ...models import Allocation, Consensus, Label, Project, Worker
from ...models.worker import in_audiences
from ..ledger import ending
from ..tasks import audiences, gold


class Standing(NamedTuple):
    """Where one allocation stands."""

    allocation: Allocation
    title: str
    people: list[Worker]
    tasks: int
    open: int
    # This counts the open tasks that can't finish, since too few people who can work may have them.
    short: int
    problem: str  # A sentence that says why, or that the filter can't be read.

    @property
    def closed(self) -> int:
        return self.tasks - self.open


def of(project: Project) -> list[Standing]:
    found = list(project.allocations.order_by("pk").prefetch_related("assignees__worker"))
    if not found:
        return []
    teams = ending.teams(project)
    keys = dict(project.audiences.values_list("pk", "allocations"))
    tally = project.consensuses.filter(audience__gt=0).values_list("audience")
    tasks, still_open, short = Counter[int](), Counter[int](), Counter[int]()
    causes: dict[int, str] = {}
    for audience, count, unfinished in tally.annotate(
        all=Count("*"), open=Count("pk", filter=Q(closed=""))
    ):
        team = teams[audience]
        lacking, cause = _short(project, audience, team, unfinished) if unfinished else (0, "")
        for pk in keys.get(audience, ()):
            tasks[pk] += count
            still_open[pk] += unfinished
            short[pk] += lacking
            causes |= {pk: cause} if lacking else {}

    def standing(one: Allocation) -> Standing:
        people = sorted((row.worker for row in one.assignees.all()), key=lambda own: own.name)
        how_many = "1 task" if short[one.pk] == 1 else f"{short[one.pk]:,} tasks"
        problem = f"{how_many} can't finish: {causes[one.pk]}." if one.pk in causes else ""
        if one.by_filter and audiences.filter_of(one) is None:
            problem = "Its filter names something that is gone, so it covers no new task."
        counts = tasks[one.pk], still_open[one.pk], short[one.pk]
        return Standing(one, title(one), people, *counts, problem)

    return list(map(standing, found))


def left_to_nobody(project: Project) -> int:
    """Count the open, unassigned tasks, if everyone who can work is kept to their assigned ones."""
    if not project.allocations.filter(nothing_else=True).exists() or ending.teams(project)[0] != []:
        return 0
    return project.consensuses.filter(closed="", audience=0).count()


def without_gold(project: Project) -> list[str]:
    """Name those whom no hidden gold checks, because all of it is among tasks they can't have."""
    if not (project.gold_share and project.allocations.exists()):
        return []
    hidden = project.tasks.filter(gold.hidden(project))
    if not (having := set(hidden.values_list("consensus__audience", flat=True).distinct())):
        return []
    able = project.workers.filter(erased=False, revoked=False, paused="")
    at_work = Q(audiences__isnull=False) | Q(last_seen__isnull=False)
    people = able.filter(Q(audiences__isnull=False) if 0 in having else at_work).order_by("name")
    return [one.name for one in people.only("name", "audiences") if having.isdisjoint(one.open_to)]


def title(allocation: Allocation) -> str:
    if not allocation.by_filter:
        return "Selected tasks"
    if allocation.view:
        return allocation.view
    if not allocation.filter:
        return "Every task"
    found = audiences.filter_of(allocation)
    return f"Tasks where {found.describe() if found else allocation.filter}"


def _short(
    project: Project, audience: int, team: list[int] | None, open_tasks: int
) -> tuple[int, str]:
    """Count an audience's open tasks that its team can't finish, and say why."""
    if team is None:
        return 0, ""
    if not team:
        return open_tasks, "none of their people has joined and can work now"
    rows = project.consensuses.filter(in_audiences([audience]), closed="")
    needed = project.max_labels if project.routing == Project.Routing.FIXED else project.min_labels
    if len(team) < needed:
        by_others = Label.objects.counted().filter(task=OuterRef("pk")).exclude(worker__in=team)
        missing = needed - len(team)
        if count := rows.filter(
            Q(labels__lt=missing) | Q(LessThan(count_of(by_others), missing))
        ).count():
            people = "1 person" if len(team) == 1 else f"{len(team)} people"
            return count, f"each needs {needed} labels, and only {people} can work on them"
    if not (count := ending.stuck_in(project, audience, team, open_tasks)):
        return 0, ""
    # A task that is in someone's hands, or whose latest label is not in its result yet, may close.
    busy = Q(task__taken__gt=Consensus.COMPLETE_LABELS)
    count = max(count - rows.filter(busy).count(), 0)
    return count, "all their people have seen them, and the results are not sure enough yet"
