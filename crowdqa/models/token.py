from django.conf import settings
from django.db import models

from .project import Project


class Token(models.Model):
    """An API token. Only its hash is kept."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="crowdqa_tokens"
    )
    digest = models.CharField(max_length=64, unique=True, editable=False)
    prefix = models.CharField("starts with", max_length=12, editable=False)
    note = models.CharField(max_length=200, blank=True, help_text="What it is for.")
    project = models.ForeignKey(
        Project,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="tokens",
        help_text="The only project that it opens. Empty means all of its user's.",
    )
    read_only = models.BooleanField(default=False, help_text="It can change nothing.")
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"{self.prefix}…"
