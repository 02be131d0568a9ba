from django.db import models
from django.db.models import Func, Q
from django.utils import timezone

from ..db.amounts import PLACES, MoneyField
from ..db.lookups import JsonText, WithJsonText
from ..kinds import Cells, Question, cells_from_json
from .project import Project
from .task import Task
from .worker import Worker


class Assignment(models.Model):
    """A task given to a worker. While it is leased, it counts towards every cap."""

    class State(models.TextChoices):
        LEASED = "leased"
        ANSWERED = "answered"
        SKIPPED = "skipped"
        EXPIRED = "expired"

    task = models.ForeignKey(Task, models.CASCADE, related_name="assignments", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="assignments", db_index=False)
    state = models.CharField(max_length=8, choices=State, default=State.LEASED)
    leased_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    # When its worker could begin on it, if they were busy with another task at `leased_at`.
    started_at = models.DateTimeField(null=True)
    # Whether it was sent to a program together with a model's suggestion.
    assisted = models.BooleanField(default=False, db_default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint("task", "worker", name="crowdqa_assignment_once"),
            models.CheckConstraint(
                name="crowdqa_assignment_state",
                condition=Q(state__in=["leased", "answered", "skipped", "expired"]),
            ),
        ]
        indexes = [
            models.Index(
                "expires_at", name="crowdqa_assignment_expiry", condition=Q(state="leased")
            ),
            models.Index("worker", name="crowdqa_assignment_held", condition=Q(state="leased")),
            models.Index("worker", "leased_at", name="crowdqa_assignment_by_worker"),
        ]


class LabelQuerySet(models.QuerySet["Label"]):
    def counted(self) -> "LabelQuerySet":
        """Filter to the labels that results rest on, which leaves out excluded workers."""
        # This avoids a join, which PostgreSQL would repeat for each task of an outer query.
        return self.exclude(worker__in=Worker.objects.filter(excluded=True).values("pk"))


class Answers(models.Model):
    """One person's answers to a task's questions."""

    answers = models.JSONField(editable=False)  # Each answer's cell, by its question's id.
    # Whether a pair's sides were shown the other way round.
    swapped = models.BooleanField(db_default=False)
    # Whether a model's suggestion was in view.
    assisted = models.BooleanField(db_default=False)

    class Meta:
        abstract = True

    @property
    def cells(self) -> Cells:
        return cells_from_json(self.answers)

    @staticmethod
    def cell_of(question: Question) -> Func:
        """Return an expression for the answer to this question, which is NULL without one."""
        return JsonText("answers", str(question.id))

    @staticmethod
    def with_cell(question: Question, cell: str) -> dict[str, object]:
        """Return the arguments for an `update` that sets the answer to this question."""
        return {"answers": WithJsonText("answers", question.id, cell)}


class Label(Answers):
    """One worker's answers to one task. All the model's state can be rebuilt from labels."""

    # The task's foreign key already guarantees this one, and a second check would slow every
    # insert.
    project = models.ForeignKey(
        Project, models.CASCADE, related_name="labels", db_index=False, db_constraint=False
    )
    task = models.ForeignKey(Task, models.CASCADE, related_name="labels", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="labels", db_index=False)
    # False while it lacks an answer that is required now. It then counts for the answers that it
    # has, but takes no place under the task's maximum, and its worker may get the task again.
    complete = models.BooleanField(db_default=True)
    price = MoneyField(
        max_digits=14,
        decimal_places=PLACES,
        null=True,
        help_text="Empty if it was imported, not bought.",
    )
    seconds = models.FloatField(null=True)
    # The version of the guidelines that its worker saw, or None if that is not known.
    guidelines = models.PositiveIntegerField(null=True)
    updated_at = models.DateTimeField(default=timezone.now)

    objects = LabelQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("task", "worker", name="crowdqa_label_once"),
            models.CheckConstraint(name="crowdqa_label_has_answers", condition=~Q(answers={})),
        ]
        indexes = [
            # These indexes include the price, so that costs can be summed without reading the
            # labels.
            models.Index("project", "id", "price", name="crowdqa_label_by_project"),
            models.Index("worker", "id", "price", name="crowdqa_label_by_worker"),
        ]

    def __str__(self) -> str:
        return f"{self.worker} on {self.task}"


class FormerLabel(Answers):
    """A label that was set aside. It stays on record, and counts for nothing."""

    class Reason(models.TextChoices):
        RELABELLED = "relabelled", "The task was labelled again"
        MERGED = "merged", "Its worker was merged with one who had labelled the task too"
        COMPLETED = "completed", "Its worker answered again, with a new question"

    project = models.ForeignKey(Project, models.CASCADE, related_name="former_labels")
    task = models.ForeignKey(Task, models.CASCADE, related_name="former_labels")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="former_labels")
    price = MoneyField(max_digits=14, decimal_places=PLACES, null=True)
    seconds = models.FloatField(null=True)
    guidelines = models.PositiveIntegerField(null=True)
    updated_at = models.DateTimeField()
    reason = models.CharField(max_length=10, choices=Reason)
    set_aside_at = models.DateTimeField(default=timezone.now)
