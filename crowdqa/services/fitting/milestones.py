"""Noticing, after a job's work, that a project has finished or that its team is complete."""

from django.utils import timezone

from ...models import Project
from ..events import webhooks
from ..forms import choices
from ..ledger import changes, ending
from . import schedule
from .job_lock import JobLock


def check_finished(lock: JobLock, project: Project) -> None:
    """Announce the moment that no task is open. A project can reopen, and finish again."""
    finished = ending.is_finished(project)
    if finished != project.model_state.finished and not choices.is_importing(project):
        with lock.writing():
            lock.renew(finished=finished)
            if finished and project.model_state.changes_since_fit:
                # The final results should come from a full fit.
                lock.renew(refit_at=schedule.lull_ends_at(project))
            if finished:
                webhooks.project_finished(project=project)


def check_team(lock: JobLock, project: Project) -> None:
    """Mark the team as complete if the wait for newcomers is over, or schedule another look."""
    due = None if project.model_state.team_complete else ending.team_complete_at(project)
    # Those who stay may have seen every task once an invitation has ended, so look again then.
    next_look = min(filter(None, (due, ending.next_departure(project))), default=None)
    with lock.writing():
        if due is None or due > timezone.now():
            lock.renew(wait_ends_at=next_look)
        else:
            lock.renew(wait_ends_at=None, team_complete=True)
            changes.everything_changed(project_id=project.pk)
