"""Propose the kind of each new question, and how each question's answers are written."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import chain, compress

from ...kinds import KINDS, CellFormat
from ...kinds.multi.cells import NONE_APPLY, SEPARATOR
from ...kinds.rating.cells import levels_for
from ...kinds.spelling import as_number, normalise, trim
from ..cells import (
    parse_answer,
    parse_choices,
    parse_list,
    region_kind_of,
    split_list,
    split_picks,
    ticked_choices,
)
from ..errors import quoted
from ..options import marks_in
from ..table import LISTED, PICKED
from ..vocabulary import MISSING_MARKS, REASONS, REMARKS
from .proposal import Proposal
from .separators import joining_mark

# This counts how many times each cell was given.
Cells = Counter[str]

_LARGEST_RATING = 10
_FEW_VALUES = 10
_LONG_CHARS = 60
_JOINED = re.compile(r"[|\n]")


def propose_kinds(p: Proposal) -> None:
    by_question: dict[str, list[str]] = {}
    for name in p.having("label", "tick", "gold"):
        name_regions(p, name)
        known = p.context.question(given := p.columns[name].question)
        by_question.setdefault(known.name if known and given else given, []).append(name)
    for question, columns in by_question.items():
        known = p.context.question(question)
        kind = "" if known else _kind_of_new(p, question, columns)
        if not known and not kind:
            continue
        for name in columns:
            p.change(name, question=question, kind=kind)
        cell_format = known.cell_format if known else KINDS[kind].cell_format
        if not cell_format.is_verbatim:
            _propose_separator(p, columns, cell_format, known.choices if known else ())
    if by_question and not p.having("label", "tick", "gold"):
        raise p.refusal("None of the file's answers can be read.")


def name_regions(p: Proposal, name: str) -> None:
    """Give unnamed regions to the project's question of their kind, or else to a new one."""
    asked, main = p.context.asked, p.context.main
    is_open = asked is not None and p.layout in (None, "long") and not p.columns[name].question
    if is_open and (kind := region_kind_of(p.table.columns[name])) and kind != main.kind:
        if question := p.question_of_kind(name, kind):
            p.change(name, question=question.name)
        else:
            p.change(name, question=kind if asked else main.name, kind=kind)


def _cells(p: Proposal, columns: list[str]) -> Cells:
    """Count the answers in these columns, leaving out the rows that don't count."""
    table, found = p.table, []
    if ticks := {
        p.columns[n].name or n: table.columns[n] for n in columns if p.columns[n].role == "tick"
    }:
        found.append(ticked_choices(ticks))
    for name in columns:
        if p.columns[name].role != "tick":
            found += [table.columns[own] for own in p.siblings.get(name, {0: name}).values()]
    for name in p.having("uncounted"):
        counted = [not cell for cell in table.columns[name]]
        found = [list(compress(cells, counted)) for cells in found]
    cells = Counter(chain.from_iterable(found))
    if p.layout == "lists":
        separator = p.columns[columns[0]].list_separator
        cells = Counter(item for cell in cells.elements() for item in split_list(cell, separator))
    gaps = {"", *marks_in(p.options.missing)}
    return Counter({cell: count for cell, count in cells.items() if trim(cell) not in gaps})


def _kind_of_new(p: Proposal, name: str, columns: list[str]) -> str:
    """Return a new question's kind. If its answers can't be read, ignore them and return ""."""
    hint = next(filter(None, (p.columns[column].kind for column in columns)), "")
    kind, cells = hint if hint in KINDS else "", _cells(p, columns)
    if marked := not kind and region_kind_of(cells):
        hint = kind = marked
    is_verbatim = bool(kind) and KINDS[kind].cell_format.is_verbatim
    nested = [] if is_verbatim else [cell for cell in cells if parse_answer(cell) is None]
    if nested and (kind or all(cell.lstrip().startswith(("[", "{")) for cell in cells)):
        why = f"Answers with parts, such as {quoted(nested[0])}, can't be read"
    elif not cells.keys() - {NONE_APPLY}:
        why = "Nothing was answered"
    elif not hint and _is_ranking(cells):
        why = "The answers are rankings, which can't be read"
    else:
        kind = kind or ("text" if nested else _guess_kind(name, hint, cells))
        if hint not in (*KINDS, PICKED):
            message = f"In {quoted(name)}: The kind was guessed to be {kind}."
            p.notes.add("kinds", message, see=["answer_columns", "mapping"])
        return kind
    p.notes.add("questions", f"In {quoted(name)}: {why}, so the question was left out.")
    for column in columns:
        p.assign(column, "ignore", f"{why}.")
    return ""


def _propose_separator(
    p: Proposal, columns: list[str], cell_format: CellFormat, choices: Collection[str]
) -> None:
    columns = [name for name in columns if p.columns[name].role != "tick"]
    given = next(filter(None, (p.columns[name].separator for name in columns)), "")
    is_alone = not any(column.question for column in p.columns.values())
    mark = (p.options.separator if cell_format.has_picks or is_alone else "") or given
    if not mark and (cell_format.has_picks or p.table.separator):
        mark = _separator_in(p, columns, cell_format, choices)
    for name in columns:
        p.change(name, separator=mark)


def _separator_in(
    p: Proposal, columns: list[str], cell_format: CellFormat, choices: Collection[str]
) -> str:
    cells, own = _cells(p, columns), p.table.separator
    if own == "\n" and not cell_format.has_picks:
        labels = _cells(p, [name for name in columns if p.columns[name].role == "label"])
        if not any(own in cell.strip() for cell in labels):
            _drop_lenient_gold(p, columns)
            return ""
    if own and any(len(split_picks(cell, own)) > 1 and cell not in choices for cell in cells):
        # A label such as "C#" shows that the tool did not join anything with that character.
        return (
            ""
            if any(own in cell and not all(cell.strip().split(own)) for cell in cells)
            and own != "\n"
            else own
        )
    if not cell_format.has_picks:
        return ""
    lists = (cell for name in p.having("choices") for cell in set(p.table.columns[name]))
    mark, is_certain = joining_mark(
        cells, {*choices, *chain.from_iterable(map(parse_choices, lists))}
    )
    if mark and not is_certain:
        example = (
            next(cell for cell in cells if mark in cell) if any(mark in c for c in cells) else mark
        )
        ways = {
            f"{quoted(mark)} joins picks": {"separator": mark},
            "It is one pick": {"separator": SEPARATOR},
        }
        raise p.refusal(f"The answer {quoted(example)} may be one pick or several.", ways)
    whole = [c for c in cells if ", " in c and c not in choices and c[0] not in "[{"]
    if whole and not mark and not any(SEPARATOR in cell for cell in cells):
        message = f"{quoted(whole[0])} was not split at its comma."
        p.notes.add("multiple choices", message, {"Commas join picks": {"separator": ","}})
    if mark:
        message = f"{quoted(mark)} was read as what joins picks."
        p.notes.add("multiple choices", message, {"It doesn't": {"separator": SEPARATOR}})
    return mark


def _drop_lenient_gold(p: Proposal, columns: list[str]) -> None:
    """Give no gold to a test question that accepts several answers, each on its own line."""
    for name in [name for name in columns if p.columns[name].role == "gold"]:
        lenient = sorted({trim(cell) for cell in p.table.columns[name] if "\n" in trim(cell)})
        p.change(name, missing=tuple(dict.fromkeys([*p.columns[name].missing, *lenient])))
        for cell in lenient:
            p.notes.add("gold", f"A task that accepts any of {quoted(cell)} has no gold.")


def _is_ranking(cells: Cells) -> bool:
    """Return whether every answer lists the same things, and only their order differs."""
    lists = [value for cell in cells if isinstance(value := parse_answer(cell), list)]
    if len(lists) < max(len(cells), 2) or len(set(map(frozenset, lists))) > 1:
        return False
    return len(set(map(tuple, lists))) > 1 and max(len(lists[0]), cells.total()) > 2


def _guess_kind(name: str, hint: str, cells: Cells) -> str:
    """Guess a question's kind, as a key of `KINDS`.

    `hint` is what the file says about the column.
    """
    values: Cells = Counter()
    sizes = []  # The length of each answer that is a list.
    for cell, count in cells.items():
        value = parse_answer(cell)
        # The list may be written as Python prints one.
        if isinstance(value, str) and value.startswith(("['", '["')):
            value = parse_list(value) or value
        if isinstance(value, list):
            sizes.append(len(value))
        for part in value if isinstance(value, list) else [value or ""]:
            values[part] += count
    # Some tools put even a lone choice in a list.
    if any(size != 1 for size in sizes) or (sizes and hint not in (LISTED, PICKED)):
        return "multi"
    if hint == PICKED:
        return "choice"
    values = Counter({v: count for v, count in values.items() if v and v not in MISSING_MARKS})
    if numbers := _numbers(values):
        return _kind_of_numbers(numbers, values.total())
    return "choice" if hint == LISTED else _kind_of_words(name, values)


def _numbers(values: Collection[str]) -> set[float]:
    """Return the values as numbers, or an empty set if any of them is not a number."""
    spelled = [as_number(value) for value in values]
    return {float(number) for number in spelled if number} if all(spelled) else set()


def _kind_of_numbers(numbers: set[float], count: int) -> str:
    if len(numbers) < 2 or numbers == {0, 1}:
        return "choice"
    are_codes = len(numbers) <= min(_FEW_VALUES, count / 2) and all(map(float.is_integer, numbers))
    if are_codes and max(map(abs, numbers)) > _LARGEST_RATING:
        return "choice"
    return "rating" if levels_for(numbers) else "slider"


def _kind_of_words(name: str, values: Cells) -> str:
    if not values or normalise(name) in REMARKS:
        return "text" if values else "choice"
    mark, is_certain = joining_mark(values, ())
    separator = mark if is_certain else ""
    picks: Cells = Counter()
    for value, count in values.items():
        for pick in split_picks(value, separator) if separator else _JOINED.split(value):
            picks[pick.strip()] += count
    variety = len(picks) / picks.total()
    words = sum(len(pick.split()) for pick in picks) / len(picks)
    is_long = sum(map(len, picks)) / len(picks) > _LONG_CHARS
    if variety > 0.5 and (is_long or normalise(name) in REASONS):
        return "text"
    if variety > 0.75 and (words > 2 or len(picks) > _FEW_VALUES):
        return "text"
    if picks.total() > values.total():
        return "text" if variety > 0.5 and words > 3 else "multi"
    return "text" if variety > 0.5 and len(picks) > 2 * _FEW_VALUES else "choice"
