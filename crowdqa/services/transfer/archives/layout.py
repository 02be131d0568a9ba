"""What an archive holds. Keys may be added, and an archive without them takes the defaults."""

from typing import Any, NamedTuple

from django.db.models import Model, QuerySet

from ....models import (
    Alias,
    Assignment,
    Audit,
    AuditItem,
    Call,
    Certification,
    Decision,
    DeletedPair,
    Flag,
    FormerLabel,
    FrozenResult,
    Gold,
    Guidelines,
    Label,
    LanguageModel,
    Output,
    PracticeAnswer,
    Prediction,
    Project,
    Sitting,
    Source,
    Visit,
    setting_groups,
)

# Format 2 has several questions, which a reader of format 1 would drop without a word.
VERSION = 2
# A qualification is another project, so it stays behind.
SETTINGS = (
    *(name for name in setting_groups.SETTINGS if name != "qualification"),
    "finished_at",
    "consent_since",
    "guidelines_version",
)
# The last is no field: it counts the labels of deleted tasks too.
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
    "gold",
    "gold_source",
    "extra",
    "video",
    "priority",
    "practice",
    "explanation",
)
# The keys of an entry that are not named as their fields are. Rows name one another by "number".
KEYS = {"id": "number", "key": "id", "choice": "label", "owed_for_deleted": "carried"}


class Entry(NamedTuple):
    model: type[Model]
    project_path: str
    fields: tuple[str, ...]
    only: dict[str, Any] = {}
    optional: bool = False  # archives of the first release lack it

    def rows(self, project: Project) -> QuerySet:
        return self.model._default_manager.filter(**{self.project_path: project}, **self.only)


_LABEL = (
    *("task", "worker", "choice", "price", "seconds", "updated_at", "guidelines"),
    *("other_answers", "swapped", "assisted"),
)
# The entries besides tasks and workers, in the order that they are restored in.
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
        ("task", "reviewer", "choice", "replaced", "created_at", "question"),
    ),
    "audits": Entry(
        Audit,
        "project",
        ("id", "created_at", "population", "claimed", "gold", "finished", "question"),
    ),
    "audited": Entry(
        AuditItem, "audit__project", ("audit", "task", "label", "answered", "answer", "auditor")
    ),
    "certifications": Entry(
        Certification,
        "project",
        (
            *("id", "question", "accuracy", "risk", "seed", "size", "left_out", "state"),
            *("created_at", "certificate", "card"),
        ),
        optional=True,
    ),
    "frozen": Entry(
        FrozenResult,
        "certification__project",
        (
            *("certification", "task", "key", "label", "confidence", "gold", "edited"),
            *("answered", "answer", "auditor", "answered_at"),
        ),
        optional=True,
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
        optional=True,
    ),
    "guidelines": Entry(
        Guidelines,
        "project",
        ("version", *Guidelines.SETTINGS, "questions", "author", "created_at"),
        optional=True,
    ),
    "practice": Entry(
        PracticeAnswer, "task__project", ("task", "worker", "choice", "answered_at"), optional=True
    ),
    "gold": Entry(Gold, "project", ("task", "question", "cell", "source"), optional=True),
    "outputs": Entry(Output, "project", ("item", "prompt", "prompt_digest", "text"), optional=True),
    "deleted_pairs": Entry(
        DeletedPair, "project", ("key", "left_item", "right_item", "prompt_digest"), optional=True
    ),
    "aliases": Entry(Alias, "project", ("worker", "name"), optional=True),
    "sources": Entry(
        Source,
        "project",
        ("id", "name", "retired", "simulated", "cost", "created_at"),
        optional=True,
    ),
    "predictions": Entry(
        Prediction,
        "project",
        ("source", "task", "question", "cell", "confidence", "probabilities", "updated_at"),
        optional=True,
    ),
    # Without its key. It comes back stopped.
    "language_models": Entry(
        LanguageModel,
        "project",
        ("id", *LanguageModel.SETTINGS, "spent", "charged", "versions", "version", "wordings"),
        optional=True,
    ),
    "calls": Entry(
        Call,
        "language_model__project",
        (
            *("language_model", "version", "task", "state", "trial", "published", "digest", "size"),
            *("cost", "input_tokens", "output_tokens", "reply", "chances", "problem"),
            *("wording", "cache_write_tokens"),
        ),
        optional=True,
    ),
}
