"""What the job has learned of a project's sources, as of the last full fit. These are caches."""

from django.db import models

from .prediction import Source
from .project import Project


class Performance(models.Model):
    """Estimates, since the truth is unknown. They are None until people or gold have a say."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    question = models.PositiveIntegerField()
    accuracy = models.FloatField(null=True)
    # A 90% interval.
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    # The commonest mistakes, each as the truth, what was said, and its share of all answers.
    confusions = models.JSONField(default=list)

    class Meta:
        abstract = True


class SourceSkill(Performance):
    """Of one source on one question."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="skills")
    weight = models.FloatField()  # its share of all the sources' say, from 0 to 1
    useful = models.BooleanField()  # False once it has shown itself no better than luck
    copies = models.FloatField()  # about how many sources give its answers, itself included
    checked = models.PositiveIntegerField()  # its tasks that have labels or gold

    class Meta:
        indexes = [models.Index("project", "question", name="crowdqa_source_skill_order")]


class SourceSummary(Performance):
    """Of one question that has predictions. The accuracy is that of one label from a person."""

    class Support(models.TextChoices):
        NONE = "none", "The models are sure of no task yet"
        WAITING = "waiting", "People are checking a random share of the models' answers"
        SUPPORTED = "supported", "Tasks may close on models alone"
        REFUTED = "refuted", "The models are wrong too often for tasks to close on them alone"

    support = models.CharField(max_length=10, choices=Support)
    # Of the random tasks that the models were sure of: how many have been answered, and the
    # models' estimated accuracy there.
    checks = models.PositiveIntegerField()
    check_accuracy = models.FloatField(null=True)
    # People and models disagree in a way that only gold can decide.
    disagree = models.BooleanField()
    leaning = models.CharField(blank=True)  # a choice that people give more often, if that is how
    state = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint("project", "question", name="crowdqa_source_summary_once")
        ]
