"""Clean one question's labels and gold, by the steps that its kind asks for."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial

from ...kinds.multi.cells import SEPARATOR
from ...kinds.spelling import trim
from ..cells import parse_answer, rewritten
from ..errors import FormatError, quoted
from ..records import QuestionRecord
from ..values import as_json
from .draft import Draft
from .merging import merge_answers
from .missing import clear_missing_gold, drop_missing
from .picks import sort_picks, spell_picks
from .repeats import without_repeats


def clean_answers(draft: Draft, question: QuestionRecord) -> None:
    question.cell_format.clean(_DraftColumn(draft), question.choices)
    draft.labels = without_repeats(draft.labels, draft.notes)


@dataclass
class _DraftColumn:
    """A draft's labels and gold as an `AnswerColumn`, which documents these methods."""

    draft: Draft

    def gold(self) -> set[str]:
        return {task.gold for task in self.draft.tasks.values() if task.gold}

    def rewrite(self, change: Callable[[str], str]) -> None:
        labels, change = self.draft.labels, cache(change)
        for task in [task for task in self.draft.tasks.values() if task.gold]:
            task.gold = change(task.gold)
        if (cells := rewritten(labels.label, change)) is not labels.label:
            labels.label = cells
            self.draft.labels = labels.where(list(map(bool, cells)))

    def unwrap(self, choices: Sequence[str] = ()) -> None:
        single = partial(self._single, row_of=self._first_rows())
        self.rewrite(lambda cell: trim(cell) if trim(cell) in choices else single(cell))

    def drop_missing(self, choices: Sequence[str] = ()) -> None:
        drop_missing(self.draft, choices)

    def clear_missing_gold(self, choices: Collection[str]) -> None:
        clear_missing_gold(self.draft, choices)

    def merge_spellings(self, choices: Sequence[str]) -> None:
        sort_picks(self.draft)
        merge_answers(self.draft, tuple(choices))

    def join_picks(self, choices: Sequence[str]) -> None:
        row_of = self._first_rows()

        def as_list(cell: str) -> str:
            value = _parsed(cell, row_of, "a list of picks")
            if isinstance(value, list) and any(SEPARATOR in pick for pick in value):
                cause = "but a pick's name can't hold a |."
                raise FormatError(f"Row {row_of(cell)} has {quoted(cell)}, {cause}")
            return as_json(value) if isinstance(value, list) else value

        self.rewrite(as_list)
        self.drop_missing(choices)
        self.clear_missing_gold(choices)
        own = (choice for task in self.draft.tasks.values() for choice in task.choices)
        spell_picks(self.draft, sorted({*choices, *own}))

    def _single(self, cell: str, row_of: Callable[[str], int]) -> str:
        """Return a cell's one value. Several picks become one label, such as cat|dog."""
        value = _parsed(cell, row_of, "a choice")
        if isinstance(value, str):
            return value
        if len(set(value)) < len(value):
            raise FormatError(
                f"Row {row_of(cell)} has the answer {quoted(cell)}. With a repeat in it, that is "
                "no set of picks. It may list several workers' labels.",
                see=["worker_column"],
            )
        answer = SEPARATOR.join(sorted(value))
        if len(value) > 1:
            message = f"Row {row_of(cell)}: {quoted(answer)} counts as one label."
            self.draft.notes.add("multiple choices", message)
        return answer

    def _first_rows(self) -> Callable[[str], int]:
        """Return a function that gives a cell's first row. It does no work until it is called."""
        labels = self.draft.labels
        golds = {task.gold: task.row for task in self.draft.tasks.values() if task.gold}

        @cache
        def rows() -> dict[str, int]:
            return golds | dict(zip(reversed(labels.label), reversed(labels.row), strict=True))

        return lambda cell: rows()[cell]


def _parsed(cell: str, row_of: Callable[[str], int], what: str) -> str | list[str]:
    if (value := parse_answer(cell)) is None:
        raise FormatError(
            f"Row {row_of(cell)} has the answer {quoted(cell)}, which is not {what}. Spans and "
            "boxes need a question of their own kind.",
            see=["label_column"],
        )
    return value
