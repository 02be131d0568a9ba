"""What people have said about tasks, other than by labelling them."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from .project import Project
from .task import Gold, Task
from .worker import Worker

MAX_NOTE_LENGTH = 500


class Flag(models.Model):
    """A worker's report that something is wrong with a task."""

    class Reason(models.TextChoices):
        BROKEN = "broken", _("It does not load, or can't be read")
        NO_FIT = "no_fit", _("No choice fits")
        UNCLEAR = "unclear", _("More than one choice fits")
        OFFENSIVE = "offensive", _("It is offensive")
        OTHER = "other", _("Something else")

    project = models.ForeignKey(Project, models.CASCADE, related_name="flags")
    task = models.ForeignKey(Task, models.CASCADE, related_name="flags", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="flags")
    reason = models.CharField(max_length=10, choices=Reason)
    note = models.CharField(max_length=MAX_NOTE_LENGTH, blank=True)
    resolved = models.BooleanField(default=False)
    resolved_by = models.ForeignKey("Decision", models.SET_NULL, null=True, related_name="flags")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint("task", "worker", name="crowdqa_flag_once")]


class Decision(models.Model):
    """A reviewer's answer to one question, which became gold.

    A decision with no answer only dismissed flags. Decisions that were made together have the same
    time, and are undone together.
    """

    task = models.ForeignKey(Task, models.CASCADE, related_name="decisions")
    question = models.PositiveIntegerField(default=0)
    # This is a name and not a foreign key, because the record must outlast the account and travel
    # in archives.
    reviewer = models.CharField(max_length=320)
    choice = models.CharField(blank=True)
    replaced = models.CharField(blank=True)
    # Whether it was the answer to a check, which is given without the results in view.
    blind = models.BooleanField(db_default=False)
    # `undoable_in` names the screen on which it was made, for as long as it can be undone there.
    # The next two fields hold the gold that undoing it brings back.
    undoable_in = models.CharField(max_length=9, choices=Gold.Source, blank=True)
    gold_before = models.CharField(blank=True)
    source_before = models.CharField(max_length=9, choices=Gold.Source, blank=True)
    created_at = models.DateTimeField(default=timezone.now)


class ReviewRequest(models.Model):
    """A requester's wish that a task be reviewed. The next decision on the task meets it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="review_requests")
    task = models.OneToOneField(Task, models.CASCADE, related_name="review_request")
    created_at = models.DateTimeField(default=timezone.now)


class Claim(models.Model):
    """The task on a reviewer's screen, which is kept from other reviewers for a while."""

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="claim")
    reviewer = models.CharField(max_length=320)
    until = models.DateTimeField()
