import secrets

from django.core.validators import MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from ..db.amounts import PLACES, MoneyField
from .project import Project
from .worker import Worker

_CODE = RegexValidator(r"\A[\w-]+\Z", "Give only the code, such as C1A2B3C4, and not its URL.")


def _new_code() -> str:
    return secrets.token_urlsafe(18)


class Invitation(models.Model):
    """A link by which anyone who has it joins a project as a new worker."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    code = models.CharField(max_length=40, unique=True, default=_new_code, editable=False)
    note = models.CharField(
        max_length=200, blank=True, help_text="Whom it is for. Only you see this."
    )
    expires_at = models.DateTimeField("ends at", null=True, blank=True)
    revoked = models.BooleanField(default=False)
    # An invitation that has both of the first two codes and a quota is the link of a study on
    # Prolific.
    completion_code = models.CharField(max_length=40, blank=True, validators=[_CODE])
    screen_out_code = models.CharField(
        "screen-out code", max_length=40, blank=True, validators=[_CODE]
    )
    review_code = models.CharField(
        max_length=40,
        blank=True,
        validators=[_CODE],
        help_text="Optional: a second completion code, for visits that you should look at.",
    )
    quota = models.PositiveIntegerField(
        "labels for each visit", null=True, blank=True, validators=[MinValueValidator(1)]
    )

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="crowdqa_invitation_study_is_whole",
                condition=Q(completion_code="", screen_out_code="", quota=None)
                | (~Q(completion_code="") & ~Q(screen_out_code="") & Q(quota__isnull=False)),
                violation_error_message="A Prolific study needs both codes and a number of labels.",
            )
        ]

    @property
    def is_study(self) -> bool:
        return self.quota is not None

    @property
    def is_open(self) -> bool:
        return not self.revoked and (self.expires_at is None or self.expires_at > timezone.now())


class Visit(models.Model):
    """One submission on Prolific. Its ids are only what the browser claimed."""

    class Outcome(models.TextChoices):
        COMPLETED = "completed"
        REVIEW = "review", "Completed, with the review code"
        SCREENED_OUT = "screened_out"

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="visits")
    invitation = models.ForeignKey(Invitation, models.SET_NULL, null=True, related_name="visits")
    participant = models.CharField(max_length=64)
    study = models.CharField(max_length=64)
    session = models.CharField(max_length=64)
    # A hash of a secret that the participant's browser holds.
    browser = models.CharField(max_length=64, blank=True)
    spent_before = models.PositiveIntegerField()  # The worker's `spent` when the visit began.
    outcome = models.CharField(max_length=12, choices=Outcome, blank=True)
    # This and `earned` are set once the visit has an outcome.
    labels = models.PositiveIntegerField(null=True)
    earned = MoneyField(max_digits=24, decimal_places=PLACES, null=True)
    # Whether the worker was paused when the visit ended.
    paused = models.BooleanField(default=False)
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index("participant", name="crowdqa_visit_participant")]
        constraints = [
            models.UniqueConstraint(
                "invitation",
                "participant",
                "session",
                name="crowdqa_visit_once",
                condition=~Q(participant=""),
            )
        ]
