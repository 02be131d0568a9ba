"""What a task must be like to be stored."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from ...formats import TaskRecord
from ...models import Task
from ...models.task import MAX_URL_LENGTH
from ...models.validation import (
    MAX_KEY_LENGTH,
    MAX_TEXT_LENGTH,
    validate_choices,
    validate_storable,
)
from ..errors import InvalidError, checking
from . import gold

_MOST_EXTRA_COLUMNS = 1000
MOST_PRIORITY = 2**31 - 1
_LENGTHS = {
    "id": MAX_KEY_LENGTH,
    "text": MAX_TEXT_LENGTH,
    "explanation": MAX_TEXT_LENGTH,
    **dict.fromkeys(Task.URLS, MAX_URL_LENGTH),
}


def check(*, task: Task, index: int | None = None) -> None:
    for name, limit in _LENGTHS.items():
        value = task.key if name == "id" else getattr(task, name)
        if len(value) > limit:
            raise InvalidError(
                name, f"This has {len(value)} characters, and the limit is {limit}.", index
            )
        if value:
            with checking(name, index):
                validate_storable(value)
            if name in Task.URLS and not _is_web_address(value):
                raise InvalidError(name, f"{value[:100]!r} is not an http or https URL.", index)
    if not task.key.strip():
        raise InvalidError("id", "This can't be blank.", index)
    with checking("extra", index):
        validate_storable("".join([*task.extra, *task.extra.values()]))
    with checking("choices", index):
        validate_choices(task.choices)
    main = task.project.form.main
    if main.takes_own_choices and not task.allowed_choices:
        raise InvalidError(
            "choices", "The project has no choices, so each task needs its own.", index
        )
    if task.choices and not main.takes_own_choices:
        cause = f"Only a question that takes one choice can have its own, and not {main.name!r}."
        raise InvalidError("choices", cause, index)
    if task.gold:
        with checking("gold", index):
            gold.check(task.form.main, task.gold)

    if abs(task.priority) > MOST_PRIORITY:
        raise InvalidError("priority", f"This must be within ±{MOST_PRIORITY:,}.", index)


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.netloc)


def check_keys(records: Sequence[TaskRecord]) -> None:
    keys = set()
    for index, record in enumerate(records):
        with checking("id", index):
            validate_storable(record.key)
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
