"""Telling a host project, in its own process, that tasks closed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from django.db import transaction
from django.dispatch import Signal

from ...formats.write.tables import rounded
from ...models import Project

task_closed = Signal()


@dataclass(frozen=True, kw_only=True)
class Result:
    """A task's consensus. `label` and `confidence` are None until it has a label or gold.

    Those two are about the project's main question. `answers` has every question's result, by name,
    as the API gives them.
    """

    task: str
    label: Any
    confidence: float | None
    labels: int
    closed: (
        Literal["confident", "stable", "max_labels", "exhausted", "finished", "gold", "models"]
        | None
    )
    answers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, compare=False)
    rests_on: Literal["models", "people", "both", "gold"] | None = field(
        default=None, compare=False
    )
    confidence_checked: bool = field(default=False, compare=False)


def result_of(record: Mapping[str, Any]) -> Result:
    return Result(**{part.name: record[part.name] for part in fields(Result)})


def tasks_closed(*, project: Project, records: list[dict[str, Any]]) -> None:
    def send() -> None:
        for record in records:
            result = result_of({**record, "confidence": rounded(record["confidence"])})
            # One receiver's error is logged, and stops neither the others nor the job.
            task_closed.send_robust(Project, project=project.slug, result=result)

    transaction.on_commit(send, robust=True)
