"""Who said what about a task, in few enough words for one row of the data browser."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ...kinds import Cells, Question

_LONGEST = 220


class Voice(NamedTuple):
    """One answer as it is shown, with all the workers or models who gave it."""

    names: list[str]
    said: str
    differs: bool  # Whether it disagrees with the task's result.


def of(said: Mapping[str, Cells], questions: Sequence[Question], results: Cells) -> list[Voice]:
    """Group people by their answers to these questions, with those who agree first.

    With several questions, only the answers that are not simply the result are spelled out.
    """
    by_cells: dict[tuple[str | None, ...], list[str]] = {}
    for name, cells in said.items():
        by_cells.setdefault(tuple(cells.get(one.id) for one in questions), []).append(name)
    groups: dict[tuple[str, bool], list[str]] = {}
    for own, names in by_cells.items():
        if given := [(one, cell) for one, cell in zip(questions, own, strict=True) if cell]:
            shown = _shown(given, results, is_one_question=len(questions) == 1)
            groups.setdefault(shown, []).extend(names)
    voices = [Voice(names, *shown) for shown, names in groups.items()]
    return sorted(voices, key=lambda voice: (voice.differs, -len(voice.names)))


def _shown(
    given: Iterable[tuple[Question, str]], results: Cells, *, is_one_question: bool
) -> tuple[str, bool]:
    parts, differs = [], False
    for question, cell in given:
        result = results.get(question.id, "")
        agrees = bool(result) and question.agrees(cell, result)
        differs |= bool(result) and not agrees
        if is_one_question:
            parts.append(question.describe(cell))
        elif not agrees:
            parts.append(f"{question.name}: {question.describe(cell)}")
    return " · ".join(parts)[:_LONGEST] if parts else "the same as the results", differs
