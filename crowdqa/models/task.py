from collections.abc import Iterator
from pathlib import PurePath
from uuid import uuid4

from django.db import models
from django.db.models import F, Q, Value
from django.db.models.lookups import IsNull
from django.utils import timezone

from ..db.lookups import JsonText
from ..formats.column_types import type_of
from ..kinds import Form, Question, TaskContent
from .project import Project
from .validation import MAX_KEY_LENGTH, MAX_NAME_LENGTH

MAX_URL_LENGTH = 2000


def _unguessable_path(task: "Task", name: str) -> str:
    # A file's own name often gives its answer away.
    return f"crowdqa/{task.project_id}/{uuid4().hex}{PurePath(name).suffix.lower()}"


class TaskQuerySet(models.QuerySet["Task"]):
    def contents(self, form: Form) -> Iterator[tuple[str, int, TaskContent]]:
        """Yield each task's key, id and content. The text is read only if the form needs it."""
        text = F("text") if form.reads_text else Value("")
        blank = TaskContent()  # Most tasks can share this one, which saves memory in an import.
        for key, pk, own, task_text in self.values_list("key", "pk", "choices", text):
            yield key, pk, TaskContent(task_text, own) if own or task_text else blank


class Task(models.Model):
    URLS = ("image", "audio", "video")

    project = models.ForeignKey(Project, models.CASCADE, related_name="tasks", db_index=False)
    key = models.CharField(
        "id", max_length=MAX_KEY_LENGTH, help_text="Your own name for this task."
    )
    text = models.TextField(blank=True)
    image = models.CharField("image URL", max_length=MAX_URL_LENGTH, blank=True)
    audio = models.CharField("audio URL", max_length=MAX_URL_LENGTH, blank=True)
    video = models.CharField("video URL", max_length=MAX_URL_LENGTH, blank=True)
    file = models.FileField("image, audio or video file", upload_to=_unguessable_path, blank=True)
    # Its own choices for any question that allows them, by the question's id.
    choices = models.JSONField(default=dict, editable=False)
    # How many of its questions have gold. services/tasks/gold.py keeps it, so that routing need
    # not look in that table.
    gold_count = models.PositiveSmallIntegerField(default=0, editable=False)
    extra = models.JSONField(
        default=dict,
        blank=True,
        help_text="Columns that come back in the export. Workers see only the shown columns.",
    )
    # The type of each extra column that did not come as text. See formats/column_types.py.
    extra_types = models.JSONField(null=True, editable=False)
    priority = models.IntegerField(default=0, help_text="Higher is labelled first.")
    practice = models.BooleanField(
        default=False,
        help_text="Workers try it before real work, and are told its gold. It checks nobody.",
    )
    explanation = models.TextField(
        blank=True, help_text="Why the gold is right, in Markdown. It is shown after practice."
    )
    # The name of the import that added the task, if one did. No two of a project's are the same.
    imported_from = models.CharField(max_length=300, blank=True, editable=False, db_default="")
    # It is None for a task that was added before this was recorded.
    added_at = models.DateTimeField(null=True, editable=False)
    # The number of places taken under the project's maximum: labels that count, plus live leases.
    taken = models.PositiveIntegerField(default=0, editable=False)

    objects = TaskQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "project",
                "key",
                name="crowdqa_task_key",
                violation_error_message="This project already has a task with this id.",
            ),
            models.CheckConstraint(name="crowdqa_task_has_key", condition=~Q(key="")),
        ]
        indexes = [
            models.Index("project", "id", name="crowdqa_task_order"),
            models.Index(
                "project", "id", name="crowdqa_task_with_gold", condition=Q(gold_count__gt=0)
            ),
            models.Index("file", name="crowdqa_task_file", condition=~Q(file="")),
            models.Index("project", "id", name="crowdqa_task_practice", condition=Q(practice=True)),
        ]

    def __str__(self) -> str:
        return self.key

    @property
    def content(self) -> TaskContent:
        return TaskContent(self.text, self.choices)

    @property
    def form(self) -> Form:
        return self.project.form.for_task(self.content)

    def set_extra(self, name: str, cell: str) -> None:
        """Give an extra column its text, and the type that the cell came with."""
        self.extra[name], types = cell, self.extra_types or {}
        types.pop(name, None)
        self.extra_types = types | {name: type_of(cell)} if type_of(cell) else types or None

    @staticmethod
    def shares_choices(question: Question, path: str = "") -> Q:
        """Return the condition that a task has no choices of its own for this question.

        `path` leads from the rows of the query to their task, as "task__" does.
        """
        if not question.takes_own_choices:
            return Q(pk__isnull=False)
        return Q(IsNull(JsonText(f"{path}choices", str(question.id)), True))


class Gold(models.Model):
    """The known answer to one question of one task. Change it through services/tasks/gold.py."""

    class Source(models.TextChoices):
        GIVEN = "", "Given by a requester"
        CONSENSUS = "consensus", "Taken from the consensus"
        REVIEW = "review", "Decided in review"
        AUDIT = "audit", "Given in a random check"
        CERTIFY = "certify", "Decided in a certification"

    # Gold from these sources is mixed into workers' tasks. Reviewed tasks are hard, so they would
    # be unfair checks.
    CHECKING = (Source.GIVEN, Source.CONSENSUS)
    # This gold was decided by a reviewer.
    DECIDED = (Source.REVIEW, Source.AUDIT, Source.CERTIFY)

    task = models.ForeignKey(Task, models.CASCADE, related_name="gold", db_index=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="gold")
    question = models.PositiveIntegerField()
    cell = models.CharField()
    source = models.CharField(max_length=9, choices=Source, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint("task", "question", name="crowdqa_gold_once")]


class TaskEdit(models.Model):
    """The text and the picture's URL that a task had until an edit, if answers mark those.

    An answer that is only on record, such as a former label, refers to the task as it was then.
    """

    task = models.ForeignKey(Task, models.CASCADE, related_name="edits")
    text = models.TextField(blank=True)
    image = models.CharField(max_length=MAX_URL_LENGTH, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at", "pk"]


class Output(models.Model):
    """The response of one item, such as a model, to one prompt. The job pairs these up as tasks."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="outputs", db_index=False)
    item = models.CharField(max_length=MAX_NAME_LENGTH)
    prompt = models.TextField(blank=True)
    prompt_digest = models.CharField(max_length=16)
    text = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint("project", "item", "prompt_digest", name="crowdqa_output_once")
        ]


class DeletedPair(models.Model):
    """A task that was made from two outputs and then deleted, so that it is not made again."""

    project = models.ForeignKey(
        Project, models.CASCADE, related_name="deleted_pairs", db_index=False
    )
    key = models.CharField(max_length=MAX_KEY_LENGTH)
    left_item = models.TextField()
    right_item = models.TextField()
    prompt_digest = models.CharField(max_length=16)

    class Meta:
        constraints = [models.UniqueConstraint("project", "key", name="crowdqa_deleted_pair_once")]
