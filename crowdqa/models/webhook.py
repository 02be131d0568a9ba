import secrets
from base64 import b64encode
from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.utils import timezone

from .project import Project


def _new_secret() -> str:
    return f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"


class Webhook(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.CharField("URL", max_length=2000)
    secret = models.CharField(max_length=60, default=_new_secret, editable=False)
    disabled = models.BooleanField(
        default=False, help_text="It gets no events. A receiver that answers 410 Gone is disabled."
    )

    def __str__(self) -> str:
        return self.url


class Delivery(models.Model):
    """One event for one webhook.

    It is written together with the change that it reports, and then kept as a log.
    """

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    message_id = models.UUIDField(default=uuid4, db_column="key")
    event = models.CharField(max_length=30)
    body = models.TextField()
    attempts = models.PositiveSmallIntegerField(default=0)
    # It is None once the event has been sent or given up.
    due_at = models.DateTimeField(null=True, default=timezone.now)
    delivered = models.BooleanField(default=False)
    outcome = models.CharField("last outcome", max_length=300, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "webhook delivery"
        verbose_name_plural = "webhook deliveries"
        indexes = [
            models.Index("due_at", name="crowdqa_delivery_due", condition=Q(due_at__isnull=False))
        ]

    def __str__(self) -> str:
        return self.event
