import secrets

from django.conf import settings
from django.db import models

from .project import Project


def _new_code() -> str:
    return secrets.token_urlsafe(18)


class Invitation(models.Model):
    """A link by which anyone who has it joins a project as a new worker."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    code = models.CharField(max_length=40, unique=True, default=_new_code, editable=False)
    note = models.CharField(
        max_length=200, blank=True, help_text="Whom it is for. Only you see this."
    )
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked = models.BooleanField(
        default=False, help_text="Those who have joined can go on working."
    )

    def __str__(self) -> str:
        return self.note or "Invitation"


class Token(models.Model):
    """An API token. Only its hash is kept."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="crowdqa_tokens"
    )
    digest = models.CharField(max_length=64, unique=True, editable=False)
    prefix = models.CharField("starts with", max_length=12, editable=False)
    note = models.CharField(max_length=200, blank=True, help_text="What it is for.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"{self.prefix}…"
