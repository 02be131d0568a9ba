"""The one list of a project's settings. The admin's form, the API and archives are made from it."""

from typing import NamedTuple


class Group(NamedTuple):
    title: str | None
    names: tuple[str, ...]
    needs: str = ""  # The project trait without which these settings have no effect.
    folded: bool = False  # Whether the group starts collapsed in the admin's form.


GROUPS = (
    Group(None, ("name", "slug", "kind", "instructions", "choices", "access")),
    Group("Descriptions and examples", ("choice_descriptions", "choice_examples"), folded=True),
    Group("Changing the choices", ("retired_choices",), folded=True),
    Group("When a task is done", ("stopping",), "closes_tasks"),
    Group(
        "Limits on each task",
        ("min_labels", "max_labels", "confidence", "wait_minutes"),
        "closes_tasks",
        folded=True,
    ),
    Group(
        "If it is a test",
        ("most_questions", "precision", "pass_mark", "time_limit", "exposure", "shown_result"),
        "scores_people",
    ),
    Group("Spending", ("budget", "price", "worker_cap", "running")),
    Group("What workers see", ("shown_columns", "text_format", "consent"), folded=True),
    Group("Models", ("show_suggestions",), "closes_tasks", folded=True),
    Group(
        "Quality control",
        ("qualification", "gold_share", "practice_after_miss", "auto_pause", "text_model"),
        "closes_tasks",
        folded=True,
    ),
    Group(
        "How tasks are handed out",
        ("routing", "selectivity", "lease_seconds", "compared_overlap"),
        "closes_tasks",
        folded=True,
    ),
)
SETTINGS = tuple(name for group in GROUPS for name in group.names)
# These settings are not fields of the project. Each is shorthand for a setting of the main
# question. See services/forms/shorthand.py.
SHORTHAND = {
    "choices": "choices",
    "retired_choices": "retired_choices",
    "choice_descriptions": "descriptions",
    "choice_examples": "examples",
    "text_model": "text_model",
}
# Sharing is not counted among the settings, so it is left out of the API and of archives.
SHARING = Group("Sharing", ("requesters", "reviewers"), folded=True)
