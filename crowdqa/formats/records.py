"""The records that a file is read into."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

from ..kinds import CellFormat, kind_of
from .errors import Ways
from .media import Media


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
    probabilities: Mapping[str, float] | None = None  # The keys are choices.
    question: str = ""  # An empty name means the main question.
    row: int = 0


@dataclass(frozen=True)
class QuestionRecord:
    """A question that a file answers."""

    name: str
    kind: str
    choices: tuple[str, ...] = ()
    # The rest of its kind's own settings, such as a slider's `low` and `high`.
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @cached_property
    def cell_format(self) -> CellFormat:
        return kind_of({**self.settings, "kind": self.kind}).cell_format


def is_read_raw(asked: Sequence[QuestionRecord] | None) -> bool:
    """Return whether a file's single answer column must be kept exactly as it is written.

    That is so when the main question is not a single choice, because its kind cleans it later.
    """
    return not asked[0].cell_format.is_class if asked else False


@dataclass
class Dataset:
    """Everything that one file holds. No worker has two labels on the same task."""

    tasks: dict[str, TaskRecord] = field(default_factory=dict)
    labels: Labels = field(default_factory=Labels)
    description: str = ""
    mapping: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # If a note says that the file could be read in another way, these are the options that do so.
    ways: Ways = field(default_factory=dict)

    # The questions that the labels' `answers` and the tasks' `gold_answers` refer to.
    questions: list[QuestionRecord] = field(default_factory=list)
    predictions: list[PredictionRecord] = field(default_factory=list)
    # This is False if the predictions only came along with a tool's export. A bad prediction must
    # then not stop the import.
    needs_predictions: bool = True
    # The names of the classes, in order, in each column that was a Hugging Face ClassLabel.
    classes: dict[str, list[str]] = field(default_factory=dict)
