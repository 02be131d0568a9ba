"""What an archive holds. Keys may be added, and an archive without them takes the defaults."""

from typing import Any, NamedTuple

from django.db.models import Model, Q, QuerySet

from ....db.lookups import unindexed
from ....models import (
    Alias,
    AllocatedTask,
    Allocation,
    Assignee,
    Assignment,
    Batch,
    Call,
    Certification,
    ClassLabel,
    Comment,
    Decision,
    DeletedPair,
    Estimate,
    Flag,
    FormerLabel,
    Gold,
    Guidelines,
    Label,
    LanguageModel,
    Output,
    PracticeAnswer,
    Prediction,
    Project,
    ReviewRequest,
    Sample,
    SampleItem,
    SavedMapping,
    Sitting,
    Source,
    TaskEdit,
    Vector,
    VectorSet,
    View,
    Visit,
    setting_groups,
)

# Raise this when an earlier release would misread an archive, or silently drop a part of it.
VERSION = 3
# A qualification is another project, so it stays behind. The shorthand is in the questions.
_LEFT_OUT = ("qualification", *setting_groups.SHORTHAND)
SETTINGS = (
    *(name for name in setting_groups.SETTINGS if name not in _LEFT_OUT),
    "finished_at",
    "consent_since",
    "guidelines_version",
)
# The last of these is not a field. It is a count that includes the labels of deleted tasks.
WORKER = (
    *("id", "name", "paused", "trusted", "excluded", "erased", "owed_for_deleted", "joined_at"),
    "invited_until",
    *("consented_at", "tested_ability", "tested_ability_sd", "guidelines_read", "bought"),
)
TASK = (
    "id",
    "key",
    "text",
    "image",
    "audio",
    "file",
    "choices",
    "extra",
    "extra_types",
    "video",
    "priority",
    "practice",
    "explanation",
    "imported_from",
    "added_at",
)
# The keys of an entry that are not named as their fields are. Rows name one another by "number".
KEYS = {"id": "number", "key": "id", "choice": "label", "owed_for_deleted": "carried"}


class Entry(NamedTuple):
    model: type[Model]
    project_path: str
    fields: tuple[str, ...]
    only: dict[str, Any] = {}  # Archived rows have these values, so they are not written.
    left_out: Q = Q()
    optional: bool = False  # Whether an archive without it is still whole.

    def rows(self, project: Project) -> QuerySet:
        if self.model is SampleItem:
            # Found by their samples, the items would all be sorted again for every page.
            return SampleItem.objects.alias(own=unindexed("sample")).filter(
                own__in=project.samples.values("pk")
            )
        rows = self.model._default_manager.filter(**{self.project_path: project}, **self.only)
        return rows.exclude(self.left_out)


_LABEL = (
    *("task", "worker", "answers", "price", "seconds", "updated_at", "guidelines"),
    *("swapped", "assisted"),
)
# The entries besides tasks, workers and closed tasks, in the order in which they are restored.
ENTRIES = {
    "labels": Entry(
        Label,
        "project",
        (*_LABEL, "complete"),
    ),
    "skips": Entry(
        Assignment,
        "worker__project",
        ("task", "worker", "leased_at", "expires_at"),
        {"state": Assignment.State.SKIPPED},
    ),
    "flags": Entry(Flag, "project", ("task", "worker", "reason", "note", "resolved", "created_at")),
    "decisions": Entry(
        Decision,
        "task__project",
        ("task", "reviewer", "choice", "replaced", "created_at", "question", "blind"),
    ),
    "review_requests": Entry(ReviewRequest, "project", ("task", "created_at"), optional=True),
    "views": Entry(View, "project", ("name", "filter", "sort", "columns", "layout"), optional=True),
    "samples": Entry(
        Sample,
        "project",
        (
            *("id", "question", "purpose", "filter", "population", "size", "claimed", "gold"),
            *("drawn_by", "finished", "superseded", "created_at"),
        ),
    ),
    "sampled": Entry(
        SampleItem,
        "sample__project",
        (
            *("sample", "task", "key", "lot", "drawn", "label", "confidence", "basis", "gold"),
            *("edited", "answered", "answer", "reviewer", "answered_at", "passed"),
        ),
    ),
    "certifications": Entry(
        Certification,
        "project",
        (
            *("sample", "accuracy", "risk", "seed", "left_out", "set_aside", "state", "checked"),
            *("amendments", "certificate", "card"),
        ),
    ),
    "visits": Entry(
        Visit,
        "worker__project",
        (
            *("worker", "participant", "study", "session"),
            *("spent_before", "outcome", "labels", "started_at", "paused", "earned"),
        ),
    ),
    "sittings": Entry(
        Sitting,
        "worker__project",
        ("worker", "seed", "started_at", "deadline", "ended", "passed", "doubt"),
    ),
    "former_labels": Entry(
        FormerLabel,
        "project",
        (*_LABEL, "reason", "set_aside_at"),
    ),
    "edits": Entry(
        TaskEdit, "task__project", ("task", "text", "image", "created_at"), optional=True
    ),
    "guidelines": Entry(
        Guidelines,
        "project",
        ("version", "instructions", "questions", "author", "created_at"),
    ),
    "practice": Entry(
        PracticeAnswer, "task__project", ("task", "worker", "answers", "answered_at")
    ),
    "gold": Entry(Gold, "project", ("task", "question", "cell", "source")),
    "outputs": Entry(Output, "project", ("item", "prompt", "prompt_digest", "text")),
    "deleted_pairs": Entry(
        DeletedPair, "project", ("key", "left_item", "right_item", "prompt_digest")
    ),
    "mappings": Entry(
        SavedMapping, "project", ("mapping", "questions", "file_name"), optional=True
    ),
    "class_labels": Entry(ClassLabel, "project", ("column", "names"), optional=True),
    "aliases": Entry(Alias, "project", ("worker", "name")),
    "allocations": Entry(
        Allocation,
        "project",
        ("id", "by_filter", "filter", "view", "nothing_else", "created_at"),
        optional=True,
    ),
    "assignees": Entry(Assignee, "allocation__project", ("allocation", "worker"), optional=True),
    "allocated": Entry(AllocatedTask, "allocation__project", ("allocation", "task"), optional=True),
    "comments": Entry(
        Comment,
        "project",
        ("task", "worker", "about", "author", "text", "created_at", "read_at"),
        optional=True,
    ),
    "sources": Entry(
        Source,
        "project",
        ("id", "name", "retired", "simulated", "cost", "created_at", "is_text_model"),
    ),
    "predictions": Entry(
        Prediction,
        "project",
        (
            *("source", "task", "question", "cell", "confidence", "probabilities", "notes"),
            "updated_at",
        ),
    ),
    # Vectors that the site computed are left out, since it can compute them again.
    "vector_sets": Entry(VectorSet, "project", ("dimensions",), {"own": True}, optional=True),
    "vectors": Entry(
        Vector,
        "project",
        ("task", "numbers", "scale"),
        left_out=Q(project__vector_set__own=False),
        optional=True,
    ),
    "batches": Entry(
        Batch,
        "sample__project",
        ("sample", "until", "census", "support", "failed_at", "reopened"),
    ),
    "results": Entry(
        Estimate,
        "project",
        (
            *("task", "question", "label", "confidence", "labels"),
            *("details", "applies", "basis", "confidence_checked", "closed"),
        ),
        left_out=Q(task__consensus__closed=""),
    ),
    # A language model's key is left out, and it is restored as stopped.
    "language_models": Entry(
        LanguageModel,
        "project",
        ("id", *LanguageModel.SETTINGS, "spent", "charged", "versions", "version", "wordings"),
    ),
    "calls": Entry(
        Call,
        "language_model__project",
        (
            *("language_model", "version", "task", "state", "trial", "published", "digest", "size"),
            *("cost", "input_tokens", "output_tokens", "reply", "chances", "problem"),
            *("wording", "cache_write_tokens"),
        ),
    ),
}
