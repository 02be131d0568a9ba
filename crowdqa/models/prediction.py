"""What models have said of a project's tasks. Like labels, these are a record and no cache."""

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
    retired = models.BooleanField(default=False)  # its predictions stay, and count for nothing
    simulated = models.BooleanField(default=False)
    # The project's own text model, whose predictions are made again whenever it is trained.
    is_text_model = models.BooleanField(db_default=False)
    # In all, so deleting a task changes nothing.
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
        """Keep the predictions that a consensus rests on: all but those of retired sources."""
        retired = Source.objects.filter(retired=True).values("pk")
        return self.exclude(source__in=retired).exclude(cell="")

    def given(self) -> "PredictionQuerySet":
        """Leave out the text model's predictions, which can always be made again."""
        return self.exclude(source__in=Source.objects.filter(is_text_model=True).values("pk"))


class Prediction(models.Model):
    """One source's answer to one question of one task."""

    # Its task's constraint covers this one, whose check would slow every insert.
    project = models.ForeignKey(
        Project, models.CASCADE, related_name="predictions", db_index=False, db_constraint=False
    )
    source = models.ForeignKey(Source, models.CASCADE, related_name="predictions")
    task = models.ForeignKey(Task, models.CASCADE, related_name="predictions", db_index=False)
    question = models.PositiveIntegerField()
    cell = models.CharField(blank=True)  # It is blank if the source has only `notes` to give.
    confidence = models.FloatField(null=True)  # the source's own, that `cell` is right
    # By choice. It may leave out choices, which then share what is left.
    probabilities = models.JSONField(null=True)
    # Anything else that the source says. A text model gives the fields of results.TextNotes.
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
