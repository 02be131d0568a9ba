"""How files write the answers to a kind of question. Each kind's `cells.py` subclasses this.

The importer and the command line both go by a kind's `CellFormat`, so they read a file alike. They
test for its traits, and never for a kind's name.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

if TYPE_CHECKING:
    from .base import Question


class CellError(ValueError):
    """One cell can't be read. The caller knows where that cell is, and adds that to the message."""

    def __init__(self, cell: str, cause: str, advice: str = "") -> None:
        """Make the error. `cause` ends the message, as in "which is not a number.".

        `advice` names options of the command line, so only a command shows it.
        """
        super().__init__(f"The answer is {cell[:100]!r}, {cause}")
        self.cell, self.cause = cell, f"{cause} {advice}".strip()


class AnswerColumn(Protocol):
    """One question's labels and gold in a file, with the steps that a kind can clean them by."""

    def gold(self) -> set[str]:
        """Return the distinct gold answers."""

    def rewrite(self, change: Callable[[str], str]) -> None:
        """Apply `change` to each label and gold answer, and drop those that become empty."""

    def unwrap(self, choices: Sequence[str] = ()) -> None:
        """Take each single value out of any JSON that a tool put around it."""

    def drop_missing(self, choices: Sequence[str] = ()) -> None:
        """Drop the marks that mean no answer, such as NA, unless they are among the choices."""

    def clear_missing_gold(self, choices: Collection[str]) -> None:
        """Drop gold such as "?" or -1, unless a worker gave it or it is among the choices."""

    def merge_spellings(self, choices: Sequence[str]) -> None:
        """Give one spelling to the values that differ only in case, spaces and the like."""

    def join_picks(self, choices: Sequence[str]) -> None:
        """Rewrite each answer as its sorted picks joined by |, however the file listed them."""


class CellFormat:
    """The format of a kind that has no `cells.py`. Each cell goes to `Question.read` as written."""

    # Whether cells are kept exactly as they are written. Only then may they hold nested JSON.
    is_verbatim: ClassVar[bool] = True
    # Whether each answer is a single class, so that gold must look like the labels.
    is_class: ClassVar[bool] = False
    # Whether a new question takes the answers in the file as its choices.
    takes_answers_as_choices: ClassVar[bool] = False
    # Whether each answer is a set of picks.
    has_picks: ClassVar[bool] = False
    # Whether a new question takes its scale from the numbers in the file.
    has_scale: ClassVar[bool] = False
    # Whether a file may say which workers saw the two sides the other way round.
    has_sides: ClassVar[bool] = False
    # If an answer is a list of regions, these are the keys by which each is recognised.
    region_keys: ClassVar[frozenset[str]] = frozenset()
    # The kind's own options on the command line. Each name has the keywords of its argument.
    options: ClassVar[Mapping[str, Mapping[str, Any]]] = {}

    @property
    def may_span_lines(self) -> bool:
        return self.has_picks or self.is_verbatim

    def clean(self, column: AnswerColumn, choices: Sequence[str]) -> None:
        """Clean a file's answers to one question, whose choices are given if they are known."""

    def standardise(self, text: str) -> str:
        """Return an answer in its usual spelling, as far as that needs no question's settings."""
        return text

    def settings(self, cells: Collection[str], options: Mapping[str, Any]) -> dict[str, Any]:
        """Return the settings of a new question that can hold these answers.

        `options` has those of the kind's options that were given. It may raise CellError.
        """
        return dict(options)

    def summary(self, question: "Question") -> str:
        """Return a sentence about the settings that were worked out from the answers, if any."""
        return ""

    def closest(self, question: "Question", text: str) -> str:
        """Return the cell that stands for a true answer, which no worker need have given."""
        cell = question.read(self.standardise(text))
        if not self.takes_answers_as_choices:
            question.check(cell)
        return cell

    def predicted(self, question: "Question", text: str) -> str:
        """Return the cell that stands for a model's answer."""
        return self.closest(question, text)

    def naming_pattern(self, choices: Sequence[str]) -> str | None:
        """Return a regular expression that finds the stored cells which name any of these choices.

        It must mean the same to Python and to PostgreSQL. It is None if a cell is just a choice.
        """
        return None

    def written(self, question: "Question", value: Any) -> object:
        """Return a result as a command writes it in a table."""
        return value


class SingleValues(CellFormat):
    """The base of the formats in which each cell holds one value."""

    is_verbatim = False

    def clean(self, column: AnswerColumn, choices: Sequence[str]) -> None:
        column.unwrap(choices)
        column.drop_missing(choices)
        column.merge_spellings(choices)
        column.clear_missing_gold(choices)
