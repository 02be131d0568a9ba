"""A project's questions, in the order that they are asked.

Every question is stored, fitted and shown in the same way. One of them is marked `main`, which
matters only where requests and files come in and go out: there, `label`, `gold` and `choices` are
shorthand for it. It is the first question until there are labels or gold. From then on it stays
the same one, so that a program's `label` keeps its meaning when questions are reordered.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from .base import Condition, Question, TaskContent, not_a_choice
from .pair.question import Pair
from .registry import kind_of

# Answers by their questions' ids.
Cells: TypeAlias = dict[int, str]
FIRST_FORM = ({"id": 0, "name": "label", "kind": "choice", "main": True},)


def cells_from_json(stored: Mapping[str, str]) -> Cells:
    return {int(key): cell for key, cell in stored.items()}


def cells_as_json(cells: Cells) -> dict[str, str]:
    """Return answers as they are stored. JSON allows only strings as keys."""
    return {str(key): cells[key] for key in sorted(cells)}


class Form:
    def __init__(self, questions: Sequence[Question]) -> None:
        self.questions = list(questions)
        self.by_id = {question.id: question for question in questions}
        self.main = next(question for question in questions if question.main)
        self.asked = [question for question in questions if not question.retired]
        self.inferred = [question for question in questions if question.inferred]
        self.reads_text = any(question.reads_text for question in questions)
        self.marks_content = self.reads_text or any(question.drawn_on for question in questions)

    def __iter__(self) -> Iterator[Question]:
        return iter(self.questions)

    def __len__(self) -> int:
        return len(self.questions)

    @property
    def is_plain(self) -> bool:
        """Whether the form is a single one-choice question, which shorthand describes fully."""
        return len(self) == 1 and self.main.takes_own_choices

    @property
    def counted(self) -> list[Question]:
        """The questions that labels are bought for: the required ones, or all if none is."""
        asked = [question for question in self.asked if question.inferred]
        return [question for question in asked if question.required] or asked

    @classmethod
    def load(cls, stored: Sequence[Mapping[str, Any]]) -> "Form":
        """Build a form from what `dump` returned, without checking it."""
        questions = []
        for settings in stored:
            kind, given = kind_of(settings), {**settings}
            del given["kind"]
            if condition := given.get("shown_if"):
                given["shown_if"] = Condition(**condition)
            questions.append(kind.model_construct(**given))
        return cls(questions)

    def dump(self) -> list[dict[str, Any]]:
        return [{"kind": question.kind, **question.model_dump()} for question in self]

    def for_task(self, task: TaskContent) -> "Form":
        """Return the form as it is asked about one task, which may bring its own choices."""
        if not (task.choices or self.reads_text):
            return self
        return Form([question.for_task(task) for question in self])

    def replacing(self, question: Question) -> "Form":
        """Return the form with this question in place of the one that has its id."""
        return Form([question if old.id == question.id else old for old in self])

    def named(self, name: str) -> Question:
        for question in self:
            if question.name == name:
                return question
        raise ValueError(not_a_choice(name, [question.name for question in self], "questions"))

    def values(self, cells: Cells) -> dict[str, Any]:
        """Return answers as programs get them: as values, by their questions' names."""
        return {q.name: q.value(cells[q.id]) for q in self if q.id in cells}

    def is_met(self, condition: Condition | None, cells: Cells) -> bool:
        if condition is None:
            return True
        parent, cell = self.by_id[condition.question], cells.get(condition.question)
        return cell is not None and any(name in condition.answers for name in parent.names(cell))

    def shown(self, cells: Cells) -> list[Question]:
        """Return the questions that are put to someone who gives these answers."""
        shown, counted = [], Cells()
        for question in self.asked:
            if self.is_met(question.shown_if, counted):
                shown.append(question)
                counted |= {question.id: cells[question.id]} if question.id in cells else {}
        return shown

    def missing(self, cells: Cells) -> list[Question]:
        return [q for q in self.shown(cells) if q.required and q.id not in cells]

    def describe(self, cells: Cells, *, swapped: bool = False) -> str:
        return " · ".join(q.describe(cells[q.id], swapped=swapped) for q in self if q.id in cells)

    @property
    def ranking(self) -> list[Pair]:
        """The questions whose answers rank items."""
        return [question for question in self if isinstance(question, Pair)]

    @property
    def sides(self) -> list[str]:
        """The columns that its questions put side by side."""
        return list(dict.fromkeys(side for question in self.asked for side in question.sides))
