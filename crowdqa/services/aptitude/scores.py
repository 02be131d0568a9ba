"""A test's results.

Scores follow the present answer key and calibration, but a verdict is final.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from ...db.bulk import batched
from ...db.paging import pages
from ...formats.write import aptitude_tables
from ...formats.write.aptitude_tables import DISTRACTOR_COLUMNS, QUESTION_COLUMNS
from ...models import Label, Project, Sitting, Worker
from ..errors import ConflictError
from . import item_bank

SCORE_COLUMNS = (*aptitude_tables.SCORE_COLUMNS, "started_at", "ended", "passed")
_PAGE = 200


def people(project: Project, since: datetime | None = None) -> QuerySet[Worker]:
    """Return the workers who have begun the test, or whose answers were imported."""
    _check(project)
    labels = Label.objects.filter(worker=OuterRef("pk"))
    if since:
        return project.workers.filter(Exists(labels.filter(updated_at__gte=since)))
    return project.workers.filter(Exists(labels) | Q(sitting__isnull=False))


def records(bank: item_bank.StoredBank, workers: Sequence[Worker]) -> list[dict[str, Any]]:
    found = []
    for batch in batched(workers, _PAGE):
        ids = [worker.pk for worker in batch]
        answers, sittings = bank.answers_of(ids), Sitting.objects.in_bulk(ids)
        for worker in batch:
            record = dict.fromkeys(SCORE_COLUMNS) | {"worker": worker.name, "answered": 0}
            # With no answers, an estimate would only be everyone's average.
            if (given := answers.get(worker.pk)) and len(given.asked):
                row = aptitude_tables.score_row(worker.name, given.estimate())
                record.update(zip(SCORE_COLUMNS, row, strict=False))
            if sitting := sittings.get(worker.pk):
                record.update(
                    started_at=sitting.started_at,
                    ended=sitting.ended or None,
                    passed=sitting.passed,
                )
            found.append(record)
    return found


def score_rows(project: Project, workers: QuerySet[Worker]) -> Iterator[tuple[Any, ...]]:
    bank = item_bank.StoredBank(project)
    for page in pages(workers, _PAGE):
        yield from (tuple(record.values()) for record in records(bank, page))


def question_ids(project: Project) -> list[int]:
    _check(project)
    return list(project.tasks.order_by("pk").values_list("pk", flat=True))


def questions(project: Project, task_ids: Sequence[int]) -> Iterator[tuple[int, dict[str, Any]]]:
    for batch in batched(task_ids):
        for pk, name, choices, item in item_bank.items(project, batch):
            row = aptitude_tables.question_row(name, choices, item)
            yield pk, dict(zip(QUESTION_COLUMNS, row, strict=True))


def distractors(project: Project, task_ids: Sequence[int]) -> Iterator[dict[str, Any]]:
    for batch in batched(task_ids):
        for _, name, choices, item in item_bank.items(project, batch):
            for row in aptitude_tables.distractor_rows(name, choices, item):
                yield dict(zip(DISTRACTOR_COLUMNS, row, strict=True))


def _check(project: Project) -> None:
    if not project.traits.scores_people:
        raise ConflictError("Only a test has scores, questions and distractors.")
