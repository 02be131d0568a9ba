"""The base class of every kind of question, with all that the rest of the code may ask of one.

An answer has two shapes. Programs give and get its *value*, which is any plain JSON. It is stored,
compared, imported and exported as its *cell*, which is a single text that is never empty.
"""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from inference.analysis.shares import Amounts, Measure
from inference.arrays import Ints
from inference.kinds.protocol import Estimator

from . import tree
from .cell_format import CellFormat
from .comparison import Comparison
from .tolerance import agrees

# This widget has a button for each of a question's `options`.
BUTTONS = Path(__file__).parent / "choice" / "widget.html"


def not_a_choice(value: str, choices: Sequence[str], what: str = "choices") -> str:
    """Return the message for a value that is not among the choices."""
    more = f" and {len(choices) - 12} more" if len(choices) > 12 else ""
    shown = ", ".join(map(repr, choices[:12])) + more
    return f"{value[:100]!r} is not one of the {what}: {shown}."


class TaskContent(NamedTuple):
    """The parts of a task that decide which answers its questions allow."""

    text: str = ""
    # The task's own choices, by the id of their question. JSON has the ids as texts.
    choices: Mapping[str, Sequence[str]] = {}


class Condition(BaseModel):
    """The answers to an earlier question after which a follow-up question is shown."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    question: int
    answers: list[str] = Field(min_length=1)


class Question(BaseModel, ABC):
    """One question of a form. Each kind is a subclass, which is given to `register`.

    A subclass's own fields are its settings. The API's schema and the builder's inputs are made
    from them.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False
    )

    kind: ClassVar[str]  # The public name, which a question's settings give as their `kind`.
    # If two classes share a public name, this names the one that `fits` only some settings.
    variant: ClassVar[str] = ""
    caption: ClassVar[str]  # The name that the form builder shows.
    value_type: ClassVar[Any] = Any  # The type of its values, which the API's schema shows.
    cell_format: ClassVar[CellFormat] = CellFormat()  # How files write its answers.
    # The details of a result that are exported, besides its label and confidence.
    columns: ClassVar[tuple[str, ...]] = ()
    # Whether it has an estimator, and so a label, gold, reviews and audits.
    inferred: ClassVar[bool] = True
    # Whether a task may bring its own choices for it.
    takes_own_choices: ClassVar[bool] = False
    # Whether its choices may be paths in a tree, as kinds/tree.py describes.
    may_be_tree: ClassVar[bool] = False
    # Whether its answers refer to the task's text, which `task_text` then holds.
    reads_text: ClassVar[bool] = False
    # What its answers are drawn on, if they are regions of the task's "text" or "picture".
    drawn_on: ClassVar[str] = ""
    # Whether a model's suggestion is filled in for the worker to correct, and not only named.
    starts_from_suggestion: ClassVar[bool] = False

    id: int  # Answers are stored under this, so that a rename moves nothing.
    name: str
    prompt: str = ""
    help: str = ""
    required: bool = True
    retired: bool = False
    shown_if: Condition | None = None
    main: bool = False
    _task_text: str = PrivateAttr("")

    @classmethod
    def key(cls) -> str:
        """Return the name that tells this class from every other in the registry."""
        return cls.variant or cls.kind

    @classmethod
    @cache
    def widget_file(cls, name: str) -> Path | None:
        """Return the file of this name in the kind's folder, or else in a base class's folder."""
        classes = [base for base in cls.__mro__ if issubclass(base, Question)]
        paths = (Path(inspect.getfile(base)).with_name(name) for base in classes)
        return next((path for path in paths if path.is_file()), None)

    @classmethod
    def fits(cls, settings: Mapping[str, Any]) -> bool:
        """Return whether a question with these settings is of this class."""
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
    def template(self) -> Path:
        """The template of its inputs. A kind without a `widget.html` gets buttons."""
        return self.widget_file("widget.html") or BUTTONS

    @abstractmethod
    def cell(self, value: Any) -> str:
        """Return a value as a cell, or raise ValueError if it has the wrong shape.

        It is left to `check` to look at the choices.
        """

    @abstractmethod
    def value(self, cell: str) -> Any:
        """Return a cell as the value that programs and the estimator get."""

    @abstractmethod
    def read(self, text: str) -> str:
        """Return the cell that a person or a file means by this text. `check` may refuse it."""

    @abstractmethod
    def check(self, cell: str) -> None:
        """Raise ValueError unless the question can hold this answer."""

    def check_limits(self, cell: str) -> None:
        """Raise ValueError if an answer breaks a limit that applies only to workers' answers."""

    def reinterprets(self, old: "Question", old_choices: list[str]) -> bool:
        """Return whether the answers to the `old` question would now mean something else.

        `old_choices` are in the order that they had, under the names that they have now.
        """
        return False

    def moved(self, cell: str, old_text: str) -> str:
        """Return an answer to an earlier text as one to the task's text, or raise ValueError."""
        return cell

    def posted(self, inputs: list[str]) -> Any:
        """Return the value that a browser sent in the widget's inputs, or None for no answer."""
        return inputs[-1] if inputs and inputs[-1].strip() else None

    def describe(self, cell: str, *, swapped: bool = False) -> str:
        """Return the answer as it is shown on a page."""
        return cell

    def describe_bias(self, bias: float | None) -> str:
        """Return a sentence that says what a worker's estimated bias means for this kind."""
        return "" if bias is None else f"Rates {abs(bias):.2f} too {'high' if bias > 0 else 'low'}."

    def options(self, *, swapped: bool = False) -> list[tuple[str, str]]:
        """Return the buttons on the screen, each as its value and its caption."""
        return []

    def reply_schema(self) -> dict[str, Any]:
        """Return the JSON Schema of a language model's answer, by default a button's caption.

        It is empty if no model is to be asked. Any `description` in it goes into the prompt.
        """
        return {"type": "string", "enum": [caption for _, caption in self.options()]}

    def from_reply(self, given: Any) -> tuple[Any, str]:
        """Return the value that a language model means, and a remark on any part that is lost."""
        return given, ""

    @property
    def allowed(self) -> list[str]:
        """The choices that a stored answer may name, which include the retired ones."""
        return []

    @property
    def offered(self) -> list[str]:
        """The choices that workers are offered now."""
        return []

    @property
    def levels(self) -> int:
        """The number of levels in the tree of its choices, which is 1 if they form none."""
        return tree.depth(self.allowed) if self.may_be_tree else 1

    def rolled_up(self, depth: int) -> Self:
        """Return the question as it would be if each choice were its ancestor at this depth."""
        return self

    def names(self, cell: str) -> list[str]:
        """Return the choices that an answer names."""
        return []

    def renamed(self, cell: str, rename: Callable[[str], str]) -> str:
        """Return an answer with each choice that it names replaced by that choice's new name."""
        return cell

    @property
    def sides(self) -> tuple[str, ...]:
        """The columns of a task that it puts side by side."""
        return ()

    def may_swap(self, extra: Mapping[str, str]) -> bool:
        """Return whether a task with these columns may be shown with its sides swapped."""
        return False

    @property
    def tolerance(self) -> float | None:
        """How far a right answer may be from the truth, or None if answers are not numbers."""
        return None

    @property
    def right_means(self) -> str:
        """The sentence with which reports say what counts as a right label."""
        return "A label is right if it is the answer that a reviewer would give."

    def parts(self, cell: str) -> Sequence[Any]:
        """Return the parts of an answer that can each be right or wrong. Most kinds have one."""
        return (cell,)

    def part_matches(self, part: Any, true_part: Any) -> bool:
        """Return whether one part of an answer counts as the same as one part of the truth."""
        return agrees(part, true_part, self.tolerance)

    def compare(self, answer: str, truth: str) -> Comparison:
        """Compare two cells part by part. Each part of the truth is matched at most once."""
        matched, missed, extra = [], list(self.parts(truth)), []
        for part in self.parts(answer):
            places = (at for at, other in enumerate(missed) if self.part_matches(part, other))
            if (place := next(places, None)) is None:
                extra.append(part)
            else:
                matched.append(part)
                del missed[place]
        return Comparison(tuple(matched), tuple(missed), tuple(extra))

    def agrees(self, cell: str, other: str) -> bool:
        """Return whether one answer counts as right where the other is the truth."""
        if cell == other or not (cell and other):  # An empty cell is no answer, and has no parts.
            return cell == other
        return not self.compare(cell, other).mistakes

    def similarity(self, cell: str, other: str) -> float:
        """Return how alike two answers are, from 0 to 1. A kind may give credit for a near miss."""
        return self.compare(cell, other).f1

    def disputed(self, cells: Sequence[str]) -> bool:
        """Return whether workers' answers differ enough to be worth a reviewer's time."""
        return not all(self.agrees(one, other) for one, other in combinations(set(cells), 2))

    def completed(self, probabilities: dict[str, float]) -> dict[str, float]:
        """Return a model's probabilities by choice as they are stored, or raise ValueError."""
        return probabilities

    def likeliest(self, probabilities: Mapping[str, float]) -> str:
        """Return the cell that a model's probabilities favour."""
        return max(probabilities, key=probabilities.__getitem__)

    def probability_of(self, cell: str, probabilities: Mapping[str, float]) -> float | None:
        """Return the probability that a model gives to an answer, if that is known."""
        return probabilities.get(cell)

    def pooled(self, probabilities: Sequence[float]) -> float:
        """Return the probability of a merged choice, from those of the choices that it joins."""
        return min(sum(probabilities), 1.0)

    @property
    def measures(self) -> list[Measure]:
        """The shares and means that a report lists, even if no answer adds to them."""
        return []

    @property
    def measured_columns(self) -> tuple[str, ...]:
        """The columns of a task that `amounts` needs."""
        return ()

    def amounts(self, cell: str, extra: Mapping[str, str]) -> Amounts:
        """Return what the answer to a task with these columns adds to each share or mean."""
        return {Measure("share", name): 1 for name in self.names(cell)}

    def estimator(self) -> Estimator:
        """Return a new estimator for this question, which takes answers as their values."""
        raise TypeError(f"A {self.kind} question is not inferred.")

    def alpha(self, task: Ints, cells: Sequence[str]) -> float | None:
        """Return Krippendorff's alpha from each answer's task and cell, if the kind has one."""
        return None
