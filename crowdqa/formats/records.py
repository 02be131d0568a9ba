"""The records that a file is read into."""

from collections import abc
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

from ..kinds import CellFormat, kind_of
from .errors import Note, Ways
from .mapping import Mapping
from .media import Media
from .vocabulary import match_name


@dataclass(slots=True)
class TaskRecord:
    key: str
    text: str = ""
    image: str = ""
    audio: str = ""
    choices: tuple[str, ...] = ()
    gold: str = ""
    extra: dict[str, str] = field(default_factory=dict)
    media: Media | None = None
    row: int = 0
    video: str = ""
    priority: int | None = None
    # The keys of these two are questions' names.
    gold_answers: dict[str, str] = field(default_factory=dict)
    question_choices: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def link(self) -> str:
        """Return the URL or file name of the task's picture, sound or video."""
        return self.image or self.audio or self.video


@dataclass
class Labels:
    """Labels stored as parallel lists, which take far less memory than an object for each."""

    task: list[str] = field(default_factory=list)
    worker: list[str] = field(default_factory=list)
    label: list[str] = field(default_factory=list)
    row: list[int] = field(default_factory=list)
    seconds: list[float | None] = field(default_factory=list)
    # Each label's answers, by question name. The list is empty if the file names no questions.
    answers: list[dict[str, str]] = field(default_factory=list)
    # Whether each label was given with a model's suggestion in view. If none was, the list may be
    # empty.
    assisted: list[bool | None] = field(default_factory=list)
    # Whether each saw a pair's sides the other way round, or None if that is not said. The list
    # may be empty if it is said of none.
    swapped: list[bool | None] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.task)

    def where(self, kept: Sequence[bool]) -> "Labels":
        return Labels(**{name: list(compress(values, kept)) for name, values in vars(self).items()})


class PredictionRecord(NamedTuple):
    """One model's prediction for one question of a task."""

    task: str  # The task's key.
    model: str
    label: Any = None  # A value or its text. If it is None, the probabilities decide.
    confidence: float | None = None
    probabilities: abc.Mapping[str, float] | None = None  # The keys are choices.
    question: str = ""  # An empty name means the main question.
    row: int = 0


@dataclass(frozen=True)
class QuestionRecord:
    """A question that a file answers."""

    name: str
    kind: str
    choices: tuple[str, ...] = ()
    # The rest of its kind's own settings, such as a slider's `low` and `high`.
    settings: abc.Mapping[str, Any] = field(default_factory=dict, hash=False)

    @cached_property
    def cell_format(self) -> CellFormat:
        return kind_of({**self.settings, "kind": self.kind}).cell_format


@dataclass(frozen=True)
class Context:
    """What is known about the project, or the command, that a file is read for."""

    # A project's questions, with the main one first. It is empty for a new project, and None where
    # only one question can be read.
    asked: Sequence[QuestionRecord] | None = None
    # Where no questions are given, these describe the one that the file answers.
    kind: str = "choice"
    choices: Sequence[str] = ()
    shown: Sequence[str] = ()  # The extra columns that count as a task's content.
    questions: Sequence[
        str
    ] = ()  # The keys of the tasks that gold or predictions are for, in order.
    # This returns the text of each of these tasks that the project already has.
    stored_texts: Callable[[Collection[str]], dict[str, str]] | None = None
    # This says why the project would take nothing of a dataset, and is empty otherwise.
    objection: Callable[["Dataset"], str] | None = None

    @cached_property
    def main(self) -> QuestionRecord:
        """The question that an answer belongs to if it names none."""
        only = QuestionRecord("label", self.kind, tuple(self.choices))
        return self.asked[0] if self.asked else only

    @cached_property
    def names(self) -> list[str]:
        """The questions to look for among headers. The default one, "label", is not among them."""
        asked = [(question.name, question.kind) for question in self.asked or ()]
        return [] if asked == [("label", "choice")] else [name for name, _ in asked]

    def question(self, name: str) -> QuestionRecord | None:
        """Return the project's question of this name, or the main one if the name is empty."""
        questions = {question.name: question for question in self.asked or ()}
        return questions.get(match_name(name, questions) or "") if name else self.main


@dataclass
class Dataset:
    """Everything that one file holds. No worker has two labels on the same task."""

    tasks: dict[str, TaskRecord] = field(default_factory=dict)
    labels: Labels = field(default_factory=Labels)
    description: str = ""
    mapping: Mapping = field(default_factory=Mapping)  # The complete mapping that was applied.
    notes: list[Note] = field(default_factory=list)
    # The questions that the labels' `answers` and the tasks' `gold_answers` refer to.
    questions: list[QuestionRecord] = field(default_factory=list)
    predictions: list[PredictionRecord] = field(default_factory=list)
    # This is False if the predictions only came along with a tool's export. A bad prediction must
    # then not stop the import.
    needs_predictions: bool = True
    # The names of the classes, in order, in each column that was a Hugging Face ClassLabel.
    classes: dict[str, list[str]] = field(default_factory=dict)

    @property
    def ways(self) -> Ways:
        """The other ways to read the file that its notes offer."""
        return {caption: way for note in self.notes for caption, way in note.ways.items()}
