"""The tables of aptitude tests.

A test is a project whose tasks are its questions, and whose gold is its answer key.
"""

import secrets

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone


class AptitudeSettings(models.Model):
    """The part of a project's settings that only a test uses."""

    class Shown(models.TextChoices):
        NOTHING = "nothing", "Only that it is over"
        VERDICT = "verdict", "Pass or fail"
        SCORE = "score", "Pass or fail, and the estimated score"
        EVERYTHING = "everything", "Also the ability and the percentile"

    most_questions = models.PositiveIntegerField(
        default=20, validators=[MinValueValidator(1)], help_text="Nobody is asked more."
    )
    precision = models.FloatField(
        "target precision",
        null=True,
        blank=True,
        validators=[MinValueValidator(0.01)],
        help_text="Stop sooner, once the ability's standard deviation is this small. Try 0.4.",
    )
    pass_mark = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(0.01), MaxValueValidator(1.0)],
        help_text="A share of all the questions, such as 0.7. "
        "The test stops once pass or fail is clear.",
    )
    exposure = models.FloatField(
        default=1.0,
        validators=[MinValueValidator(0.01), MaxValueValidator(1.0)],
        help_text="About the largest share of people who see any one question.",
    )
    time_limit = models.PositiveIntegerField(
        "time limit, in minutes",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(525_600)],
    )
    shown_result = models.CharField(
        "what the candidate sees", max_length=10, choices=Shown, default=Shown.EVERYTHING
    )

    class Meta:
        abstract = True


def _new_seed() -> int:
    return secrets.randbits(62)


class SittingQuerySet(models.QuerySet["Sitting"]):
    def held_in(self, project_id: int) -> "SittingQuerySet":
        """Filter to the sittings of a test, or to those taken to qualify for a project."""
        return self.filter(Q(worker__project=project_id) | Q(applicant__project=project_id))

    def stop_clocks(self) -> None:
        """Clear the deadlines, so that nobody runs out of time while the site holds them up.

        Each candidate then gets the full time again.
        """
        self.filter(ended="", deadline__gt=timezone.now()).update(deadline=None)


class Sitting(models.Model):
    """One person's attempt at a test. Their answers are labels, from which they are scored."""

    class Ended(models.TextChoices):
        CLEAR = "clear", "Pass or fail was clear"
        PRECISION = "precision", "Precise enough"
        QUESTIONS = "questions", "Asked the most"
        EXHAUSTED = "exhausted", "No questions left"
        TIME = "time", "Out of time"

    class Doubt(models.TextChoices):
        GUESSING = "guessing", "The mark was reached, but guessing could explain that"
        RETAKE = "retake", "It may be a second try by someone who failed"

    worker = models.OneToOneField(
        "Worker", models.CASCADE, primary_key=True, related_name="sitting"
    )
    # In a qualification test, this is the same person's worker in the project that requires the
    # test.
    applicant = models.ForeignKey("Worker", models.SET_NULL, null=True, related_name="attempts")
    seed = models.BigIntegerField(default=_new_seed)
    started_at = models.DateTimeField(default=timezone.now)
    deadline = models.DateTimeField(null=True)
    ended = models.CharField(max_length=10, choices=Ended, blank=True)
    passed = models.BooleanField(null=True)
    # In a qualification, why reaching the mark did not admit the applicant.
    doubt = models.CharField(max_length=10, choices=Doubt, blank=True)
    # Hashes of the browser and the network address from which a qualification was taken.
    browser = models.CharField(max_length=64, blank=True)
    network = models.CharField(max_length=64, blank=True)

    objects = SittingQuerySet.as_manager()

    class Meta:
        indexes = [models.Index("deadline", name="crowdqa_sitting_due", condition=Q(ended=""))]


class ItemAnalysis(models.Model):
    """The statistics that the job works out for one question of a test."""

    task = models.OneToOneField(
        "Task", models.CASCADE, primary_key=True, related_name="item_analysis"
    )
    discrimination = models.FloatField()
    luck = models.FloatField()
    choices = models.JSONField()  # An inference.aptitude.ChoiceStats for each choice.
    suggested_confidence = models.FloatField(null=True)
