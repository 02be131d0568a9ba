from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema, Status
from ninja.errors import HttpError

from ..models import Webhook
from ..services.events import webhooks
from .access import project_of, token_of
from .schemas import Input, Page, Paging, page_of

router = Router(tags=["webhooks"])


class NewWebhook(Input):
    url: str = Field(max_length=2000)


class WebhookRecord(Schema):
    id: int
    url: str
    disabled: bool = Field(description="Its receiver answered 410 Gone, so it gets no events.")
    secret: str | None = Field(
        description="Signs each delivery, as the Standard Webhooks scheme has it. "
        "Null for a read-only token."
    )


class DeliveryRecord(Schema):
    event: str
    created_at: datetime
    delivered: bool
    attempts: int
    outcome: str
    due_at: datetime | None = Field(description="The next attempt, or null if there is to be none.")


class DeliveryPage(Page):
    results: list[DeliveryRecord]


@router.post("/projects/{slug}/webhooks", response={201: WebhookRecord})
def add_webhook(request: HttpRequest, slug: str, body: NewWebhook) -> Status:
    """Add a webhook, which gets the events `tasks.closed` and `project.finished`."""
    return Status(201, webhooks.add(project=project_of(request, slug), url=body.url))


@router.get("/projects/{slug}/webhooks", response=list[WebhookRecord])
def list_webhooks(request: HttpRequest, slug: str) -> list[WebhookRecord]:
    # With the secret, a reader could forge events.
    hidden = token_of(request).read_only
    return [
        WebhookRecord(
            id=webhook.pk,
            url=webhook.url,
            disabled=webhook.disabled,
            secret=None if hidden else webhook.secret,
        )
        for webhook in project_of(request, slug).webhooks.order_by("pk")
    ]


@router.delete("/projects/{slug}/webhooks/{id}", response={204: None})
def delete_webhook(request: HttpRequest, slug: str, id: int) -> Status:
    webhooks.remove(webhook=_webhook(request, slug, id))
    return Status(204, None)


@router.get("/projects/{slug}/webhooks/{id}/deliveries", response=DeliveryPage)
def list_deliveries(
    request: HttpRequest, slug: str, id: int, paging: Query[Paging]
) -> dict[str, Any]:
    return page_of(
        request,
        paging,
        _webhook(request, slug, id).deliveries.defer("body"),
        DeliveryRecord.from_orm,
    )


def _webhook(request: HttpRequest, slug: str, pk: int) -> Webhook:
    if webhook := project_of(request, slug).webhooks.filter(pk=pk).first():
        return webhook
    raise HttpError(404, f"id: the project has no webhook {pk}.")
