"""Writing a workspace's results. They are worked out first, so that the transaction is short."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import F
from django.utils import timezone

from inference.aptitude import Item
from inference.routing import snapshot

from ...db.bulk import batched, upsert
from ...db.lookups import OneOf, adapted
from ...models import Consensus, Estimate, Project, SourceSkill, SourceSummary
from ..events import announcements
from . import consensus_rows, item_analysis
from .consensus_rows import EstimateRow, Row
from .engine_part import EnginePart
from .job_lock import JobLock
from .workspace import Workspace

_MOVED = 0.002
_EXACT = ("label", "labels", "closed", "review_reason", "suggested", "basis")
# By task and question.
Estimates = dict[tuple[int, int], EstimateRow]


@dataclass
class Update:
    """What is to be written for some tasks."""

    rows: list[Row] = field(default_factory=list)
    estimates: list[EstimateRow] = field(default_factory=list)
    items: dict[int, Item] = field(default_factory=dict)  # of a test
    announced: list[int] = field(default_factory=list)
    # By how many tasks these change.
    closed: int = 0
    labelled: int = 0
    gold: int = 0


def prepare(workspace: Workspace, task_ids: list[int], *, only_moved: bool = False) -> Update:
    project, update = workspace.project, Update()
    stored = Consensus.objects.filter(OneOf(F("task"), task_ids)).values_list(*Row._fields)
    before, earlier = {row[0]: Row(*row) for row in stored}, _stored_estimates(project, task_ids)
    for new, estimates in consensus_rows.build(workspace, task_ids, before):
        old, was = before.get(new.task), [earlier.get(row[:2]) for row in estimates]
        moved = list(map(_estimate_moved, was, estimates))
        if not (old and only_moved) or any(moved) or _moved(old, new):
            update.rows.append(new)
        for stale, one, has_moved in zip(was, estimates, moved, strict=True):
            update.estimates += [one] if has_moved or (stale and stale.state != one.state) else []
        if new.closed and not (
            old and old.closed and _same_answers(project, old, new, was, estimates)
        ):
            update.announced.append(new.task)
        update.closed += bool(new.closed) - bool(old and old.closed)
        update.labelled += _has_begun(new) - _has_begun(old)
        update.gold += _gold_in(old, was) != _gold_in(new, estimates)
    if isinstance(workspace.main, EnginePart) and project.traits.scores_people:
        update.items = dict(zip(task_ids, workspace.main.items, strict=True))
    return update


def write(lock: JobLock, project: Project, update: Update) -> None:
    """Call it while `lock.writing()`."""
    now, names = adapted(timezone.now()), (*Row._fields, "updated_at")
    rows = [(*row, now, project.pk) for row in update.rows]
    upsert(Consensus, (*names, "project"), rows, unique=["task"], update=names[1:])
    fields, estimates = EstimateRow._fields, [(*row, project.pk) for row in update.estimates]
    upsert(Estimate, (*fields, "project"), estimates, unique=fields[:2], update=fields[2:])
    item_analysis.store(list(update.items), list(update.items.values()))
    for batch in batched(update.announced):
        announcements.tasks_closed(project=project, task_ids=batch)
    if update.closed or update.labelled:
        lock.renew(
            closed_tasks=F("closed_tasks") + update.closed,
            labelled_tasks=F("labelled_tasks") + update.labelled,
        )


def _gold_in(row: Row | None, estimates: Sequence[EstimateRow | None]) -> int:
    closed = [row and row.closed, *(one and one.closed for one in estimates)]
    return closed.count(Consensus.Closed.GOLD)


def _stored_estimates(project: Project, task_ids: list[int]) -> Estimates:
    if project.form.is_plain:
        return {}
    rows = Estimate.objects.filter(OneOf(F("task"), task_ids)).values_list(*EstimateRow._fields)
    return {row[:2]: EstimateRow(*row) for row in rows}


def _same_answers(
    project: Project, old: Row, new: Row, was: list[EstimateRow | None], now: list[EstimateRow]
) -> bool:
    """A score that has barely moved is the same answer, and not worth another webhook."""
    form = project.form
    labels = [(form.main, old.label, new.label)] + [
        (form.by_id[row.question], before.label if before else "", row.label)
        for before, row in zip(was, now, strict=True)
        if row.question != form.main.id
    ]
    return all(a == b or (a and b and question.agrees(a, b)) for question, a, b in labels)


def _has_begun(row: Row | None) -> bool:
    return bool(row and (row.label or row.labels))


def _estimate_moved(old: EstimateRow | None, new: EstimateRow) -> bool:
    if old is None:  # there is none until there is something to say
        return bool(new.labels or new.label or not new.applies)
    if any(getattr(old, name) != getattr(new, name) for name in (*_EXACT, "applies")):
        return True
    if new.confidence is None:  # texts have only a checksum
        return old.state != new.state
    lost_details = new.label and not old.details
    return bool(lost_details) or abs((old.confidence or 0) - (new.confidence or 0)) > _MOVED


def _moved(old: Row, new: Row) -> bool:
    if any(
        getattr(old, name) != getattr(new, name)
        for name in (
            *_EXACT,
            "incomplete_labels",
            "partly_gold",
            "closed_before_upgrade",
            "is_check",
        )
    ):
        return True
    # A stored row's posterior has been through the JSON field, and a new one's has not.
    shares = json.loads(new.posterior)
    if set(old.posterior) != set(shares):
        return True
    was, now = (
        [row.difficulty or 0, row.need, *(posterior[choice] for choice in shares)]
        for row, posterior in ((old, old.posterior), (new, shares))
    )
    if any(abs(a - b) > _MOVED for a, b in zip(was, now, strict=True)):
        return True
    return len(old.belief) != len(new.belief) or not snapshot.nearly_same_task(
        old.state, new.state, 5 * _MOVED
    )


def sources(workspace: Workspace) -> None:
    """After a fit."""
    for table in (SourceSummary, SourceSkill):
        table.objects.filter(project=workspace.project).delete()
    for part in workspace.sources.values():
        for row in part.rows():
            row.save()


def skills(workspace: Workspace) -> None:
    for part in workspace.parts:
        part.store_skills()
