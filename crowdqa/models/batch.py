"""Batches of predictions, each of which earns trust by random checks of its own."""

from django.db import models

from .sample import Sample


class Support(models.TextChoices):
    """Whether a batch's checks let its tasks close on models alone."""

    NONE = "none", "The models are sure of none"
    WAITING = "waiting", "Being checked"
    SUPPORTED = "supported", "May close on models"
    REFUTED = "refuted", "Refuted"


class Batch(models.Model):
    """What is known of a sample that checks the models.

    The sample has an item for every task of the batch, and those that are drawn are its checks.
    Only the job makes and changes batches.
    """

    sample = models.OneToOneField(Sample, models.CASCADE, primary_key=True, related_name="batch")
    # The batch has those of its tasks' predictions that were made by this time.
    until = models.DateTimeField()
    # Whether people had answered all of its tasks already, so that none had to be drawn.
    census = models.BooleanField(default=False)
    support = models.CharField(max_length=10, choices=Support, default=Support.WAITING)
    # These two say when it was last refuted or lost its support, and how many tasks that reopened.
    failed_at = models.DateTimeField(null=True)
    reopened = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name_plural = "batches"
