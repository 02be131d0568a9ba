"""The checks that a task must pass to be stored."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from urllib.parse import urlsplit

from ...db.lookups import is_storable
from ...formats import TaskRecord
from ...kinds import Cells
from ...models import Task
from ...models.task import MAX_URL_LENGTH
from ...models.validation import (
    MAX_KEY_LENGTH,
    MAX_TEXT_LENGTH,
    validate_choices,
    validate_storable,
)
from ..errors import ConflictError, InvalidError, checking
from ..forms import shorthand
from . import gold, private_media

_MOST_EXTRA_COLUMNS = 1000
MOST_PRIORITY = 2**31 - 1
_LENGTHS = {
    "id": MAX_KEY_LENGTH,
    "text": MAX_TEXT_LENGTH,
    "explanation": MAX_TEXT_LENGTH,
    **dict.fromkeys(Task.URLS, MAX_URL_LENGTH),
}
_texts_of = attrgetter("key", "text", "explanation", *Task.URLS)


def check(*, task: Task, index: int | None = None, restored: bool = False) -> None:
    """Refuse a task that can't be stored. One that is `restored` may point into any bucket."""
    for (name, limit), value in zip(_LENGTHS.items(), _texts_of(task), strict=True):
        if not value:
            continue
        if len(value) > limit:
            raise InvalidError(
                name, f"This has {len(value)} characters, and the limit is {limit}.", index
            )
        _check_storable(name, value, index)
        if name in Task.URLS:
            with checking(name, index):
                _check_url(task, name, restored=restored)
    if not task.key.strip():
        raise InvalidError("id", "This can't be blank.", index)
    if task.extra:
        _check_storable("extra", "".join([*task.extra, *task.extra.values()]), index)
    _check_choices(task, index)
    if abs(task.priority) > MOST_PRIORITY:
        raise InvalidError("priority", f"This must be within ±{MOST_PRIORITY:,}.", index)


def _check_storable(field: str, text: str, index: int | None) -> None:
    # An import calls this for every cell, and `checking` costs more than the check does.
    if not is_storable(text):
        with checking(field, index):
            validate_storable(text)


def _check_choices(task: Task, index: int | None) -> None:
    for question in task.project.form:
        own = task.choices.get(str(question.id))
        if not own and (not question.takes_own_choices or question.allowed):
            continue
        with checking(shorthand.choices_field(question), index):
            if own and not question.takes_own_choices:
                raise ValueError(
                    "Only a question that takes one choice can have its own, "
                    f"and not {question.name!r}."
                )
            if not (own or question.allowed or question.retired):
                raise ValueError("The project has no choices, so each task needs its own.")
            validate_choices(own or [])


def check_gold(*, task: Task, cells: Cells, index: int | None = None) -> None:
    """Refuse gold that the task's questions don't allow. An empty cell is no gold."""
    form = task.form
    for question_id, cell in cells.items():
        if not (question := form.by_id.get(question_id)):
            raise ConflictError("This question has been removed.")
        if cell:
            with checking(shorthand.gold_field(question), index):
                gold.check(question, cell)


def check_labels_fit(*, task: Task, labels: Iterable[Cells], index: int | None = None) -> None:
    """Refuse to keep labels that are not valid answers to the edited task."""
    form = task.form
    for question_id, cell in sorted({pair for cells in labels for pair in cells.items()}):
        question = form.by_id[question_id]
        try:
            question.check(cell)
        except ValueError as error:
            field = shorthand.choices_field(question)
            raise InvalidError(field, f"Its labels can't be kept: {error}", index) from None


def _check_url(task: Task, name: str, *, restored: bool) -> None:
    url = getattr(task, name)
    if not private_media.is_private(url):
        if not _is_web_address(url):
            way = "To import a file of your own, put it in one zip with the table."
            raise ValueError(f"{url[:100]!r} is not an http, https or s3 URL. {way}")
        return
    private_media.location(url)
    try:
        private_media.allowed(url)
    except ValueError:
        # A task keeps its URL through other edits, even if the site may no longer sign it.
        if not (restored or Task.objects.filter(pk=task.pk, **{name: url}).exists()):
            raise


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.netloc)


def check_keys(records: Sequence[TaskRecord]) -> None:
    keys = set()
    for index, record in enumerate(records):
        _check_storable("id", record.key, index)
        if record.key in keys:
            raise InvalidError("id", f"{record.key!r} is given twice.", index)
        keys.add(record.key)


def extra_columns(stored: list[str], records: Sequence[TaskRecord | Task]) -> list[str]:
    columns = list(dict.fromkeys([*stored, *(name for row in records for name in row.extra)]))
    if len(columns) > _MOST_EXTRA_COLUMNS:
        raise InvalidError(
            "extra", f"A project can have {_MOST_EXTRA_COLUMNS} extra columns at most."
        )
    return columns
