from pathlib import PurePath
from uuid import uuid4

from django.db import models
from django.db.models import Q

from ..kinds import Form
from .project import Project
from .validation import MAX_KEY_LENGTH, MAX_NAME_LENGTH, validate_choices

MAX_URL_LENGTH = 2000


def _unguessable_path(task: "Task", name: str) -> str:
    # A file's own name often gives its answer away.
    return f"crowdqa/{task.project_id}/{uuid4().hex}{PurePath(name).suffix.lower()}"


class Task(models.Model):
    class GoldSource(models.TextChoices):
        GIVEN = "", "Given by a requester"
        CONSENSUS = "consensus", "Taken from the consensus"
        REVIEW = "review", "Decided in review"
        AUDIT = "audit", "Decided in an audit"
        CERTIFY = "certify", "Decided in a certification"

    # Gold that is mixed into workers' tasks. Reviewed tasks are hard, so would be unfair checks.
    CHECKING_GOLD = (GoldSource.GIVEN, GoldSource.CONSENSUS)
    # Gold that calibrates confidence. The rest was picked because the crowd looked right or wrong.
    CALIBRATING_GOLD = (GoldSource.GIVEN, GoldSource.AUDIT)
    # Gold that a reviewer decided.
    DECIDED_GOLD = (GoldSource.REVIEW, GoldSource.AUDIT, GoldSource.CERTIFY)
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
    choices = models.JSONField(default=list, blank=True, validators=[validate_choices])
    # Of the main question. That of the others is in `Gold`.
    gold = models.CharField(blank=True, help_text="The right answer, if you know it.")
    gold_source = models.CharField(max_length=9, choices=GoldSource, blank=True, editable=False)
    extra = models.JSONField(
        default=dict,
        blank=True,
        help_text="Columns that come back in the export. Workers see only the shown columns.",
    )
    priority = models.IntegerField(default=0, help_text="Higher is labelled first.")
    practice = models.BooleanField(
        default=False,
        help_text="Workers try it before real work, and are told its gold. It checks nobody.",
    )
    explanation = models.TextField(
        blank=True, help_text="Why the gold is right, in Markdown. It is shown after practice."
    )
    # Places taken under the project's maximum: labels that count, plus live leases.
    taken = models.PositiveIntegerField(default=0, editable=False)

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
            models.Index("project", "gold_source", name="crowdqa_task_gold", condition=~Q(gold="")),
            models.Index("file", name="crowdqa_task_file", condition=~Q(file="")),
            models.Index("project", "id", name="crowdqa_task_practice", condition=Q(practice=True)),
        ]

    def __str__(self) -> str:
        return self.key

    @property
    def form(self) -> Form:
        return self.project.form.with_choices(self.choices)

    @property
    def allowed_choices(self) -> list[str]:
        return self.project.choices_for(self.choices)


class Gold(models.Model):
    """The right answer to one of a task's questions, other than the main one."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="other_gold", db_index=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="other_gold")
    question = models.PositiveIntegerField()
    cell = models.CharField()
    source = models.CharField(max_length=9, choices=Task.GoldSource, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint("task", "question", name="crowdqa_gold_once")]


class Output(models.Model):
    """What one item, such as a model, made of one prompt. The job pairs these up as tasks."""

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
