"""What a project's text model has learned. It can all be rebuilt from the labels."""

from django.db import models

from .project import Project


class Training(models.Model):
    """The latest training of a project's text model.

    Deleting the row stops any job that is training, and makes another training due.
    """

    project = models.OneToOneField(Project, models.CASCADE, related_name="training")
    fence = models.PositiveBigIntegerField(default=0)
    locked_until = models.DateTimeField(null=True)
    trained_at = models.DateTimeField(null=True)
    # These two give the project's size when it was trained.
    labels = models.PositiveIntegerField(default=0)
    tasks = models.PositiveIntegerField(default=0)
    # For each question, by its id, this holds the model's `quality` (an inference.text Quality),
    # the `refusal` that says why there is no model, and the `gap` in grades from which a
    # disagreement with people is large.
    questions = models.JSONField(default=dict)
