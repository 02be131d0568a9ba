"""Posting signed events to requesters' URLs. docs/reference/api.md has the format."""

import hmac
import json
import time
from base64 import b64decode, b64encode
from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from http import HTTPStatus
from http.client import HTTPException
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from urllib3.exceptions import HTTPError

from ...models import Delivery, Project, Webhook
from ..background import wakeups
from ..errors import InvalidError
from . import safe_http

# The waits after each failure. Together they span nearly two days.
BACK_OFF = [timedelta(seconds=s) for s in (10, 60, 300, 1800, 7200, 18_000, 43_200, 86_400)]
KEPT = timedelta(days=30)
MOST_WEBHOOKS = 10
_RUN_SECONDS = 5
# The Standard Webhooks scheme asks for bodies under 20 kB. The rest is for the envelope.
_TASKS_BYTES = 19_000
_IN_FLIGHT = timedelta(minutes=2)


def check(*, url: str) -> None:
    try:
        safe_http.check_url(url)
    except safe_http.RefusedError as error:
        raise InvalidError("url", str(error)) from None


def add(*, project: Project, url: str) -> Webhook:
    check(url=url)
    if project.webhooks.count() >= MOST_WEBHOOKS:
        raise InvalidError("url", f"A project can have {MOST_WEBHOOKS} webhooks at most.")
    return project.webhooks.create(url=url)


def remove(*, webhook: Webhook) -> None:
    webhook.delete()


def tasks_closed(*, project: Project, records: list[dict[str, Any]]) -> None:
    def brief(record: dict[str, Any]) -> dict[str, Any]:
        # Posteriors are left out, since with many choices they would pass the size limit.
        answers = {
            name: {key: value for key, value in answer.items() if key != "posterior"}
            for name, answer in record["answers"].items()
        }
        return {**record, "answers": answers}

    _announce_tasks(project, "tasks.closed", map(brief, records))


def tasks_reopened(*, project: Project, keys: list[str]) -> None:
    _announce_tasks(project, "tasks.reopened", ({"task": key} for key in keys))


def _announce_tasks(project: Project, event: str, records: Iterable[dict[str, Any]]) -> None:
    """Announce an event as often as it takes to keep each body within the size limit."""
    tasks: list[dict[str, Any]] = []
    size = 0
    for task in records:
        length = len(json.dumps(task)) + 2
        if tasks and size + length > _TASKS_BYTES:
            _announce(project, event, tasks=tasks)
            tasks, size = [], 0
        tasks.append(task)
        size += length
    if tasks:
        _announce(project, event, tasks=tasks)


def project_finished(*, project: Project) -> None:
    _announce(project, "project.finished")


def _announce(project: Project, event: str, **data: object) -> None:
    message = {
        "type": event,
        "timestamp": timezone.now().isoformat(),
        "data": {"project": project.slug, **data},
    }
    for webhook in project.webhooks.filter(disabled=False):
        webhook.deliveries.create(event=event, body=json.dumps(message))
        transaction.on_commit(partial(wakeups.wake, webhook.pk, wakeups.DELIVER))


def due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(due_at__lte=timezone.now())


def deliver(*, webhook_id: int) -> None:
    """Send a webhook's due events, oldest first, for a few seconds at most.

    The sweep starts another run for the rest.
    """
    deadline, waiting = time.monotonic() + _RUN_SECONDS, Delivery.objects.filter(webhook=webhook_id)
    # Only the oldest is ever sent, so that events come in order and a dead receiver is tried only
    # once after each wait.
    while time.monotonic() < deadline and (
        delivery := waiting.exclude(due_at=None).order_by("pk").first()
    ):
        claim = due().filter(pk=delivery.pk, attempts=delivery.attempts)
        if not claim.update(attempts=F("attempts") + 1, due_at=timezone.now() + _IN_FLIGHT):
            return
        reply, outcome = _send(delivery)
        delivered, gone = 200 <= reply.status < 300, reply.status == HTTPStatus.GONE
        next_try = None
        if not (delivered or gone) and delivery.attempts < len(BACK_OFF):
            asked = timedelta(seconds=min(reply.retry_after, BACK_OFF[-1].total_seconds()))
            next_try = timezone.now() + max(BACK_OFF[delivery.attempts], asked)
        waiting.filter(pk=delivery.pk).update(
            delivered=delivered, outcome=outcome[:300], due_at=next_try
        )
        if gone:
            Webhook.objects.filter(pk=webhook_id).update(disabled=True)
        if gone or next_try:
            waiting.exclude(due_at=None).update(due_at=next_try)


def _send(delivery: Delivery) -> tuple[safe_http.Reply, str]:
    message_id, moment = f"msg_{delivery.message_id.hex}", str(int(time.time()))
    secret = b64decode(delivery.webhook.secret.removeprefix("whsec_"))
    signature = hmac.digest(secret, f"{message_id}.{moment}.{delivery.body}".encode(), "sha256")
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "crowdqa",
        "webhook-id": message_id,
        "webhook-timestamp": moment,
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }
    try:
        reply = safe_http.post(delivery.webhook.url, delivery.body.encode(), headers)
    except (HTTPError, HTTPException, OSError, ValueError) as error:
        return safe_http.Reply(0, 0.0), str(error).replace("\x00", "")
    return reply, f"HTTP {reply.status}"


def forget_old() -> None:
    # Ids rise with time, so the oldest few are all that need be looked at.
    oldest = list(Delivery.objects.order_by("pk").values_list("pk", flat=True)[:500])
    if old := list(Delivery.objects.filter(pk__in=oldest, created_at__lt=timezone.now() - KEPT)):
        Delivery.objects.filter(pk__in=[delivery.pk for delivery in old]).delete()
