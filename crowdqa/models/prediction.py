"""Models' predictions for a project's tasks.

Like labels, they are a record that can't be rebuilt. Only the text model's are a cache.
"""

from decimal import Decimal

from django.db import models
from django.db.models import Q
from django.utils import timezone

from ..db.amounts import PLACES, MoneyField
from .project import Project
from .task import Task
from .validation import MAX_NAME_LENGTH


class Source(models.Model):
    """One version of one model, in one project. Its name never changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sources", db_index=False)
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    # A retired source's predictions are kept, but count for nothing.
    retired = models.BooleanField(default=False)
    simulated = models.BooleanField(default=False)
    # Whether it is the project's own text model, whose predictions are made again whenever it is
    # trained.
    is_text_model = models.BooleanField(db_default=False)
    # The total cost of its predictions. Deleting a task does not lower it.
    cost = MoneyField(max_digits=15, decimal_places=PLACES, default=Decimal(0))
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint("project", "name", name="crowdqa_source_name"),
            models.CheckConstraint(name="crowdqa_source_cost", condition=Q(cost__gte=0)),
        ]

    def __str__(self) -> str:
        return f"{self.name} (simulated)" if self.simulated else self.name


class PredictionQuerySet(models.QuerySet["Prediction"]):
    def counted(self) -> "PredictionQuerySet":
        """Filter to the predictions that results rest on.

        That leaves out those of retired sources, and those that have only notes.
        """
        retired = Source.objects.filter(retired=True).values("pk")
        return self.exclude(source__in=retired).exclude(cell="")

    def given(self) -> "PredictionQuerySet":
        """Leave out the text model's predictions, which can always be made again."""
        return self.exclude(source__in=Source.objects.filter(is_text_model=True).values("pk"))


class Prediction(models.Model):
    """One source's answer to one question of one task."""

    # The task's foreign key already guarantees this one, and a second check would slow every
    # insert.
    project = models.ForeignKey(
        Project, models.CASCADE, related_name="predictions", db_index=False, db_constraint=False
    )
    source = models.ForeignKey(Source, models.CASCADE, related_name="predictions")
    task = models.ForeignKey(Task, models.CASCADE, related_name="predictions", db_index=False)
    question = models.PositiveIntegerField()
    cell = models.CharField(blank=True)  # It is blank if the source has only `notes` to give.
    confidence = models.FloatField(null=True)  # The source's own probability that `cell` is right.
    # The probability of each choice. Any choices that are left out share the remainder.
    probabilities = models.JSONField(null=True)
    # Anything else that the source says. A text model gives the fields of results.TextNotes. A
    # language model may give a "reason", with "swapped" if it saw a pair's sides turned round.
    notes = models.JSONField(null=True)
    updated_at = models.DateTimeField(default=timezone.now)

    objects = PredictionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("task", "question", "source", name="crowdqa_prediction_once"),
            models.CheckConstraint(
                name="crowdqa_prediction_valid",
                condition=(~Q(cell="") | Q(notes__isnull=False))
                & (Q(confidence=None) | Q(confidence__range=(0, 1))),
            ),
        ]
        indexes = [models.Index("project", "id", name="crowdqa_prediction_by_project")]
