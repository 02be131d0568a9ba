"""The mapping, which says what a file holds, what one of its rows is, and each column's role."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from ..kinds import KINDS
from ..kinds.spelling import UNSTORABLE
from .errors import FormatError, listed, quoted

# These three tables give each value with the words that a menu shows for it.
HOLDS = {
    "tasks": "Tasks",
    "labels": "Workers' labels",
    "gold": "Gold (known answers)",
    "predictions": "A model's predictions",
    "changes": "Changes to tasks",
}
# Only `crowdqa rank` reads this, so no menu offers it.
COMPARISONS = "comparisons"
LAYOUTS = {
    "long": "One record in each row",
    "tasks-in-rows": "A task in each row, with a column for each worker",
    "workers-in-rows": "A worker in each row, with a column for each task",
    "lists": "A task in each row, with its labels in a list",
    "in-order": "A test's answers, in the order of its questions",
}
ROLES = {
    "task": "Task id",
    "worker": "Worker",
    "model": "Model",
    "label": "Label",
    "tick": "Tick for one choice",
    "gold": "Gold",
    "confidence": "Confidence",
    "probability": "Probability of one choice",
    "probabilities": "Probabilities of all choices",
    "question": "Name of the question",
    "text": "Text",
    "image": "Image",
    "audio": "Audio",
    "video": "Video",
    "choices": "The task's own choices",
    "priority": "Priority",
    "seconds": "Seconds taken",
    "swapped": "Saw the sides swapped",
    "assisted": "Saw a suggestion",
    "uncounted": "Why the row doesn't count",
    "suggestions": "A tool's predictions",
    "left": "Left item",
    "right": "Right item",
    "extra": "Keep as an extra",
    "ignore": "Ignore",
}
CONTENT_ROLES = ("text", "image", "audio", "video")
_ALWAYS = ("task", *CONTENT_ROLES, "choices", "priority", "gold", "suggestions", "extra", "ignore")
_BESIDES = {
    "labels": ("worker", "label", "tick", "seconds", "swapped", "assisted", "uncounted"),
    "gold": ("tick",),
    "predictions": ("model", "label", "confidence", "probability", "probabilities", "question"),
}
# The fields of a mapping that are also reading options of the same name.
SETTINGS = (
    *("encoding", "delimiter", "sheet", "no_header", "header_row"),
    *("case", "missing", "no_gold", "source_worker", "broken_media"),
)


def roles_for(holds: str | None) -> dict[str, str]:
    """Return the roles that make sense in a file that holds this, each with its caption."""
    besides = _BESIDES.get(holds, ()) if holds else sum(_BESIDES.values(), ())
    return {role: caption for role, caption in ROLES.items() if role in (*_ALWAYS, *besides)}


@dataclass(frozen=True)
class Column:
    """What one column of a file means."""

    __pydantic_config__ = ConfigDict(extra="forbid")

    role: str
    # The question that its answers, gold or choices belong to. If empty, it is the main question.
    question: str = ""
    kind: str = ""  # The kind of that question, in case the import has to add it.
    # The extra, worker, task or choice that the column stands for, if that is not its header.
    name: str = ""
    # In a row that holds several labels, the columns with the same number belong together.
    number: int | None = None
    separator: str = ""  # What joins several picks in one answer, if that is not "|".
    list_separator: str = ""  # What parts the items of a list that has no brackets.
    missing: tuple[str, ...] = ()  # The cells that mean no value in this column.
    reason: str = ""  # Why the role was proposed. It has no effect on the reading.

    def __post_init__(self) -> None:
        if self.role not in ("label", "tick", "gold", "choices"):
            object.__setattr__(self, "question", "")


def _as_column(value: Any) -> Any:
    return {"role": value} if isinstance(value, str) else value


class Mapping(BaseModel):
    """How to read a file. Whatever a mapping leaves out is proposed from the file."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    holds: str | None = None
    layout: str | None = None
    tool: str = ""  # The tool that exported the file. It has no effect on the reading.
    columns: dict[str, Annotated[Column, BeforeValidator(_as_column)]] = {}
    key: tuple[str, ...] = ()  # The columns that together identify a task that has no id.
    key_rows: tuple[str, ...] = ()  # The names that stand for the answer key among the workers.
    skip_rows: tuple[str, ...] = ()  # Other names among the workers that stand for no person.
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    no_header: bool | None = None
    header_row: str | None = None
    case: str | None = None
    missing: str | None = None
    no_gold: bool | None = None
    source_worker: str | None = None
    broken_media: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        roles: list[tuple[str, str, Collection[str]]]
        roles = [("a column's role", column.role, ROLES) for column in self.columns.values()]
        roles += [("layout", self.layout, LAYOUTS)] if self.layout else []
        roles += [("holds", self.holds, HOLDS)] if self.holds and self.holds != COMPARISONS else []
        roles += [("a kind", c.kind, KINDS) for c in self.columns.values() if c.kind]
        for what, value, known in roles:
            if value not in known:
                raise ValueError(f"{what} is one of {listed(known)}, not {quoted(value)}")
        texts = json.dumps(self.model_dump(), ensure_ascii=False).replace("\\\\", "")
        if UNSTORABLE.search(texts) or "\\u0000" in texts:
            raise ValueError("a name holds a NUL or half a character")
        return self

    @classmethod
    def parse(cls, given: "str | dict[str, Any] | Mapping") -> "Mapping":
        """Make a mapping from JSON, either as text or as a dict, or raise FormatError."""
        try:
            if isinstance(given, str):
                return cls.model_validate_json(given)
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            place = f" at {quoted('.'.join(map(str, first['loc'])))}" if first["loc"] else ""
            cause = first["msg"].removeprefix("Value error, ")
            raise FormatError(f"The mapping is wrong{place}: {cause}.") from None

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def as_text(self) -> str:
        return json.dumps(self.as_json(), ensure_ascii=False)

    def updated(self, other: "Mapping") -> "Mapping":
        """Return this mapping, overruled by whatever the other one states."""
        columns = {"columns": self.columns | other.columns}
        return Mapping.parse(self.as_json() | other.as_json() | columns)

    def having(self, *roles: str) -> list[str]:
        """Return the names of the columns that have one of these roles."""
        return [name for name, column in self.columns.items() if column.role in roles]

    def by_role(self) -> dict[str, str]:
        """Summarise the mapping for a preview, as the headers that have each role."""
        spread = {"tasks-in-rows": "worker", "workers-in-rows": "task"}.get(self.layout or "")
        found: dict[str, list[str]] = {"task": [" + ".join(self.key)]} if self.key else {}
        for name, column in self.columns.items():
            role = "label" if column.role == "tick" else column.role
            if column.question:
                role = f"{'answers' if role == 'label' else role}.{column.question}"
            if role not in ("extra", "ignore"):
                found.setdefault(spread if spread and role == "label" else role, []).append(name)
        return {
            role: names[0] if len(names) == 1 else f"a column each: {listed(names, 5)}"
            for role, names in found.items()
        }
