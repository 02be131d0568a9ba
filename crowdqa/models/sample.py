"""Random samples of a project's results, and the blind answers that check them."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from .project import Project
from .task import Task
from .validation import MAX_KEY_LENGTH

_SETTLED = Q(answered=True) | Q(task=None) | Q(gold=True) | Q(edited=True)


class Sample(models.Model):
    """A random sample of one question's results, from a population that was frozen at the draw."""

    class Purpose(models.TextChoices):
        # These samples divide the results into strata, and grow as more checks are asked for.
        ACCURACY = "accuracy"
        # An audit has a size that is fixed at the start, and a result that never changes.
        AUDIT = "audit"
        CERTIFICATION = "certification"
        MODELS = "models"
        # These are like samples for accuracy, but each counts only for the filter that drew it.
        # That filter reads something that a check would change, or that gives the answer away.
        FILTER = "filter"

    # These grow as more checks are asked for.
    GROWING = (Purpose.ACCURACY, Purpose.FILTER)
    # Samples for these purposes draw the members that have the lowest lots.
    UNIFORM = (Purpose.ACCURACY, Purpose.AUDIT)

    project = models.ForeignKey(Project, models.CASCADE, related_name="samples")
    question = models.PositiveIntegerField(default=0)
    purpose = models.CharField(max_length=13, choices=Purpose, default=Purpose.AUDIT)
    filter = models.TextField(blank=True)  # The TaskFilter that chose the population, as text.
    population = models.PositiveIntegerField()
    size = models.PositiveIntegerField(default=0)  # How many have been drawn so far.
    claimed = models.FloatField()  # The population's mean confidence.
    # The number of tasks that were left out because gold makes them right by definition.
    gold = models.PositiveIntegerField()
    drawn_by = models.CharField(max_length=320, blank=True)
    finished = models.BooleanField(default=False)
    # Its results have changed so much that a newer sample has taken its place.
    superseded = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "project",
                name="crowdqa_audit_one_at_a_time",
                condition=Q(purpose="audit", finished=False),
            )
        ]

    def __str__(self) -> str:
        return f"Sample of {self.created_at:%Y-%m-%d}"


class SampleItem(models.Model):
    """One task of a sample's population: its result at the draw, and any blind answer to it.

    An audit never grows, so it has rows only for the tasks that it drew.
    """

    # A certification asks for no answer to these items.
    SETTLED = _SETTLED

    sample = models.ForeignKey(Sample, models.CASCADE, related_name="items", db_index=False)
    # The item outlives its task, since deleting the tasks that were found wrong must not improve
    # the result.
    task = models.ForeignKey(Task, models.SET_NULL, null=True, related_name="+")
    key = models.CharField(max_length=MAX_KEY_LENGTH, blank=True, db_default="")
    # A secret random number from 0 to 1. Items are in the order of their lots, and then their ids.
    lot = models.FloatField(db_default=0.0)
    drawn = models.BooleanField(db_default=False)

    label = models.CharField()
    confidence = models.FloatField(null=True)  # Audits of earlier releases did not keep it.
    basis = models.CharField(max_length=6, blank=True, db_default="")  # A Consensus.Basis.
    gold = models.BooleanField(db_default=False)  # Whether a person had already fixed the label.
    # Whether the task's content has changed since the draw.
    edited = models.BooleanField(db_default=False)

    answered = models.BooleanField(db_default=False)
    answer = models.CharField(blank=True, db_default="")  # Blank if the reviewer could not tell.
    reviewer = models.CharField(max_length=320, blank=True, db_default="")
    answered_at = models.DateTimeField(null=True)
    # A reviewer had to pass over it, because they had labelled or decided the task.
    passed = models.BooleanField(db_default=False)

    class Meta:
        indexes = [
            models.Index("sample", "lot", "id", name="crowdqa_item_order"),
            models.Index(
                "sample",
                name="crowdqa_item_waiting",
                condition=Q(drawn=True, answered=False),
            ),
            models.Index("sample", name="crowdqa_item_settled", condition=_SETTLED),
        ]
