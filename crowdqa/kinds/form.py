"""A project's questions, in the order that they are asked.

One of them is the *main* question. `choices`, `gold` and `label` are shorthand for it, and its
answers are stored in columns of their own, so that a project of one question pays nothing for the
others. It is the first question, until there are labels or gold. From then on it stays the same
one, so that a program's `label` keeps its meaning when questions are reordered.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from .base import Condition, Question, not_a_choice
from .pair.question import Pair
from .registry import kind_of

# Answers by their questions' ids.
Cells: TypeAlias = dict[int, str]
FIRST_FORM = ({"id": 0, "name": "label", "kind": "choice", "main": True},)
_LISTS = ("choices", "retired_choices")


class Form:
    def __init__(self, questions: Sequence[Question]) -> None:
        self.questions = list(questions)
        self.by_id = {question.id: question for question in questions}
        self.main = next(question for question in questions if question.main)
        self.asked = [question for question in questions if not question.retired]
        self.inferred = [question for question in questions if question.inferred]
        # One question with one choice, whose results are all in each task's Consensus.
        self.is_plain = len(questions) == 1 and self.main.takes_own_choices

    def __iter__(self) -> Iterator[Question]:
        return iter(self.questions)

    @classmethod
    def load(
        cls, stored: Sequence[Mapping[str, Any]], choices: list[str], retired_choices: list[str]
    ) -> "Form":
        """From a project's three fields. Nothing is checked."""
        questions = []
        for settings in stored:
            kind, given = kind_of(settings), {**settings}
            del given["kind"]
            if given.get("main") and "choices" in kind.model_fields:
                given.update(choices=choices, retired_choices=retired_choices)
            if condition := given.get("shown_if"):
                given["shown_if"] = Condition(**condition)
            questions.append(kind.model_construct(**given))
        return cls(questions)

    def dump(self) -> tuple[list[dict[str, Any]], list[str], list[str]]:
        """The three fields that `load` takes."""
        stored = [
            {
                "kind": question.kind,
                **question.model_dump(exclude={*_LISTS} if question.main else None),
            }
            for question in self
        ]
        choices, retired = (getattr(self.main, name, []) for name in _LISTS)
        return stored, choices, retired

    def with_choices(self, own: Sequence[str] | None) -> "Form":
        """For a task that may bring its own choices for the main question."""
        if not own:
            return self
        main = self.main.model_copy(update={"choices": list(own), "retired_choices": []})
        return Form([main if question.main else question for question in self])

    def named(self, name: str) -> Question:
        for question in self:
            if question.name == name:
                return question
        raise ValueError(not_a_choice(name, [question.name for question in self], "questions"))

    def cells(self, main: str, others: Mapping[str, str] | None) -> Cells:
        """A label's answers, from its two columns."""
        found = {int(key): cell for key, cell in others.items()} if others else {}
        return {**found, self.main.id: main} if main else found

    def columns(self, cells: Cells) -> tuple[str, dict[str, str] | None]:
        """The reverse of `cells`."""
        others = {str(key): cell for key, cell in sorted(cells.items()) if key != self.main.id}
        return cells.get(self.main.id, ""), others or None

    def values(self, cells: Cells) -> dict[str, Any]:
        """By name, as programs get them."""
        return {q.name: q.value(cells[q.id]) for q in self if q.id in cells}

    def is_met(self, condition: Condition | None, cells: Cells) -> bool:
        if condition is None:
            return True
        parent, cell = self.by_id[condition.question], cells.get(condition.question)
        return cell is not None and any(name in condition.answers for name in parent.names(cell))

    def shown(self, cells: Cells) -> list[Question]:
        """The questions put to someone who gives these answers."""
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
