"""What a person can say to settle an ambiguous file."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

from .errors import FormatError, listed, quoted

Expect = Literal["labels", "tasks", "gold"]


def _option(description: str, *choices: str) -> Any:
    metadata = {"help": description, "choices": choices} if choices else {"help": description}
    return field(default=None, metadata=metadata)


@dataclass(frozen=True)
class Options:
    """Each field is also a command-line flag, with dashes. None means "work it out"."""

    task_column: str | None = _option("Header of the column that identifies the task.")
    worker_column: str | None = _option("Header of the column that identifies the worker.")
    label_column: str | None = _option("Header of the column that holds the worker's answer.")
    text_column: str | None = _option("Header of the column that holds the task's text.")
    gold_column: str | None = _option("Header of the column that holds the known answer.")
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

    def __post_init__(self) -> None:
        for option in fields(self):
            value, allowed = getattr(self, option.name), option.metadata.get("choices")
            if value and allowed and value not in allowed:
                raise FormatError(f"--{option.name} takes {listed(allowed)}, not {quoted(value)}.")

    def named_columns(self) -> dict[str, str]:
        """The header given for each role."""
        roles = ("task", "worker", "label", "text", "gold")
        return {role: header for role in roles if (header := getattr(self, f"{role}_column"))}
