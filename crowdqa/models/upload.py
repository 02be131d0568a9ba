from uuid import uuid4

from django.db import models

from .project import Project


def _path(upload: "Upload", name: str) -> str:
    return f"crowdqa/{upload.project_id}/uploads/{uuid4().hex}"


class Upload(models.Model):
    """A file that is being imported. The file is deleted once it is imported or refused."""

    class State(models.TextChoices):
        PREVIEW = "preview"
        QUEUED = "queued"
        DONE = "done"
        FAILED = "failed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to=_path, blank=True)
    options = models.JSONField(default=dict)
    state = models.CharField(max_length=8, choices=State, default=State.PREVIEW, db_index=True)
    message = models.TextField(blank=True)
    notes = models.JSONField(default=list)
    mapping = models.JSONField(null=True)  # How the file was read.
    # If the file was refused, this has the `ways` and the options to `see` that may settle it.
    advice = models.JSONField(default=dict)
    # See services/transfer/staging.py for the next five fields.
    attempts = models.PositiveSmallIntegerField(default=0)
    locked_until = models.DateTimeField(null=True)
    committed = models.BooleanField(default=False)
    progress = models.FloatField(default=0.0)
    counts = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)


class SavedMapping(models.Model):
    """A mapping that an import was given, which is proposed for the next file like it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="saved_mappings")
    mapping = models.JSONField()
    # The id of each question that it names, since a question can be renamed.
    questions = models.JSONField(default=dict)
    file_name = models.CharField(max_length=255)


class ClassLabel(models.Model):
    """The classes, in order, of a column that was imported as a Hugging Face ClassLabel."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="class_labels")
    column = models.TextField()
    names = models.JSONField()


class StagedBatch(models.Model):
    """A part of a large import, checked and ready to be added."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="batches")
    rows = models.JSONField()  # Its rows, under the key "tasks" or "labels".
    # The stored pictures and sounds that its tasks refer to.
    files = models.JSONField(default=list)
