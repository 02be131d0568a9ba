from django.conf import settings
from django.db import models
from django.db.models import Q

from ..db.amounts import PLACES, MoneyField
from .project import Project
from .validation import MAX_NAME_LENGTH


def in_audiences(audiences: list[int], path: str = "") -> Q:
    """Return the condition on a Consensus that its task is for one of these audiences."""
    if audiences == [0]:
        # Without statistics, PostgreSQL would take "= 0" to hold for almost no rows.
        return Q(**{f"{path}audience__lt": 1})
    found = Q(**{f"{path}audience__in": audiences})
    # The second condition is that of the index of assigned tasks.
    return found if 0 in audiences else found & Q(**{f"{path}audience__gt": 0})


class Worker(models.Model):
    """One person, or model, in one project. Most workers have no Django account."""

    # The model's stored state holds worker ids in 32 bits.
    id = models.AutoField(primary_key=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="workers")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        editable=False,
        related_name="crowdqa_workers",
    )
    # No browser, link or login opens a revoked worker's pages.
    revoked = models.BooleanField(default=False, editable=False)
    # Once a worker has been revoked, the browser that they joined in stays shut out.
    ever_revoked = models.BooleanField(default=False, editable=False)
    # When the invitation that let them in ends. They can't work after that.
    invited_until = models.DateTimeField(null=True, editable=False)
    # A hash of a secret that the browser in which they joined holds, to recognise a double click.
    joined_in = models.CharField(max_length=64, blank=True, editable=False)
    paused = models.CharField("paused because", max_length=300, blank=True)
    trusted = models.BooleanField(
        default=False, help_text="Resumed by hand, so never paused by the model."
    )
    excluded = models.BooleanField(default=False, help_text="Labels are kept but not counted.")
    erased = models.BooleanField(default=False, editable=False)
    # The number of labels bought from the worker, plus their live leases.
    spent = models.PositiveIntegerField(default=0, editable=False)
    # For a worker from Prolific, what `spent` may rise to in this visit.
    allowance = models.PositiveIntegerField(null=True, editable=False)
    # The id of the task whose media was sent ahead. It holds no place under any cap.
    upcoming = models.BigIntegerField(null=True, editable=False)
    # The ids of the audiences whose tasks the worker may have, or None if that is only 0, the
    # unassigned tasks. services/tasks/audiences.py keeps it.
    audiences = models.JSONField(null=True, editable=False)
    # Whether a comment may be waiting, so that a page need not look for one.
    has_comments = models.BooleanField(default=False, db_default=False, editable=False)
    # The id of the qualification test that the worker has sat, and what it measured.
    tested_by = models.BigIntegerField(null=True, editable=False)
    tested_ability = models.FloatField(null=True, editable=False)
    tested_ability_sd = models.FloatField(null=True, editable=False)
    # The version of the guidelines that the worker has read.
    guidelines_read = models.PositiveIntegerField(null=True, editable=False)
    # After a wrong answer on hidden gold, this is the `spent` at which a practice task is due.
    practice_due = models.PositiveIntegerField(null=True, editable=False)
    # What is owed for labels that were set aside, or deleted with their tasks.
    owed_for_deleted = MoneyField(max_digits=24, decimal_places=PLACES, default=0, editable=False)
    # The value of the last task found for the worker. Selective routing compares workers by it.
    offer = models.FloatField(default=0.0, editable=False)
    last_seen = models.DateTimeField(null=True, editable=False)
    consented_at = models.DateTimeField(null=True, editable=False)
    # When the worker's name or status last changed.
    changed_at = models.DateTimeField(null=True, editable=False)
    joined_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint("project", "name", name="crowdqa_worker_name"),
            models.UniqueConstraint("project", "user", name="crowdqa_worker_user"),
            models.CheckConstraint(name="crowdqa_worker_has_name", condition=~Q(name="")),
            models.CheckConstraint(
                name="crowdqa_worker_excluded_is_paused",
                condition=Q(excluded=False) | ~Q(paused=""),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def open_to(self) -> list[int]:
        """The audiences whose tasks the worker may have."""
        return [0] if self.audiences is None else list(self.audiences)

    def may_have(self, path: str = "") -> Q:
        """Return the condition that the worker may have a task. `path` leads to its Consensus."""
        return in_audiences(self.open_to, path)

    def alone(self) -> models.QuerySet["Worker"]:
        """Return a query set of just this worker, for services that take any number of them."""
        return Worker.objects.filter(pk=self.pk)


class Alias(models.Model):
    """A worker who was merged into another. Their name and their browsers now lead to that one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="aliases", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="aliases")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    # It is None in a project that was restored from an archive.
    former_id = models.IntegerField(null=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint("project", "name", name="crowdqa_alias_name")]


class PersonalLink(models.Model):
    """A link that opens a worker's pages on any device. Only a hash of its secret is kept.

    A requester's link opens one worker. A person's own has a row for each of their projects.
    """

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="links")
    digest = models.CharField(max_length=64, db_index=True)
    own = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
