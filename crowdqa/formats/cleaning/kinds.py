"""Clean one question's labels and gold according to its kind. They arrive as they were written."""

from collections.abc import Callable, Sequence
from functools import cache

from ..errors import FormatError, quoted
from ..layouts.cells import unwrap_answer
from ..layouts.draft import Draft
from ..options import Options
from ..picks import NO_PICKS, SEPARATOR, other_separator, spell_picks
from ..records import QuestionRecord
from ..spelling import trim
from ..values import as_json
from ..vocabulary import SIDES, TIES, normalise
from .gold import clear_missing_gold
from .merging import merge_answers
from .missing import drop_missing
from .picks import sort_picks
from .shapes import as_number, parse_answer

NONE_APPLY = "[]"

# A bare 1 or 2 is left alone, since the sides may have been counted from 0.
_PAIR_WORDS = dict.fromkeys(TIES, "tie") | {
    name: side for side, names in SIDES.items() for name in names if not name.isdigit()
}


def clean_answers(draft: Draft, question: QuestionRecord, options: Options) -> None:
    _CLEANERS[question.kind](draft, question.choices, options)


def _choice(draft: Draft, choices: Sequence[str], options: Options) -> None:
    _rewrite(draft, lambda cell, row: _one_value(cell, row, choices, draft))
    drop_missing(draft, choices, options.missing)
    sort_picks(draft)
    merge_answers(draft, tuple(choices), options.case)
    clear_missing_gold(draft, choices, options)


def _multi(draft: Draft, choices: Sequence[str], options: Options) -> None:
    _rewrite(draft, _picks)
    drop_missing(draft, choices, options.missing)
    clear_missing_gold(draft, choices, options)
    offered = {*choices, *(choice for task in draft.tasks.values() for choice in task.choices)}
    cells = {*draft.labels.label, *(task.gold for task in draft.tasks.values())}
    if separator := other_separator(cells, offered):
        draft.notes.add("multiple choices", f"{quoted(separator)} was read as what joins picks.")
    spell_picks(draft, separator or SEPARATOR, sorted(offered), options.case, is_sure=True)
    _rewrite(draft, lambda cell, _: NONE_APPLY if cell == NO_PICKS else cell)


def _rating(draft: Draft, choices: Sequence[str], options: Options) -> None:
    if choices:
        _choice(draft, choices, options)
        return
    _rewrite(draft, lambda cell, row: _one_value(cell, row, (), draft))
    drop_missing(draft, (), options.missing)
    _rewrite(draft, lambda cell, _: as_number(cell) or cell)
    # On a slider, -1 is a number like any other, even if no worker happened to give it.
    clear_missing_gold(
        draft, [task.gold for task in draft.tasks.values() if as_number(task.gold)], options
    )


def _pair(draft: Draft, choices: Sequence[str], options: Options) -> None:
    _choice(draft, ("left", "tie", "right"), options)
    _rewrite(draft, lambda cell, _: _PAIR_WORDS.get(normalise(cell), cell))


def _text(draft: Draft, choices: Sequence[str], options: Options) -> None:
    """Leave the answers unchanged, because text is kept as it was written."""


_CLEANERS = {"choice": _choice, "multi": _multi, "rating": _rating, "pair": _pair, "text": _text}


def _one_value(cell: str, row: int, choices: Sequence[str], draft: Draft) -> str:
    return cell if cell in choices else trim(unwrap_answer(cell, row, draft.notes))


def _picks(cell: str, row: int) -> str:
    value = parse_answer(cell)
    if value is None:
        raise FormatError(
            f"Row {row} has the answer {quoted(cell)}, which is not a list of picks. Spans and "
            "boxes can't be read. If another column holds the picks, give --label-column."
        )
    return as_json(value) if isinstance(value, list) else value


def _rewrite(draft: Draft, change: Callable[[str, int], str]) -> None:
    """Apply `change` to each label and gold answer, and drop the labels that become empty.

    `change` receives the cell and the first row in which it appears.
    """
    labels, tasks = draft.labels, [task for task in draft.tasks.values() if task.gold]
    rows = {task.gold: task.row for task in tasks}
    rows.update(zip(reversed(labels.label), reversed(labels.row), strict=True))
    changed = cache(lambda cell: change(cell, rows[cell]))
    labels.label = list(map(changed, labels.label))
    if "" in labels.label:
        draft.labels = labels.where(list(map(bool, labels.label)))
    for task in tasks:
        task.gold = changed(task.gold)
