"""What the last full fit learned about a project's sources. These tables are caches."""

from typing import NamedTuple

from django.db import models

from .batch import Support
from .prediction import Source
from .project import Project


class Performance(models.Model):
    """The accuracy on one question that random checks show.

    The figures are None until enough of those have been answered.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    question = models.PositiveIntegerField()
    accuracy = models.FloatField(null=True)
    # These are the ends of a 90% interval.
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    # The commonest mistakes, each as the truth, the answer given, and its share of all answers.
    confusions = models.JSONField(default=list)
    # These two count the checks, and the tasks that they were drawn from.
    checks = models.PositiveIntegerField(db_default=0)
    population = models.PositiveIntegerField(db_default=0)
    # Whether the requester answered them blind. Otherwise workers' labels and any gold judge them.
    by_requester = models.BooleanField(db_default=False)

    class Meta:
        abstract = True


class SourceSkill(Performance):
    """One source's estimated performance on one question."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="skills")
    weight = models.FloatField()  # Its share of the total weight of the sources, from 0 to 1.
    useful = models.BooleanField()  # It is False once the source has proved no better than chance.
    copies = models.FloatField()  # About how many sources give the same answers, counting this one.
    checked = models.PositiveIntegerField()  # The number of its tasks that have labels or gold.
    # Whether it did differently on some batches. The figures and `predicted` then leave those out.
    changed = models.BooleanField(db_default=False)
    predicted = models.PositiveIntegerField(db_default=0)  # The number of its predictions.

    class Meta:
        indexes = [models.Index("project", "question", name="crowdqa_source_skill_order")]


class BatchReport(NamedTuple):
    """How one batch of predictions has done on its checks."""

    batch: int
    sources: list[int]
    answered: int
    agreed: int  # The number of the answered checks that bear the models out.


class SourceSummary(Performance):
    """What is known about the sources of one question, taken together.

    The accuracy here is that of one label from a person.
    """

    support = models.CharField(max_length=10, choices=Support)  # That of the newest predictions.
    batches = models.JSONField(default=list)  # Each is a BatchReport, and the oldest comes first.
    # Whether people and models disagree in a way that only gold can decide.
    disagree = models.BooleanField()
    # The choice that people give more often than the results do, if that is how they disagree.
    leaning = models.CharField(blank=True)
    state = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint("project", "question", name="crowdqa_source_summary_once")
        ]
