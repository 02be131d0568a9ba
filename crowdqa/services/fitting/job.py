"""One run of a project's job, which absorbs recent changes or now and then fits from scratch."""

import logging
import time
from collections.abc import Callable

from django.db.models import F, Q
from django.utils import timezone

from inference.engine.ep import RECENT_TASKS, warm_up
from inference.routing import snapshot

from ...db.bulk import BATCH, WIDE_BATCH, batched, unprepared
from ...db.lookups import OneOf
from ...db.transactions import turn
from ...models import Change, Label, Project
from ..background import wakeups
from ..ledger import changes
from ..tasks import audiences
from . import (
    embedding,
    milestones,
    pausing,
    publish,
    rankings,
    schedule,
    stored_sources,
    summary,
    text_training,
)
from .job_lock import JobLock, LostLockError
from .queues import fill_queues
from .workspace import Workspace

logger = logging.getLogger("crowdqa.jobs")

# A job rests for this many seconds for each change that it absorbed, up to the second figure.
_REST_EACH, _MOST_REST = 0.025, 0.6
# At most `_MOST_CHANGES` are absorbed at once. A job takes no rest if `_BUSY` or more are waiting.
_MOST_CHANGES, _BUSY = 3000, 200


def run(*, project_id: int, paced: bool = False) -> bool:
    """Do a bounded part of the work that is due, and return whether more is due.

    Nothing is done if another job holds the project. With `paced`, a busy project then rests, so
    that its labels are absorbed in batches, and the job wakes itself if it has more to do.
    """
    warm_up()
    if not (lock := JobLock.claim(project_id)):
        return False
    due = Change.objects.filter(project=project_id)
    waiting = due.count()
    rest = min(waiting * _REST_EACH, _MOST_REST) if paced and waiting < _BUSY else 0.0
    try:
        _work(lock, waiting, paced)
    except LostLockError:
        logger.warning("The job of project %s was overtaken.", project_id)
        return False
    except Project.DoesNotExist:
        return False  # It has been deleted since the job began.
    finally:
        lock.release(rest)
    more = due.exists()
    # A wake-up during the rest does nothing, so one must follow it. It joins the back of the queue,
    # which lets other projects have their turn.
    if paced and (more or rest):
        wakeups.wake(project_id, after=rest)
    return more


@unprepared()
def _work(lock: JobLock, waiting: int, paced: bool) -> None:
    project = _reload(lock)
    state = project.model_state
    usable = state.consistent and not project.changes.filter(task_id=None).exists()
    refit = not usable or schedule.is_due(state, waiting, paced=paced) or not _absorb_stored(lock)

    if refit:
        _refit(lock)
    if project.form.ranking:
        rankings.keep_up(lock, _reload(lock), refitted=refit)
    project = _reload(lock)
    if project.traits.closes_tasks:
        milestones.check_finished(lock, project)
        waited = state.wait_ends_at is not None and state.wait_ends_at <= timezone.now()
        # Once labels stop arriving, a refit or the end of the wait always falls due.
        if refit or waited:
            milestones.check_team(lock, project)
        fill_queues(lock, project)


def _reload(lock: JobLock) -> Project:
    return Project.objects.select_related("model_state", "ledger", "training").get(
        pk=lock.project_id
    )


def _absorb_stored(lock: JobLock, touched: set[int] | None = None) -> bool:
    """Absorb changes into the stored state, and return False if that state is damaged."""
    try:
        task_ids = _absorb(lock, Workspace.restored(_reload(lock)))
    except snapshot.CorruptError as error:
        logger.warning("Project %s is rebuilt from its labels: %s", lock.project_id, error)
        lock.renew(consistent=False)
        return False
    if touched is not None:
        touched.update(task_ids)
    return True


def _absorb(lock: JobLock, workspace: Workspace) -> list[int]:
    """Revisit the oldest changed tasks, and return their ids."""
    project = workspace.project
    due = project.changes.exclude(task_id=None).order_by("pk")
    pending = dict(due.values_list("pk", "task_id")[:_MOST_CHANGES])
    if not pending:
        return []
    task_ids = workspace.sync({pk for pk in pending.values() if pk is not None})
    moved = workspace.absorb()
    recent = Label.objects.order_by("-pk").values_list("task", flat=True)
    affected = {task for worker in moved for task in recent.filter(worker=worker)[:RECENT_TASKS]}
    if affected := affected - set(task_ids):
        task_ids += workspace.sync(affected)
        workspace.absorb()
    update = publish.prepare(workspace, task_ids)
    needs_refit = stored_sources.are_behind(workspace.models, task_ids)
    changed = len(pending) + schedule.GOLD_WEIGHT * update.gold
    with lock.writing():
        publish.write(lock, project, update)
        publish.skills(workspace)
        Change.objects.filter(OneOf(F("id"), list(pending))).delete()
        lock.renew(
            changes_since_fit=F("changes_since_fit") + changed,
            updated_at=timezone.now(),
            **schedule.after_absorbing(project, changed),
            **(schedule.to_judge_soon(project) if update.awaits_verdict else {}),
        )
        if needs_refit:
            changes.everything_changed(project_id=project.pk)

    pausing.pause_useless(workspace)
    return task_ids


def _refit(lock: JobLock) -> None:
    """Fit the model from scratch, and store all its results.

    The cost is spread over the changes since the last refit.
    """
    # Read the changes before the settings and labels, so that this fit includes every change that
    # is deleted below.
    pending = list(Change.objects.filter(project=lock.project_id).values_list("pk", flat=True))
    project, started = _reload(lock), time.monotonic()
    touched: set[int] = set()
    keep_up = project.model_state.consistent

    def keep_stored_up() -> None:
        nonlocal keep_up
        keep_up = keep_up and _absorb_stored(lock, touched)

    heartbeat = _keeping_up(lock, keep_stored_up)
    workspace = Workspace.cold(project, heartbeat, lock)
    workspace.fit(heartbeat)
    workspace.sync(touched)
    workspace.absorb()

    # From here until the end, the stored tasks and workers come from different fits.
    judge_at = stored_sources.batch_due_at(workspace.models)
    if touched and any(model.blend for model in workspace.models.values()):
        judge_at = schedule.lull_ends_at(project)  # The verdicts came before these changes.
    lock.renew(
        consistent=False,
        changes_since_fit=0,
        refit_at=None,
        judge_at=judge_at,
        updated_at=timezone.now(),
    )
    for batch in batched(pending, WIDE_BATCH):
        with lock.writing():
            Change.objects.filter(OneOf(F("id"), batch)).delete()
    heartbeat = _keeping_up(lock, lambda: _absorb(lock, workspace))
    tally = summary.Tally(workspace)
    for batch in batched(list(workspace.tasks), BATCH):
        update = publish.prepare(workspace, batch, only_moved=True)
        tally.add(update.tasks.values())
        with turn(), lock.writing():
            publish.write(lock, project, update)
            lock.renew(updated_at=timezone.now())
        heartbeat()
    closed = project.consensuses.exclude(closed="").count()
    labelled = project.consensuses.exclude(confidence=None, labels=0).count()
    summaries, sources = tally.rows(closed=closed), stored_sources.rows(project, workspace.models)
    with lock.writing():
        publish.skills(workspace, is_whole=True)
        stored_sources.replace(project, sources)
        # The fit left out the tasks that have lost all their labels and predictions.
        audiences.follow_results(project=project)
        for row in summaries:
            row.save()
        lock.renew(
            consistent=True,
            fitted_labels=workspace.labels,
            closed_tasks=closed,
            labelled_tasks=labelled,
            rested_at=schedule.rested_at(time.monotonic() - started),
            updated_at=timezone.now(),
        )

    pausing.pause_useless(workspace)


def _keeping_up(lock: JobLock, absorb: Callable[[], object]) -> Callable[[], None]:
    """Return a heartbeat that keeps results and queues up to date during a long refit."""

    def keep_up() -> None:
        absorb()
        if (project := _reload(lock)).traits.closes_tasks:
            fill_queues(lock, project)

    return lock.heartbeat(keep_up)


def catch_up(*, project_id: int) -> None:
    """Refit a project in this process, after waiting for any other job to end."""
    changes.everything_changed(project_id=project_id)
    _wait_for_refit(project_id)
    while embedding.run(project_id=project_id):
        pass
    if text_training.run(project_id=project_id):
        _wait_for_refit(project_id)


def _wait_for_refit(project_id: int) -> None:
    project = Project.objects.filter(pk=project_id)
    while project.filter(
        Q(model_state__consistent=False) | Q(changes__isnull=False, changes__task_id=None)
    ).exists():
        run(project_id=project_id)
        time.sleep(0.05)
