"""What the last full fit learned about a project's sources. These tables are caches."""

from django.db import models

from .prediction import Source
from .project import Project


class Performance(models.Model):
    """An estimate of accuracy on one question.

    The figures are None until there are labels or gold to compare with.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    question = models.PositiveIntegerField()
    accuracy = models.FloatField(null=True)
    # These are the ends of a 90% interval.
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    # The commonest mistakes, each as the truth, the answer given, and its share of all answers.
    confusions = models.JSONField(default=list)

    class Meta:
        abstract = True


class SourceSkill(Performance):
    """One source's estimated performance on one question."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="skills")
    weight = models.FloatField()  # Its share of the total weight of the sources, from 0 to 1.
    useful = models.BooleanField()  # It is False once the source has proved no better than chance.
    copies = models.FloatField()  # About how many sources give the same answers, counting this one.
    checked = models.PositiveIntegerField()  # The number of its tasks that have labels or gold.

    class Meta:
        indexes = [models.Index("project", "question", name="crowdqa_source_skill_order")]


class SourceSummary(Performance):
    """What is known about the sources of one question, taken together.

    The accuracy here is that of one label from a person.
    """

    class Support(models.TextChoices):
        NONE = "none", "The models are sure of no task yet"
        WAITING = "waiting", "People are checking a random share of the models' answers"
        SUPPORTED = "supported", "Tasks may close on models alone"
        REFUTED = "refuted", "The models are wrong too often for tasks to close on them alone"

    support = models.CharField(max_length=10, choices=Support)
    # These two are about the random checks that the models were sure of. They give how many have
    # been answered, and the models' estimated accuracy on them.
    checks = models.PositiveIntegerField()
    check_accuracy = models.FloatField(null=True)
    # Whether people and models disagree in a way that only gold can decide.
    disagree = models.BooleanField()
    # The choice that people give more often than the results do, if that is how they disagree.
    leaning = models.CharField(blank=True)
    state = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint("project", "question", name="crowdqa_source_summary_once")
        ]
