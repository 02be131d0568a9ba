"""Turning rows into the tasks, labels, gold, predictions and settings that the API takes."""

import hashlib
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from .errors import Problem, RowError
from .rows import MOMENTS, OWN, Row, as_json, named, plain

CONTENT = ("text", "image", "audio", "video")
TASK_FIELDS = frozenset(
    {"id", *CONTENT, "choices", "question_choices", "gold", "gold_answers", "extra", "priority"}
)
LABEL_FIELDS = ("task", "worker", "label", "answers", "seconds", "assisted", "swapped")
GOLD_FIELDS = ("task", "label", "answers")
PREDICTION_FIELDS = ("task", "model", "label", "confidence", "probabilities", "question")
# These fields hold names, such as a task's or a choice's.
_NAMING = frozenset(
    {"id", "task", "worker", "model", "label", "answers"}
    | {"choices", "question_choices", "gold", "gold_answers"}
)
# A task that is sent again with new values for these is still the same task.
_CHANGEABLE = ("gold", "gold_answers", "priority")


def settings(given: Mapping[str, Any]) -> Row:
    """Return the settings of a project or a question, with choices named as labels name them."""
    found: Row = plain(given)
    if "choices" in found:
        found["choices"] = named(found["choices"])
    if isinstance(questions := found.get("questions"), list):
        found["questions"] = [settings(one) if isinstance(one, dict) else one for one in questions]
    return found


def tasks(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield rows as tasks. Columns that are not fields of a task become its own columns."""
    digests, positions = Counter[str](), dict[str, int]()
    for position, row in enumerate(rows):
        key = "task" if "id" not in row and "task" in row else "id"
        if key in row:
            row["id"] = row.pop(key)
            if row["id"] is None:
                raise RowError([Problem("This task's id is missing.", key, position)])
        task = _present({name: row[name] for name in row if name in TASK_FIELDS})
        own = {name.removeprefix(OWN): row[name] for name in row if name not in TASK_FIELDS}
        if not isinstance(extra := task.get("extra", {}), dict):
            message = "This must be a dict. To keep such a column, rename it to 'extra.extra'."
            raise RowError([Problem(message, "extra", position)])
        task["extra"] = extra = extra | own
        if types := {name: kind for name in extra if (kind := _moment_type(extra[name]))}:
            task["extra_types"] = types
        if "id" not in task:
            # An id that comes from the content is the same when the row is sent again.
            content = {name: row[name] for name in sorted(row) if name not in _CHANGEABLE}
            digest = hashlib.sha256(as_json(content)).hexdigest()[:16]
            digests[digest] += 1
            task["id"] = digest if digests[digest] == 1 else f"{digest}-{digests[digest]}"
        # The site would take a repeat in a later part for an update of the first.
        if (first := positions.setdefault(str(task["id"]), position)) != position:
            message = f"{task['id']!r} is the id of row {first} too. Each task needs its own."
            raise RowError([Problem(message, key, position)])
        yield task


def noting_blanks(tasks: Iterable[Row], project: Callable[[], Row]) -> Iterator[Row]:
    """Yield the tasks, and warn if their text seems to be in a column that workers won't see."""
    has_content, texts = False, dict[str, None]()
    for task in tasks:
        if not (has_content := has_content or any(task.get(name) for name in CONTENT)):
            texts |= {name: None for name, own in task["extra"].items() if isinstance(own, str)}
        yield task
    if texts and not has_content:
        found = project()
        if not (found["shown_columns"] or any(q["kind"] == "pair" for q in found["questions"])):
            example = {next(iter(texts)): "text"}
            warnings.warn(
                "These tasks have no `text`, `image`, `audio` or `video`, so workers will see only "
                f"their ids. Rename a column, as in `columns={example}`, or set `shown_columns`.",
                stacklevel=1,
            )


def _moment_type(value: Any) -> str | None:
    return next((name for name, kind in MOMENTS.items() if isinstance(value, kind)), None)


def _present(row: Row) -> Row:
    return {
        name: named(value) if name in _NAMING else value
        for name, value in row.items()
        if value is not None
    }


def labels(rows: Iterable[Row], questions: Collection[str]) -> Iterator[Row]:
    return _answered(_about_tasks(rows, LABEL_FIELDS, questions))


def gold(rows: Iterable[Row], questions: Collection[str]) -> Iterator[Row]:
    """Yield rows of gold, in which `gold` can stand for `label`."""

    def with_label(row: Row) -> Row:
        if "gold" in row and "label" in row:
            message = "Either this or `label` could be the gold. Leave one out with `columns`."
            raise RowError([Problem(message, "gold")])
        return {"label" if name == "gold" else name: value for name, value in row.items()}

    return _answered(_about_tasks(map(with_label, rows), GOLD_FIELDS, questions))


def predictions(rows: Iterable[Row], model: str | None) -> Iterator[Row]:
    for position, row in enumerate(_about_tasks(rows, PREDICTION_FIELDS)):
        if row.setdefault("model", model) is None:
            message = 'Name the model in this column, or give it as in `model="v1"`.'
            raise RowError([Problem(message, "model", position)])
        yield row


def vectors(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        yield _present({"task": row.get("task", row.get("id")), "vector": row.get("vector")})


def _about_tasks(
    rows: Iterable[Row], fields: Collection[str], questions: Collection[str] = ()
) -> Iterator[Row]:
    """Yield the fields of rows that name a task, for which `id` can stand.

    A column with a question's name goes into `answers`, and so does the `label` of a row that names
    its `question`. Any other column is left out with a warning, unless it looks like a misspelling.
    """
    known = {*fields, *questions}
    seen, may_name_one = set(known), len(questions) > 1 and "question" not in known
    for position, row in enumerate(rows):
        if "task" not in row and "id" in row:
            row["task"] = row.pop("id")
        if may_name_one and (question := row.pop("question", None)) is not None:
            row["answers"] = {str(question): row.pop("label", None)}
        if others := [name for name in row if name not in seen]:
            seen.update(others)
            _leave_out(others, known - row.keys(), position)
        record = {name: row[name] for name in row if name in fields}
        asked = {name: row[name] for name in questions if name in row and name not in fields}
        if asked := {name: value for name, value in asked.items() if value is not None}:
            record["answers"] = (record.get("answers") or {}) | asked
        yield _present(record)


def _leave_out(columns: list[str], lacking: Collection[str], position: int) -> None:
    for name in columns:
        for meant in get_close_matches(name.lower(), lacking, n=1, cutoff=0.8):
            message = (
                f"This column is not known. If it is {meant!r}, rename it with "
                f"`columns={ {name: meant} }`. To leave it out, give None as its new name."
            )
            raise RowError([Problem(message, name, position)])
    listed = ", ".join(map(repr, columns))
    warnings.warn(f"These columns are not known, so they are left out: {listed}.", stacklevel=1)


def _answered(records: Iterable[Row]) -> Iterator[Row]:
    for position, record in enumerate(records):
        answers = record.get("answers", {})
        if isinstance(answers, dict) and all(
            value is None for value in (record.get("label"), *answers.values())
        ):
            message = "This row has no answer. Give it one, or drop such rows."
            raise RowError([Problem(message, "label", position)])
        yield record
