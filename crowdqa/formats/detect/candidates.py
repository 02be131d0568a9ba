"""Find what may be workers' answers in a table that has a row for each worker and task."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from ...kinds import KINDS
from ...kinds.spelling import normalise
from ..cells import count_ticks, region_kind_of
from ..errors import Ways, quoted
from ..records import QuestionRecord
from ..table import LISTED, PICKED
from ..vocabulary import (
    REMARKS,
    gold_for,
    is_bookkeeping,
    match_name,
    names_a_time,
    names_a_worker,
    names_an_id,
    question_in,
    role_of,
    without_number,
)
from .proposal import Proposal

_BOX = re.compile(r"(.{1,300}?)\s*(?:[.:/]\s*(.+)|\[(.+)\])")
_LINK = re.compile(r"\w+://|/|.*\.[a-z]\w{2,3}$")
# Workers may well agree this many times in a row by chance, but hardly ever on a whole sentence.
_CHANCE_AGREEMENTS, _SENTENCE_CHARS = 10, 40
_SAMPLE_ROWS, _FEW_VALUES = 200, 11


class Answer(NamedTuple):
    """The column, or the check boxes, that may answer one question."""

    name: str  # What the file calls the question.
    column: str  # Its column, or the first of its check boxes.
    kind: str = ""  # What the file or the user says about the question's kind.
    boxes: tuple[tuple[str, str], ...] = ()  # The column and the choice of each check box.

    def fits(self, question: QuestionRecord) -> bool:
        return self.kind in ("", LISTED, PICKED) or KINDS[self.kind].kind == question.kind

    @property
    def could_be_a_label(self) -> bool:
        """Whether it can pass for a plain label, which free text and comparisons can't."""
        cells = KINDS[self.kind].cell_format if self.kind in KINDS else None
        return not (cells and (cells.is_verbatim or cells.has_sides))

    @property
    def has_regions(self) -> bool:
        return self.kind in KINDS and bool(KINDS[self.kind].cell_format.region_keys)

    def called(self, p: Proposal) -> str:
        return self.name if self.boxes else p.called(self.column)


def single(p: Proposal, column: str) -> Answer:
    kind = p.table.stated[column].kind if column in p.table.stated else ""
    kind = kind or region_kind_of(p.table.columns[column])
    return Answer(question_in(p.title(column)) or column, column, kind)


def label_ways(p: Proposal, answers: Sequence[Answer]) -> Ways:
    names = [answer.called(p) for answer in answers[:8]]
    return {f"{quoted(name)} is the label": {"label_column": name} for name in names}


def own_answers(p: Proposal) -> list[str]:
    """Return the columns of answers in crowdqa's own export, where "label" only repeats one."""
    is_possible = p.context.asked is not None and not p.table.tool
    return [name for name in p.table.columns if is_possible and name.lower().startswith("answers.")]


def headed_answers(p: Proposal) -> list[str]:
    """Return the columns that are answers by the user's word, the file's or their headers'."""
    found = {*p.having("label", "tick"), *p.reserved, *p.candidates("label"), *own_answers(p)}
    found |= {n for n in p.free if p.stated_role(n) == "label" or match_name(n, p.context.names)}
    return [name for name in p.table.columns if name in found and name not in p.context.shown]


def possible_answers(p: Proposal) -> list[Answer]:
    """Return all that could be asked for as an answer, with check boxes in their groups."""
    free = [n for n in p.free if p.stated_role(n) in ("", "label") and n not in p.context.shown]
    singles = {name: single(p, name) for name in free}
    wanted = [question_in(e.partition(":")[0]) for e in p.options.answer_entries()]
    wanted = wanted or p.context.names
    titles = {
        name: answer.name
        for name, answer in singles.items()
        if name not in p.reserved and not match_name(answer.name, wanted)
    }
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for name, title in titles.items():
        if box := _box_of(p, title, wanted):
            groups[box[0]][name] = box[1]
    groups = {question: boxes for question, boxes in groups.items() if _ticks(p, boxes)}
    grouped = {name for boxes in groups.values() for name in boxes}
    if lone := _one_hot(p, {name: title for name, title in titles.items() if name not in grouped}):
        groups["choice" if p.table.tool else "label"] = lone
    for question, boxes in groups.items():
        first, *rest = boxes
        singles[first] = Answer(question, first, LISTED, tuple(boxes.items()))
        for name in rest:
            del singles[name]
    return list(singles.values())


def _box_of(p: Proposal, title: str, wanted: Sequence[str]) -> tuple[str, str] | None:
    """Return the question and the choice that a header such as "topics.sport" would be a box of.

    An underscore joins them only in a wanted question, since "is_spam" is a question by itself.
    """
    for name in wanted:
        if match := re.fullmatch(rf"{re.escape(name)}\s*[._:/\[-]\s*(.+?)\]?", title, re.I):
            return name, match[1]
        if (question := p.context.question(name)) and match_name(title, question.choices):
            return name, title
    match = _BOX.fullmatch(title)
    return (match[1], match[2] or match[3]) if match else None


def _ticks(p: Proposal, boxes: dict[str, str]) -> list[int]:
    return count_ticks(p.table.columns[name] for name in boxes) if len(boxes) > 1 else []


def _one_hot(p: Proposal, titles: dict[str, str]) -> dict[str, str]:
    """Return the check boxes of one question, if their headers are nothing but its choices."""
    if p.table.tool:
        titles = {name: title for name, title in titles.items() if p.stated_role(name)}
    elif p.candidates("label") or not (_is_long(p) and p.names_tasks):
        return {}
    boxes = {
        name: title
        for name, title in titles.items()
        if not is_bookkeeping(title) and any(count_ticks([p.table.columns[name]]))
    }
    if not (ticks := _ticks(p, boxes)):
        return {}
    # If these were separate yes/no questions, a row would sometimes have two ticks, and often none.
    is_one_hot = max(ticks) == 1 and (p.table.tool or sum(ticks) >= 0.9 * len(ticks))
    takes_picks = p.context.main.cell_format.has_picks and len(p.context.asked or ()) < 2
    return boxes if is_one_hot or takes_picks else {}


def _is_long(p: Proposal) -> bool:
    """Return whether each row names a task and a worker."""
    # An id that never recurs may be numbering the people on an answer sheet.
    ids = [cell for name in p.having("task") for cell in p.table.sample(name)]
    is_signed = p.having("worker") or p.options.source_worker
    return bool(is_signed) and (p.names_tasks or len(set(ids)) < len(ids))


def likely_answers(p: Proposal, pool: list[Answer]) -> tuple[list[Answer], list[Answer]]:
    """Return a table's answers, and those such as comments, which are read only among several."""
    if p.table.tool:
        return _in_export(p, [answer for answer in pool if not gold_for(answer.name)])
    if own := own_answers(p):
        return [answer for answer in pool if answer.column in own], []
    headers = [n for n in p.free if p.stated_role(n) == "label"] or p.candidates("label")
    headed = [a for a in pool if a.column in headers or (a.boxes and a.name == "label")]
    titles = {normalise(answer.name) for answer in headed}
    if not _is_long(p) or titles in ({"label"}, {"labels"}):
        return headed, []
    unknown = [answer for answer in pool if answer not in headed and may_answer(p, answer)]
    if len(headed) == 1:
        unknown += [answer for answer in pool if normalise(answer.name) == "score"]
        rivals = [a for a in unknown if a.boxes or not _is_prose(p, a.column)]
        if not (rivals and _is_content(p, headed[0].column, rivals)):
            return headed, []
        unknown = [a for a in rivals if a.boxes or not _describes_task(p, a.column)]
        if len(unknown) < 2 or p.context.asked is None:
            cause = f"{quoted(headed[0].column)} may be what was judged, rather than the label."
            raise p.refusal(cause, label_ways(p, [*(unknown or rivals)[:7], *headed]))
    elif headed and (p.context.asked is None or len(titles) == 1):
        return headed, []
    elif len(p.unexplained) < 2:
        return [answer for answer in pool if answer.column in p.unexplained], []
    else:
        golds = [gold_for(name) for name in p.free]
        unknown = [
            answer
            for answer in [*headed, *unknown]
            if answer.boxes
            or match_name(answer.name, golds)
            or not _describes_task(p, answer.column)
        ]
    return unknown, [answer for answer in pool if is_remark(answer)]


def _in_export(p: Proposal, pool: list[Answer]) -> tuple[list[Answer], list[Answer]]:
    # Some tools write answers just as they write the tasks' data, so only the values can tell.
    unknown = [a for a in pool if not p.stated_role(a.column) and not is_bookkeeping(a.name)]
    found = [
        answer
        for answer in pool
        if p.stated_role(answer.column)
        or (answer in unknown and (p.varies(answer.column) or answer.name in p.context.names))
    ]
    # Regions don't answer a question that is known to have choices.
    wants_other = p.context.asked is None or bool(p.context.main.choices)
    wants_other = wants_other and not p.context.main.cell_format.region_keys
    if not found or (wants_other and all(answer.has_regions for answer in found)):
        marked = found
        left = [a for a in unknown if may_answer(p, a) and not _is_prose(p, a.column)]
        left = [answer for answer in left if not _holds_serial_numbers(p, answer.column)]
        found = [answer for answer in left if role_of(answer.name) == "label"] or left
        if len(found) == 1 and not role_of(found[0].name):
            doubt = "though the export doesn't tell answers from the tasks' own data"
            message = f"{quoted(found[0].name)} was read as the label, {doubt}."
            p.notes.add("columns", message, see=["label_column"])
        found = [*found, *marked]
    usual = [
        a for a in found if not is_bookkeeping(a.name) and (a.could_be_a_label or a.has_regions)
    ]
    if p.context.asked is None:  # Only one question is read, and its kind says which.
        wanted = bool(p.context.main.cell_format.region_keys)
        usual = [
            a for a in usual if a.has_regions == wanted and (not wanted or a.fits(p.context.main))
        ]
    usual = usual or [a for a in found if a.kind and a.fits(p.context.main)] or found
    further = [a for a in pool if a in found or is_remark(a) or (a in unknown and is_sparse(p, a))]
    return usual, [answer for answer in further if answer not in usual]


def may_answer(p: Proposal, answer: Answer) -> bool:
    """Return whether a header leaves it open that its column holds answers."""
    title = p.title(answer.column)
    is_other = is_bookkeeping(title) or names_an_id(title) or names_a_time(title) or gold_for(title)
    is_about_worker = names_a_worker(title) and not re.fullmatch(r"\w[0-9]+", title)
    role = role_of(without_number(title)[0] if p.table.tool else title)
    return bool(answer.boxes) or (role in (None, "label") and not (is_other or is_about_worker))


def is_remark(answer: Answer) -> bool:
    return normalise(answer.name) in REMARKS


def is_sparse(p: Proposal, answer: Answer) -> bool:
    """Return whether a column is filled in only some of a task's rows."""
    pairs = set(zip(p.task_of_rows(), map(bool, p.table.columns[answer.column]), strict=False))
    return len(pairs) > len({task for task, _ in pairs})


def _is_prose(p: Proposal, name: str) -> bool:
    """Return whether a column has a different phrase, or a link, for most tasks."""
    by_task = dict(zip(p.task_of_rows(), p.table.columns[name][:_SAMPLE_ROWS], strict=False))
    cells = [cell for cell in by_task.values() if cell.strip()]
    is_varied = len(cells) > 1 and 2 * len(set(cells)) > len(cells)
    is_wordy = is_varied and median(len(cell.split()) for cell in cells) > 2
    return is_wordy or (bool(cells) and all(map(_LINK.match, cells)))


def _holds_serial_numbers(p: Proposal, name: str) -> bool:
    cells = p.table.sample(name)
    return len(set(cells)) == len(cells) > 2 and all(c.isdigit() and len(c) > 1 for c in cells)


def _is_content(p: Proposal, name: str, rivals: list[Answer]) -> bool:
    """Return whether a column with a header such as "response" holds what was judged."""
    is_asked = p.context.main.cell_format.is_verbatim or match_name(name, p.context.names)
    if is_asked or p.varies(name):
        return False
    # Nobody ever disagrees about it, though they do about another column with a few values.
    few = [a.column for a in rivals if len(set(p.table.columns[a.column])) <= _FEW_VALUES]
    is_outdone = len(set(p.table.columns[name])) > 1 and any(map(p.varies, few))
    return is_outdone or _is_prose(p, name) or _describes_task(p, name)


def _describes_task(p: Proposal, name: str) -> bool:
    """Return whether a column is constant within each task, more often than workers would agree."""
    firsts: dict[object, str] = {}
    repeats = []
    for task, cell in zip(p.task_of_rows(), p.table.columns[name], strict=True):
        if task in firsts and cell:
            repeats.append(cell)
        if firsts.setdefault(task, cell) != cell:
            return False
    if len(repeats) > _CHANCE_AGREEMENTS or any(len(cell) > _SENTENCE_CHARS for cell in repeats):
        return True
    return bool(repeats) and _is_prose(p, name)
