"""Which people may have which tasks, and what requesters have told them."""

from django.db import models
from django.utils import timezone

from .project import Project
from .review import Decision
from .task import Task
from .validation import MAX_NAME_LENGTH
from .worker import Worker

MAX_COMMENT_LENGTH = 2000


class Allocation(models.Model):
    """Some tasks that go only to named people. Pages call this an assignment."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="allocations")
    # If this is set, it covers whatever tasks its filter takes, now or later. Otherwise it covers
    # the tasks that are listed for it.
    by_filter = models.BooleanField()
    filter = models.TextField(blank=True)  # A TaskFilter, as text.
    # The name of the saved view whose filter it follows, if there is one.
    view = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    # Whether its people get no task that is assigned to nobody.
    nothing_else = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)


class Assignee(models.Model):
    allocation = models.ForeignKey(
        Allocation, models.CASCADE, related_name="assignees", db_index=False
    )
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="assignees")

    class Meta:
        constraints = [
            models.UniqueConstraint("allocation", "worker", name="crowdqa_assignee_once")
        ]


class AllocatedTask(models.Model):
    allocation = models.ForeignKey(Allocation, models.CASCADE, related_name="listed")
    task = models.ForeignKey(Task, models.CASCADE, related_name="allocated", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint("task", "allocation", name="crowdqa_allocated_once")]


class Audience(models.Model):
    """A set of allocations that all cover some tasks. services/tasks/audiences.py keeps these."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="audiences")
    allocations = models.JSONField()  # Their ids, in order.


class Comment(models.Model):
    """What a requester or a reviewer has written to one worker about one task."""

    class About(models.TextChoices):
        FLAG = "flag"
        ANSWER = "answer"

    project = models.ForeignKey(Project, models.CASCADE, related_name="comments")
    task = models.ForeignKey(Task, models.CASCADE, related_name="comments")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="comments")
    about = models.CharField(max_length=6, choices=About)
    # The decision that it explains. If that is undone, the comment goes with it.
    decision = models.ForeignKey(Decision, models.CASCADE, null=True, related_name="comments")
    author = models.CharField(max_length=320)  # A name, for the same reason as a decision's.
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True)
