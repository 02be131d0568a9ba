"""Giving reviewers who work at once different tasks."""

from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from ...models import Claim, Project

_LASTS = timedelta(minutes=10)


def of_others(user: Any) -> QuerySet:
    """Return the ids of the tasks that other reviewers have claimed."""
    held = Claim.objects.filter(until__gt=timezone.now()).exclude(reviewer=user.get_username())
    return held.values("task")


def take(project: Project, task_id: int, user: Any) -> bool:
    """Claim a task in place of the user's last, and return False if a colleague got in first."""
    name, now = user.get_username(), timezone.now()
    try:
        with transaction.atomic():
            Claim.objects.filter(
                Q(reviewer=name) | Q(until__lte=now), task__project=project
            ).delete()
            Claim.objects.create(task_id=task_id, reviewer=name, until=now + _LASTS)
    except IntegrityError:
        return False
    return True
