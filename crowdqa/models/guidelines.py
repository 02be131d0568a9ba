"""The tables of guidelines and of practice answers."""

from django.db import models
from django.utils import timezone

from .project import Project
from .task import Task
from .worker import Worker


class Guidelines(models.Model):
    """One version of all that a project tells its workers about how to answer."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="guidelines", db_index=False)
    version = models.PositiveIntegerField()
    instructions = models.TextField(blank=True)
    # Each question's `name`, `prompt`, `help`, `descriptions` and `examples`, by its id. A question
    # that has nothing but a name is left out.
    questions = models.JSONField(default=dict)
    # This is a name and not a foreign key, because the record must outlast the account and travel
    # in archives.
    author = models.CharField(max_length=320, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "guidelines"
        constraints = [
            models.UniqueConstraint("project", "version", name="crowdqa_guidelines_version")
        ]


class PracticeAnswer(models.Model):
    """A worker's latest answer to a practice task. It costs nothing and affects no result."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="practice_answers", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="practice_answers")
    # Each answer's cell, by its question's id. It is empty if the task didn't load.
    answers = models.JSONField(default=dict)
    answered_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint("task", "worker", name="crowdqa_practice_once")]
