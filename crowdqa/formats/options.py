"""The options for reading a file, which are short ways to write a mapping."""

import csv
import json
import re
from dataclasses import dataclass, field, fields
from typing import Any, Self

from ..kinds.spelling import trim
from .errors import FormatError, Way, listed, quoted
from .mapping import LAYOUTS, SETTINGS, Mapping

# An option such as `task_column` names the column for each of these roles.
OPTION_ROLES = ("task", "worker", "label", "text", "gold")
# These options decide which table a file becomes.
READING = ("encoding", "delimiter", "sheet", "no_header", "header_row")
_OPPOSITES = (
    ("no_header", "header_row"),
    ("no_gold", "gold_column"),
    ("source_worker", "worker_column"),
    ("answer_columns", "label_column"),
)


def merged(given: Way | dict[str, Any], way: Way) -> dict[str, Any]:
    """Return the options that result if a way's are written after those already given."""
    both = {**given, **way}
    if given.get("mapping") and "mapping" in way:
        mapping = Mapping.parse(given["mapping"]).updated(Mapping.parse(way["mapping"]))
        both["mapping"] = mapping.as_text()
    return both


def with_way(given: dict[str, Any], way: Way) -> dict[str, Any]:
    """Add the options of one suggested fix to those already given, dropping any that conflict."""
    ruled_out = {name for pair in _OPPOSITES if way.keys() & pair for name in pair}
    kept = {name: value for name, value in given.items() if name not in ruled_out}
    if kept.get("mapping") and way.keys() & {"expect", "layout", *READING}:
        settings = Mapping.parse(kept["mapping"]).model_dump(include={"holds", *SETTINGS})
        kept["mapping"] = Mapping.parse(settings).as_text()
    return merged(kept, way)


def mapping_way(columns: dict[str, Any], **more: Any) -> Way:
    """Return the way that gives these columns these roles, where no shorter option can."""
    return {"mapping": json.dumps({**more, "columns": columns}, ensure_ascii=False)}


def marks_in(missing: str | None) -> set[str]:
    """Return the marks that a `missing` setting lists."""
    return {trim(mark) for mark in (missing or "").split(",")} - {""}


def is_position(text: str) -> bool:
    """Return whether the text could be the number of a row or column."""
    return bool(re.fullmatch("[1-9][0-9]{0,7}", text))


def _option(description: str, *choices: str) -> Any:
    metadata = {"help": description, "choices": choices} if choices else {"help": description}
    return field(default=None, metadata=metadata)


def _flag(description: str) -> Any:
    return field(default=None, metadata={"help": description, "flag": True})


@dataclass(frozen=True)
class Options:
    """The options for reading a file. Any that is None comes from `mapping`, or is proposed.

    Each field is also a command-line flag, with dashes in place of underscores.
    """

    # It is given as a Mapping, a dict or JSON text, and is kept as a Mapping.
    mapping: Any = field(
        default=None, metadata={"help": "What the file holds and each column's role, as JSON."}
    )
    task_column: str | None = _option("Header or number of the column that names the task.")
    worker_column: str | None = _option("Header or number of the column that names the worker.")
    label_column: str | None = _option("Header or number of the column of workers' answers.")
    text_column: str | None = _option("Header or number of the column of the tasks' text.")
    gold_column: str | None = _option("Header or number of the column of known answers.")
    layout: str | None = _option(
        "What one row holds: a label (long), a task, or a worker.", *LAYOUTS
    )
    encoding: str | None = _option("Text encoding, such as utf-8, cp1252 or shift_jis.")
    delimiter: str | None = _option("The character between cells, or the word tab.")
    sheet: str | None = _option("Name or number of the workbook's sheet.")
    case: str | None = _option(
        "Whether to merge or keep spellings that differ only in letter case.", "merge", "keep"
    )
    no_header: bool | None = _flag("The first row is data. Name columns by number, from 1.")
    header_row: str | None = _option("Number of the row that holds the headers.")
    no_gold: bool | None = _flag("Take no column or row of the file for gold.")
    source_worker: str | None = _option("A name for the one source of all the file's labels.")
    missing: str | None = _option("Marks that mean no answer, with commas between, such as NA,-.")
    separator: str | None = _option("What joins several picks in one cell, if it is not |.")
    broken_media: str | None = _option(
        "Whether to refuse the file, or skip the tasks, if media are broken or missing.",
        "refuse",
        "skip",
    )
    answer_columns: str | None = _option(
        "In an import, the columns that each answer a question, with commas between. A kind may "
        "follow each, as in spam,topics:multi."
    )

    def __post_init__(self) -> None:
        if self.mapping:
            object.__setattr__(self, "mapping", Mapping.parse(self.mapping))
            self._take_settings()
        for option in fields(self):
            value, allowed = getattr(self, option.name), option.metadata.get("choices")
            if option.metadata.get("flag") and isinstance(value, str):
                # Forms, query strings and suggested fixes give every option as text.
                value, allowed = value.lower(), ("true", "false")
                object.__setattr__(self, option.name, value == "true")
            if value and allowed and value not in allowed:
                cause = f"The option takes {listed(allowed)}, not {quoted(value)}."
                raise FormatError(cause, see=[option.name])
        if self.header_row and not is_position(self.header_row):
            cause = f"The header is given by a row's number, not by {quoted(self.header_row)}."
            raise FormatError(cause, see=["header_row"])
        for one, other in _OPPOSITES:
            if getattr(self, one) and getattr(self, other):
                raise FormatError("Give one of these options, not both.", see=[one, other])

    def _take_settings(self) -> None:
        """Take each of the mapping's settings that no option overrules."""
        overruled = {n for pair in _OPPOSITES if any(getattr(self, n) for n in pair) for n in pair}
        for name in set(SETTINGS) - overruled:
            object.__setattr__(self, name, getattr(self, name) or getattr(self.mapping, name))

    @classmethod
    def among(cls, given: dict[str, Any]) -> Self:
        """Pick the reading options out of a form's or a command's values, ignoring the rest."""
        return cls(**{option.name: given.get(option.name) or None for option in fields(cls)})

    def answer_entries(self) -> list[str]:
        """Split `answer_columns` into its entries. As in CSV, an entry with a comma is quoted."""
        lines = (self.answer_columns or "").splitlines()
        try:
            rows = list(csv.reader(lines, skipinitialspace=True))
        except csv.Error as error:
            raise FormatError(f"The list of answer columns can't be read: {error}.") from error
        return [entry.strip() for row in rows for entry in row if entry.strip()]

    def named_columns(self) -> dict[str, str]:
        """Return the header that an option gives for each role."""
        return {role: name for role in OPTION_ROLES if (name := getattr(self, f"{role}_column"))}
