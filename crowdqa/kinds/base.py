"""What every kind of question has, and what the rest of the code may ask of it.

An answer has two shapes. Programs give and get its *value*, which is plain JSON. It is stored,
compared, imported and exported as its *cell*: one text, which is never empty.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from inference.arrays import Ints
from inference.kinds.protocol import Estimator

from ..formats.tolerance import agrees


def not_a_choice(value: str, choices: Sequence[str], what: str = "choices") -> str:
    more = f" and {len(choices) - 12} more" if len(choices) > 12 else ""
    shown = ", ".join(map(repr, choices[:12])) + more
    return f"{value[:100]!r} is not one of the {what}: {shown}."


class TaskContent(NamedTuple):
    """The parts of a task that decide which answers its questions allow."""

    text: str = ""
    # The task's own choices, by the id of their question. JSON has the ids as texts.
    choices: Mapping[str, Sequence[str]] = {}


class Condition(BaseModel):
    """Show a question only after one of these answers to an earlier one."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    question: int
    answers: list[str] = Field(min_length=1)


class Question(BaseModel, ABC):
    """A kind's own fields are its settings. The API and the form builder are made from them."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False
    )

    kind: ClassVar[str]  # its public name
    caption: ClassVar[str]  # in the form builder
    # The details of a result that are exported, besides its label and confidence.
    columns: ClassVar[tuple[str, ...]] = ()
    # Whether it has an estimator, and so a label, gold, reviews and audits.
    inferred: ClassVar[bool] = True
    # Whether a task may bring its own choices for it.
    takes_own_choices: ClassVar[bool] = False
    # Whether its answers refer to the task's text, which `task_text` then holds.
    reads_text: ClassVar[bool] = False

    id: int  # what answers are stored under, so that a rename moves nothing
    name: str
    prompt: str = ""
    help: str = ""
    required: bool = True
    retired: bool = False
    shown_if: Condition | None = None
    main: bool = False
    _task_text: str = PrivateAttr("")

    @classmethod
    def fits(cls, settings: Mapping[str, Any]) -> bool:
        """Whether a question with these settings is of this class."""
        return bool(settings.get("kind", "choice") == cls.kind)

    def for_task(self, task: TaskContent) -> Self:
        """Return the question as it is asked about one task."""
        if not self.reads_text:
            return self
        asked = self.model_copy()
        asked._task_text = task.text
        return asked

    @property
    def task_text(self) -> str:
        """The text of the task that `for_task` was given, if this kind `reads_text`."""
        return self._task_text

    def clean(self, value: Any, task: TaskContent) -> str:
        """Return a value as a cell, or raise ValueError if it is no answer to this task."""
        asked = self.for_task(task)
        cell = asked.cell(value)
        asked.check(cell)
        return cell

    @property
    def has_text_model(self) -> bool:
        return bool(getattr(self, "text_model", "off") != "off")

    @property
    def title(self) -> str:
        return self.prompt or self.name

    @property
    @abstractmethod
    def template(self) -> str:
        """Its inputs on the worker's screen."""

    @abstractmethod
    def cell(self, value: Any) -> str:
        """Raises ValueError for a value of the wrong shape. It doesn't look at the choices."""

    @abstractmethod
    def value(self, cell: str) -> Any: ...

    @abstractmethod
    def read(self, text: str) -> str:
        """The cell that a person or a file means by this text. `check` may still refuse it."""

    @abstractmethod
    def check(self, cell: str) -> None:
        """Raises ValueError unless the question can hold this answer."""

    def check_limits(self, cell: str) -> None:
        """The same, for limits that bind only what a worker sends."""

    def reinterprets(self, old: "Question", old_choices: list[str]) -> bool:
        """Whether answers to it as it was would now mean something else.

        `old_choices` are in the order that they had, under the names that they have now.
        """
        return False

    def posted(self, inputs: list[str]) -> Any:
        """The value that a browser sent, or None."""
        return inputs[-1] if inputs and inputs[-1].strip() else None

    def describe(self, cell: str, *, swapped: bool = False) -> str:
        """For people."""
        return cell

    def describe_bias(self, bias: float | None) -> str:
        """What a worker's bias, as its estimator gives it, means for this kind."""
        return "" if bias is None else f"Rates {abs(bias):.2f} too {'high' if bias > 0 else 'low'}."

    def options(self, *, swapped: bool = False) -> list[tuple[str, str]]:
        """The buttons on the screen, each as its value and its caption."""
        return []

    def reply_schema(self) -> dict[str, Any]:
        """The JSON Schema of a language model's answer. As it stands, a caption of `options`."""
        return {"type": "string", "enum": [caption for _, caption in self.options()]}

    @property
    def allowed(self) -> list[str]:
        """Its choices, with the retired ones."""
        return []

    @property
    def offered(self) -> list[str]:
        return []

    def names(self, cell: str) -> list[str]:
        """The choices that an answer names."""
        return []

    def renamed(self, cell: str, rename: Callable[[str], str]) -> str:
        return cell

    @property
    def sides(self) -> tuple[str, ...]:
        """The columns of a task that it puts side by side."""
        return ()

    def may_swap(self, extra: Mapping[str, str]) -> bool:
        """Whether the sides of a task with these columns may be shown the other way round."""
        return False

    @property
    def tolerance(self) -> float | None:
        """How far a number may be from the truth, and count as right. Other answers must match."""
        return None

    @property
    def right_means(self) -> str:
        return "A label is right if it is the answer that a reviewer would give."

    def agrees(self, cell: str, other: str) -> bool:
        """Whether one counts as right where the other is the truth."""
        return agrees(cell, other, self.tolerance)

    def similarity(self, cell: str, other: str) -> float:
        """Return how alike two answers are, from 0 to 1. A kind may give credit for a near miss."""
        return float(self.agrees(cell, other))

    def disputed(self, cells: Sequence[str]) -> bool:
        """Whether workers' answers differ enough for a reviewer's time."""
        return len(set(cells)) > 1

    def completed(self, probabilities: dict[str, float]) -> dict[str, float]:
        """A model's probabilities by choice, as they are stored. Raises ValueError."""
        return probabilities

    def likeliest(self, probabilities: Mapping[str, float]) -> str:
        """The cell that they favour."""
        return max(probabilities, key=probabilities.__getitem__)

    def probability_of(self, cell: str, probabilities: Mapping[str, float]) -> float | None:
        return probabilities.get(cell)

    def pooled(self, probabilities: Sequence[float]) -> float:
        """The probability of a choice that was merged from choices with these."""
        return min(sum(probabilities), 1.0)

    def estimator(self) -> Estimator:
        raise TypeError(f"A {self.kind} question is not inferred.")

    def alpha(self, task: Ints, cells: Sequence[str]) -> float | None:
        """Krippendorff's, from each answer's task number and cell."""
        return None
