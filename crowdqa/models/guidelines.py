"""What workers are taught."""

from django.db import models
from django.utils import timezone

from .project import Project
from .task import Task
from .worker import Worker


class Guidelines(models.Model):
    """One version of all that a project tells its workers about how to answer."""

    SETTINGS = ("instructions", "choice_descriptions", "choice_examples")

    project = models.ForeignKey(Project, models.CASCADE, related_name="guidelines", db_index=False)
    version = models.PositiveIntegerField()
    instructions = models.TextField(blank=True)
    choice_descriptions = models.JSONField(default=dict)
    choice_examples = models.JSONField(default=dict)
    # The `name`, `prompt` and `help` of each question that has a prompt or help, by its id. It is
    # None in a version from a release that did not record them, until the next version is made.
    questions = models.JSONField(null=True)
    # A name, not a key: the record must outlast the account, and travel in archives.
    author = models.CharField(max_length=320, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "guidelines"
        constraints = [
            models.UniqueConstraint("project", "version", name="crowdqa_guidelines_version")
        ]


class PracticeAnswer(models.Model):
    """A worker's latest go at a practice task. It is no label: it costs and counts nothing."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="practice_answers", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="practice_answers")
    choice = models.CharField()  # the answer to the main question
    answered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint("task", "worker", name="crowdqa_practice_once")]
