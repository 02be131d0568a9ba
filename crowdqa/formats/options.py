"""The options with which a user says how to read an ambiguous file."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self

from .errors import FormatError, listed, quoted

Expect = Literal["labels", "tasks", "gold", "predictions"]

_OPPOSITES = (
    ("no_header", "header_row"),
    ("no_gold", "gold_column"),
    ("source_worker", "worker_column"),
    ("answer_columns", "label_column"),
)


def with_way(given: Mapping[str, str], way: Mapping[str, str]) -> dict[str, str]:
    """Add the options of one suggested fix to those already given, dropping any that conflict."""
    ruled_out = {name for pair in _OPPOSITES if way.keys() & pair for name in pair}
    return {**{name: value for name, value in given.items() if name not in ruled_out}, **way}


def is_position(text: str) -> bool:
    """Return whether the text could be the number of a row or column."""
    return bool(re.fullmatch("[1-9][0-9]{0,7}", text))


def _option(description: str, *choices: str) -> Any:
    metadata = {"help": description, "choices": choices} if choices else {"help": description}
    return field(default=None, metadata=metadata)


def _flag(description: str) -> Any:
    return field(default=None, metadata={"help": description, "flag": True})


def flag_of(name: str) -> str:
    """Return an option's name as it is spelled on the command line."""
    return "--" + name.replace("_", "-")


@dataclass(frozen=True)
class Options:
    """The options for reading a file. Any that is None is worked out from the file.

    Each field is also a command-line flag, with dashes in place of underscores.
    """

    task_column: str | None = _option("Header or number of the column that names the task.")
    worker_column: str | None = _option("Header or number of the column that names the worker.")
    label_column: str | None = _option("Header or number of the column of workers' answers.")
    text_column: str | None = _option("Header or number of the column of the tasks' text.")
    gold_column: str | None = _option("Header or number of the column of known answers.")
    layout: str | None = _option(
        "What one row holds: a label (long), a task, or a worker.",
        "long",
        "tasks-in-rows",
        "workers-in-rows",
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
        for option in fields(self):
            value, allowed = getattr(self, option.name), option.metadata.get("choices")
            if option.metadata.get("flag") and isinstance(value, str):
                # Forms, query strings and suggested fixes give every option as text.
                value, allowed = value.lower(), ("true", "false")
                object.__setattr__(self, option.name, value == "true")
            if value and allowed and value not in allowed:
                flag = flag_of(option.name)
                raise FormatError(f"{flag} takes {listed(allowed)}, not {quoted(value)}.")
        if self.header_row and not is_position(self.header_row):
            raise FormatError(f"--header-row takes a row's number, not {quoted(self.header_row)}.")
        for one, other in _OPPOSITES:
            if getattr(self, one) and getattr(self, other):
                raise FormatError(f"Give {flag_of(one)} or {flag_of(other)}, not both.")

    @classmethod
    def among(cls, given: Mapping[str, Any]) -> Self:
        """Pick the reading options out of a form's or a command's values, ignoring the rest."""
        return cls(**{option.name: given.get(option.name) or None for option in fields(cls)})

    def answer_entries(self) -> list[str]:
        """Split --answer-columns into its entries. As in CSV, an entry with a comma is quoted."""
        lines = (self.answer_columns or "").splitlines()
        try:
            rows = list(csv.reader(lines, skipinitialspace=True))
        except csv.Error as error:
            raise FormatError(f"--answer-columns can't be read: {error}.") from error
        return [entry.strip() for row in rows for entry in row if entry.strip()]

    def named_columns(self) -> dict[str, str]:
        """Return the header that the user gave for each role."""
        roles = ("task", "worker", "label", "text", "gold")
        return {role: header for role in roles if (header := getattr(self, f"{role}_column"))}
