"""Making one worker of two who are the same person."""

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from ...models import Assignment, FormerLabel, Project, Worker
from ..errors import ConflictError, InvalidError
from ..ledger import caps, changes
from ..tasks import audiences, relabelling, saved_views, tasks

# The remaining worker takes these fields from the other, where its own are empty.
_FILLED = ("user_id", "guidelines_read", "last_seen", "paused", "has_comments")
_TESTED = ("tested_by", "tested_ability", "tested_ability_sd")


@transaction.atomic
def merge(*, worker: Worker, into: Worker) -> int:
    """Move everything of `worker`, including what is owed, to `into`, and delete `worker`.

    Where both labelled a task, the label of `into` counts, unless only the other is complete. The
    label that is left over is set aside. Returns the number that were set aside.
    """
    project = into.project
    tasks.lock(project=project)
    pair = project.workers.filter(pk__in=[worker.pk, into.pk])
    _check(project, worker, into, pair)
    caps.release(
        project_id=project.pk,
        leases=Assignment.objects.filter(worker__in=pair),
        state=Assignment.State.EXPIRED,
    )
    twice = worker.labels.filter(task__in=into.labels.values("task"))
    task_ids = list(twice.values_list("task", flat=True))
    lacking = into.labels.filter(
        complete=False, task__in=worker.labels.filter(complete=True).values("task")
    )
    relabelling.set_aside(labels=lacking, reason=FormerLabel.Reason.MERGED)
    relabelling.set_aside(labels=twice, reason=FormerLabel.Reason.MERGED)
    worker, into = pair.get(pk=worker.pk), pair.get(pk=into.pk)
    _move_rows(worker, into)
    saved_views.rename_workers(project_id=project.pk, names={worker.name: into.name})
    totals = _totals(worker, into)
    worker.delete()
    into.alone().update(**totals)
    audiences.follow_people(project=project)
    caps.recount(task_ids=task_ids)
    changes.rebuild(project_id=project.pk)
    return len(task_ids)


def _check(project: Project, worker: Worker, into: Worker, pair: QuerySet[Worker]) -> None:
    if worker.pk == into.pk:
        raise InvalidError("into", "These are one worker already.")
    if project.traits.scores_people:
        raise ConflictError("A test's candidates can't be merged: each has a sitting of their own.")
    if len(both := list(pair)) < 2:
        raise ConflictError("One of these workers has just been merged into another.")
    if any(own.erased for own in both):
        raise ConflictError("An erased worker can't be merged.")
    if both[0].excluded != both[1].excluded:
        raise ConflictError("The labels of only one of them count. Resume or exclude both first.")
    if all(own.user_id is not None for own in both):
        raise ConflictError("They sign in as two different users, so they can't be merged.")


def _move_rows(worker: Worker, into: Worker) -> None:
    # An assignment goes with its label.
    into.assignments.filter(task__in=worker.labels.values("task")).delete()
    worker.assignments.filter(task__in=into.labels.values("task")).delete()
    for name in ("assignments", "flags", "practice_answers"):
        getattr(worker, name).exclude(task__in=getattr(into, name).values("task")).update(
            worker=into
        )
    # A visit counts its labels from where `spent` stood, and `spent` now includes the other
    # worker's labels.
    into.visits.update(spent_before=F("spent_before") + worker.spent)
    worker.visits.update(worker=into, spent_before=F("spent_before") + into.spent)
    worker.labels.update(worker=into, updated_at=timezone.now())
    own = worker.assignees.exclude(allocation__in=into.assignees.values("allocation"))
    for rows in (worker.former_labels, worker.aliases, worker.links, worker.comments, own):
        rows.update(worker=into)
    into.aliases.create(
        project=into.project, name=worker.name, former_id=None if worker.ever_revoked else worker.pk
    )
    sat = into.attempts.values("worker__project")
    worker.attempts.exclude(worker__project__in=sat).update(applicant=into)


def _totals(worker: Worker, into: Worker) -> dict[str, object]:
    totals = {name: getattr(into, name) or getattr(worker, name) for name in _FILLED}
    totals |= {name: getattr(into if into.tested_by else worker, name) for name in _TESTED}
    spent = into.spent + worker.spent
    left = [own.allowance - own.spent for own in (worker, into) if own.allowance is not None]
    # A visit that is over must not stop someone who also works here without one.
    has_quota = len(left) == 2 or (left and into.visits.filter(outcome="").exists())
    ends = [own.invited_until for own in (worker, into)]
    return totals | {
        "consented_at": max(filter(None, (worker.consented_at, into.consented_at)), default=None),
        "invited_until": max(filter(None, ends)) if all(ends) else None,
        "spent": spent,
        "allowance": spent + max(*left, 0) if has_quota else None,
        "owed_for_deleted": into.owed_for_deleted + worker.owed_for_deleted,
        "changed_at": timezone.now(),
    }
