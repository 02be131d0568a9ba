"""The periodic sweep, which finds any work that is due from the database alone."""

from datetime import timedelta

from django.apps import apps
from django.core.management import call_command
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from ...models import Change, Project
from ..aptitude import sittings
from ..background import counters, wakeups
from ..events import webhooks
from ..fitting import embedding, text_training
from ..language_models import calls
from ..language_models import job as asking
from ..transfer import staging, uploads
from ..work import assignments


def sweep() -> None:
    now = timezone.now()
    for project_id in set(assignments.overdue(now).values_list("worker__project", flat=True)):
        assignments.expire(project_id=project_id)
    for sitting in sittings.overdue():
        sittings.next_question(sitting=sitting)
    due = (
        Exists(Change.objects.filter(project=OuterRef("pk")))
        | Q(model_state=None)
        | Q(model_state__consistent=False)
        | Q(model_state__refit_at__lte=now)
        | Q(model_state__judge_at__lte=now, model_state__rested_at__lte=now)
        | Q(model_state__wait_ends_at__lte=now)
    )
    idle = Q(model_state__locked_until=None) | Q(model_state__locked_until__lte=now)
    for project_id in Project.objects.filter(due, idle).values_list("pk", flat=True):
        wakeups.wake(project_id)
    for due_now, job in ((embedding.due, wakeups.EMBED), (text_training.due, wakeups.TRAIN)):
        for project_id in due_now():
            wakeups.wake(project_id, job)
    for pk in staging.waiting().values_list("pk", flat=True):
        wakeups.wake(pk, wakeups.RUN_IMPORT)
    for pk in webhooks.due().values_list("webhook", flat=True).distinct():
        wakeups.wake(pk, wakeups.DELIVER)
    calls.end_overdue()
    for pk in asking.due().values_list("pk", flat=True):
        wakeups.wake(pk, wakeups.ASK)
    uploads.discard_abandoned()
    webhooks.forget_old()
    counters.forget_ended()
    # A host's sessions are its own to clear.
    if apps.is_installed("crowdqa.standalone") and counters.first_in(
        timedelta(hours=1), "sessions"
    ):
        call_command("clearsessions")
