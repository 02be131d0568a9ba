"""Writing a workspace's results. They are worked out first, so that the transaction is short."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import F
from django.utils import timezone

from inference.aptitude import Item
from inference.kinds.protocol import Estimator

from ...db.bulk import batched, upsert
from ...db.lookups import OneOf, adapted
from ...models import Batch, Consensus, Estimate, Project, QuestionSkill
from ..events import announcements
from ..routing import stored_model
from ..tasks import audiences
from . import consensus_rows, item_analysis
from .consensus_rows import ConsensusRow, EstimateRow, TaskRows
from .job_lock import JobLock
from .workspace import Workspace

# A full fit doesn't write a row again if none of its numbers has moved further than this.
_MOVED = 0.002


@dataclass
class Update:
    """What is to be written for some tasks."""

    tasks: dict[int, TaskRows]  # All their new rows, whether or not they need writing.
    items: dict[int, Item]  # In a test, the analysis of each.
    consensuses: list[ConsensusRow] = field(default_factory=list)
    estimates: list[EstimateRow] = field(default_factory=list)
    announced: list[int] = field(default_factory=list)
    # The tasks that open again because the models lost trust, by the batch that lost it.
    reopened: dict[int, list[int]] = field(default_factory=dict)
    awaits_verdict: bool = False  # Whether any of the tasks does. See Finding.awaits_verdict.
    # These three say by how much the project's counts of such tasks change.
    closed: int = 0
    labelled: int = 0
    gold: int = 0


def prepare(workspace: Workspace, task_ids: list[int], *, only_moved: bool = False) -> Update:
    """Work out these tasks' results.

    With `only_moved`, rows that have barely changed are not written again.
    """
    in_test, stored = workspace.project.traits.scores_people, _stored(task_ids)
    items = item_analysis.of(workspace, task_ids) if in_test else {}
    update = Update(consensus_rows.build(workspace, task_ids, stored, items), items)
    for pk, new in update.tasks.items():
        old = stored.get(pk)
        was, now = old.consensus if old else None, new.consensus
        changed = [
            row
            for question, row in new.estimates.items()
            if _estimate_moved(
                old.estimates.get(question) if old else None,
                row,
                workspace.models[question].estimator if only_moved else None,
            )
        ]
        update.estimates += changed
        if changed or not (only_moved and was and _is_much_the_same(was, now)):
            update.consensuses.append(now)
        if now.closed and not (old and _was_announced(workspace, old, new)):
            update.announced.append(pk)
        if new.reopened_by:
            update.reopened.setdefault(new.reopened_by, []).append(pk)
        update.awaits_verdict |= new.awaits_verdict
        update.closed += bool(now.closed) - bool(was and was.closed)
        update.labelled += _has_begun(now) - _has_begun(was)
        update.gold += now.gold_count != (was.gold_count if was else 0)
    return update


def write(lock: JobLock, project: Project, update: Update) -> None:
    """Store the results, and announce the tasks that closed or lost their trust.

    Call it within `lock.writing()`.
    """
    now, names = adapted(timezone.now()), (*ConsensusRow._fields, "updated_at")
    rows = [(*row, now, project.pk) for row in update.consensuses]
    upsert(Consensus, (*names, "project"), rows, unique=["task"], update=names[1:])
    fields = EstimateRow._fields
    estimates = [
        (*row[:-2], json.dumps(row.details), row.state, project.pk) for row in update.estimates
    ]
    upsert(Estimate, (*fields, "project"), estimates, unique=fields[:2], update=fields[2:])
    item_analysis.store(update.items)
    audiences.follow_results(project=project, task_ids=update.tasks.keys())
    for batch in batched(update.announced):
        announcements.tasks_closed(project=project, task_ids=batch)
    for number, task_ids in update.reopened.items():
        failed = Batch.objects.filter(pk=number)
        failed.update(reopened=F("reopened") + len(task_ids), failed_at=timezone.now())
        announcements.tasks_reopened(project=project, task_ids=task_ids)
    if update.closed or update.labelled:
        lock.renew(
            closed_tasks=F("closed_tasks") + update.closed,
            labelled_tasks=F("labelled_tasks") + update.labelled,
        )


def skills(workspace: Workspace, *, is_whole: bool = False) -> None:
    """Store the workers' skills. A whole workspace also drops those who have no labels left."""
    for question in workspace.project.form.inferred:
        held = stored_model.store_skills(question, workspace.models[question.id].estimator)
        if is_whole:
            own = QuestionSkill.objects.filter(worker__project=workspace.project, labels__gt=0)
            own.filter(question=question.id).exclude(OneOf(F("worker"), list(held))).delete()


def _stored(task_ids: list[int]) -> dict[int, TaskRows]:
    among = OneOf(F("task"), task_ids)
    rows = Consensus.objects.filter(among).values_list(*ConsensusRow._fields)
    found = {row[0]: TaskRows(ConsensusRow(*row), {}) for row in rows}
    for row in Estimate.objects.filter(among).values_list(*EstimateRow._fields):
        if task := found.get(row[0]):
            task.estimates[row[1]] = EstimateRow(*row)
    return found


def _was_announced(workspace: Workspace, old: TaskRows, new: TaskRows) -> bool:
    """Return whether the task was closed already, with the same answers."""
    was, now = old.consensus, new.consensus
    if not was.closed:
        return False
    # Without beliefs, its results came from an upgrade or a restore, so refitting them is not
    # announced.
    if not was.beliefs and (was.closed, was.labels) == (now.closed, now.labels):
        return True
    return all(
        consensus_rows.is_same_answer(
            question, _label(old.estimates.get(question.id)), _label(new.estimates[question.id])
        )
        for question in workspace.project.form
    )


def _label(row: EstimateRow | None) -> str:
    return row.label if row else ""


def _has_begun(row: ConsensusRow | None) -> bool:
    return bool(row and (row.labels or row.confidence is not None))


def _estimate_moved(old: EstimateRow | None, new: EstimateRow, judge: Estimator | None) -> bool:
    """Return whether an estimate needs to be written.

    If an estimator is given as `judge` to compare the states, a small change is ignored.
    """
    if old is None:
        return bool(new.labels or new.label or not new.applies)
    if judge is None:
        return old[:-1] != new[:-1] or bytes(old.state) != new.state
    return not (_are_close(old[:-1], new[:-1]) and judge.is_nearly_same(old.state, new.state))


def _is_much_the_same(old: ConsensusRow, new: ConsensusRow) -> bool:
    return _are_close(old[:-1], new[:-1]) and len(old.beliefs) == len(new.beliefs)


def _are_close(old: Iterable[Any], new: Iterable[Any]) -> bool:
    return all(was == now or _is_close(was, now) for was, now in zip(old, new, strict=True))


def _is_close(was: Any, now: Any) -> bool:
    if isinstance(now, dict):
        same_keys = isinstance(was, dict) and was.keys() == now.keys()
        return same_keys and _are_close(map(was.get, now), now.values())
    return isinstance(now, float) and isinstance(was, float | int) and abs(was - now) <= _MOVED
