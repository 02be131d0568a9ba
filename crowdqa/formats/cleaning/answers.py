"""Clean one question's labels and gold, by the steps that its kind asks for."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache

from ...kinds.multi.cells import SEPARATOR
from ...kinds.spelling import trim
from ..errors import FormatError, quoted
from ..layouts.cells import unwrap_answer
from ..layouts.draft import Draft
from ..options import Options
from ..picks import other_separator, spell_picks
from ..records import QuestionRecord
from ..values import as_json
from .gold import clear_missing_gold
from .merging import merge_answers
from .missing import drop_missing
from .picks import sort_picks
from .shapes import parse_answer


def clean_answers(draft: Draft, question: QuestionRecord, options: Options) -> None:
    question.cell_format.clean(_DraftColumn(draft, options), question.choices)


@dataclass
class _DraftColumn:
    """A draft's labels and gold as an `AnswerColumn`, which documents these methods."""

    draft: Draft
    options: Options

    def gold(self) -> set[str]:
        return {task.gold for task in self.draft.tasks.values() if task.gold}

    def rewrite(self, change: Callable[[str], str]) -> None:
        self._rewrite(lambda cell, _: change(cell))

    def unwrap(self, choices: Sequence[str] = ()) -> None:
        notes = self.draft.notes
        self._rewrite(
            lambda cell, row: cell if cell in choices else trim(unwrap_answer(cell, row, notes))
        )

    def drop_missing(self, choices: Sequence[str] = ()) -> None:
        drop_missing(self.draft, choices, self.options.missing)

    def clear_missing_gold(self, choices: Collection[str]) -> None:
        clear_missing_gold(self.draft, list(choices), self.options)

    def merge_spellings(self, choices: Sequence[str]) -> None:
        sort_picks(self.draft)
        merge_answers(self.draft, tuple(choices), self.options.case)

    def join_picks(self, choices: Sequence[str]) -> None:
        self._rewrite(_picks)
        self.drop_missing(choices)
        self.clear_missing_gold(choices)
        draft, tasks = self.draft, self.draft.tasks.values()
        offered = {*choices, *(choice for task in tasks for choice in task.choices)}
        cells = {*draft.labels.label, *(task.gold for task in tasks)}
        if separator := other_separator(cells, offered):
            message = f"{quoted(separator)} was read as what joins picks."
            draft.notes.add("multiple choices", message)
        spell_picks(draft, separator or SEPARATOR, sorted(offered), self.options.case, is_sure=True)

    def _rewrite(self, change: Callable[[str, int], str]) -> None:
        """Do as `rewrite` does, but also give `change` the first row in which each cell appears."""
        labels, tasks = self.draft.labels, [task for task in self.draft.tasks.values() if task.gold]
        rows = {task.gold: task.row for task in tasks}
        rows.update(zip(reversed(labels.label), reversed(labels.row), strict=True))
        changed = cache(lambda cell: change(cell, rows[cell]))
        labels.label = list(map(changed, labels.label))
        if "" in labels.label:
            self.draft.labels = labels.where(list(map(bool, labels.label)))
        for task in tasks:
            task.gold = changed(task.gold)


def _picks(cell: str, row: int) -> str:
    value = parse_answer(cell)
    if value is None:
        raise FormatError(
            f"Row {row} has the answer {quoted(cell)}, which is not a list of picks. Spans and "
            "boxes can't be read. If another column holds the picks, give --label-column."
        )
    return as_json(value) if isinstance(value, list) else value
