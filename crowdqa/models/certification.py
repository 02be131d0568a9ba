"""Certifying the accuracy of a frozen copy of a project's results."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from .project import Project
from .review import BlindAnswer
from .task import Task
from .validation import MAX_KEY_LENGTH


class Certification(models.Model):
    """An attempt to certify the accuracy of one question's results.

    The next task to check is not stored, because it follows from the seed and the frozen rows.
    """

    class State(models.TextChoices):
        UNDER_WAY = "under way"
        ISSUED = "issued"
        # Its frozen results are deleted, and later certificates count the attempt.
        ABANDONED = "abandoned"

    project = models.ForeignKey(Project, models.CASCADE, related_name="certifications")
    question = models.PositiveIntegerField()
    accuracy = models.FloatField()
    risk = models.FloatField()
    seed = models.PositiveBigIntegerField()
    size = models.PositiveIntegerField()  # The number of tasks that had an answer to freeze.
    left_out = models.PositiveIntegerField()  # The number of tasks that had none.
    state = models.CharField(max_length=9, choices=State, default=State.UNDER_WAY)
    created_at = models.DateTimeField(default=timezone.now)
    # These two hold the text of the files, once the certificate is issued.
    certificate = models.TextField(blank=True)
    card = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "project",
                name="crowdqa_certification_one_at_a_time",
                condition=Q(state="under way"),
            )
        ]


class FrozenResult(BlindAnswer):
    """One task's result when a certification began, and a reviewer's answer if it was checked."""

    certification = models.ForeignKey(Certification, models.CASCADE, related_name="items")
    # The certified export outlasts the task, so the row keeps its key.
    task = models.ForeignKey(Task, models.SET_NULL, null=True, related_name="+")
    key = models.CharField(max_length=MAX_KEY_LENGTH)
    confidence = models.FloatField()
    gold = models.BooleanField(db_default=False)  # Whether a person had already fixed the label.
    # Whether the task's content has changed since it was frozen.
    edited = models.BooleanField(db_default=False)
    answered_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            # Every answer reads the rows that are answered, and those whose task is deleted.
            models.Index(
                "certification",
                name="crowdqa_frozen_settled",
                condition=Q(answered=True) | Q(task=None),
            )
        ]
