"""Find several labels in one row, either in lists or in numbered columns."""

import re
from collections import defaultdict

from ...kinds.spelling import normalise
from ..cells import WRAPPED_LIST, parse_list, split_list
from ..errors import listed, quoted
from ..mapping import CONTENT_ROLES
from ..table import SAMPLE_ROWS
from ..vocabulary import (
    LABEL_LISTS,
    WORKER_LISTS,
    WORKERS_LABELS,
    is_bookkeeping,
    match_name,
    question_in,
    role_of,
    without_number,
)
from .answers import find_answers
from .candidates import headed_answers
from .proposal import Proposal

_SEPARATORS = "\n|;,/"
# These characters are common within a single name or answer, as in "Lee, Kim".
_EVERYDAY = re.compile(r"[ /]")


def find_lists(p: Proposal) -> None:
    """Propose the layout "lists" if each row lists its task's labels."""
    if p.table.tool:
        return
    if found := worker_lists(p):
        workers, labels = found
        if workers not in p.given:
            p.release("worker")
            p.assign(workers, "worker")
        message = f"{quoted(workers)} was read as a list, with a label for each worker."
    elif not (p.having("worker") or p.options.source_worker) and (labels := label_lists(p)):
        lengths = _lengths(p, labels[0])
        rivals = [n for n in p.unexplained if n not in labels and _lengths(p, n) == lengths]
        if rivals and max(lengths) > 1 and not p.layout:
            cause = f"{listed(rivals)} may list the workers who gave the {quoted(labels[0])}."
            ways = {**p.ways("worker", rivals), "No column does": {"layout": "lists"}}
            raise p.refusal(cause, ways)
        message = (
            "No column says who gave each label in a list, so workers go by their place in it."
        )
    elif p.layout == "lists":
        labels, message = [], "Each row was read as a task, with its labels in a list."
    else:
        return
    p.layout = "lists"
    p.notes.add("columns", message)
    find_answers(p, labels)
    for name in p.having("worker", "label"):
        p.change(name, list_separator=_separator(p, name))


def worker_lists(p: Proposal) -> tuple[str, list[str]] | None:
    """Return a column that lists workers, and those whose lists run parallel to it."""
    plural = [name for name in p.free if normalise(name) in WORKER_LISTS]
    for workers in p.having("worker") or p.candidates("worker") or plural:
        if not p.options.source_worker and (labels := _parallel_to(p, workers)):
            return workers, labels
    return None


def label_lists(p: Proposal) -> list[str]:
    """Return the columns that list several workers' labels. One worker's picks never repeat."""
    found = []
    for name in [] if p.context.main.cell_format.is_verbatim else _label_columns(p):
        is_named = p.layout == "lists" or normalise(name) in WORKERS_LABELS
        is_list = max(_lengths(p, name)) > 1 or any(map(parse_list, p.table.sample(name)))
        if _separator(p, name) != " " and (_has_repeats(p, name) or (is_named and is_list)):
            found.append(name)
    return found


def _label_columns(p: Proposal) -> list[str]:
    if given := p.having("label") or sorted(p.reserved):
        return given
    plural = [n for n in p.free if normalise(n) in LABEL_LISTS and not p.holds_chats(n)]
    return list(dict.fromkeys([*headed_answers(p), *plural]))


def _separator(p: Proposal, name: str) -> str:
    """Return what parts the items in a column's cells, judging from a sample of them."""
    if name in p.columns and p.columns[name].list_separator:
        return p.columns[name].list_separator
    sample = [cell for cell in p.table.sample(name) if parse_list(cell) is None]
    if mark := next((mark for mark in _SEPARATORS if any(mark in cell for cell in sample)), ""):
        return mark
    # Spaces also separate the words of a name, so they split a cell only where lists are likely.
    is_plural = normalise(name) in WORKER_LISTS | LABEL_LISTS
    return " " if sample and (is_plural or all(len(cell.split()) > 2 for cell in sample)) else ""


def _items(p: Proposal, name: str) -> list[list[str]]:
    separator = _separator(p, name)
    return [split_list(cell, separator) for cell in p.table.columns[name][:SAMPLE_ROWS]]


def _lengths(p: Proposal, name: str) -> list[int]:
    return list(map(len, _items(p, name))) or [0]


def _has_repeats(p: Proposal, name: str) -> bool:
    return any(len(set(items)) < len(items) and all(items) for items in _items(p, name))


def _parallel_to(p: Proposal, workers: str) -> list[str]:
    lengths, names = _lengths(p, workers), p.table.sample(workers)
    if max(lengths) < 2 and all(parse_list(cell) is None for cell in names):
        return []
    named = _label_columns(p)
    is_bracketed = any(parse_list(c) is not None or WRAPPED_LIST.fullmatch(c) for c in names)
    is_stated = is_bracketed or normalise(workers) in WORKER_LISTS or p.layout == "lists"
    is_likely = is_stated or any(_has_repeats(p, name) for name in named)
    if not is_likely and any(map(_EVERYDAY.search, names)):
        return []
    may_be_elsewhere = not p.having("label") and (is_stated or not named)
    others = [n for n in p.free if may_be_elsewhere and n != workers and _could_be_labels(p, n)]
    for candidates in (named, others):
        if matching := [name for name in candidates if _lengths(p, name) == lengths]:
            return matching
    # These lists differ in length from the workers', so pairing them will name the faulty row.
    return [name for name in named if is_likely and max(_lengths(p, name)) > 1][:1]


def _could_be_labels(p: Proposal, name: str) -> bool:
    """Return whether a column's items are a few values that recur, unlike file names, say."""
    items = [item for row in _items(p, name) for item in row]
    is_few = bool(p.given.intersection(p.having("worker"))) or 3 * len(set(items)) <= 2 * len(items)
    return is_few and not p.holds_chats(name)


def find_numbered(p: Proposal) -> None:
    """Find columns such as label1 and label2, where each has its own worker or item beside it."""
    groups: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for name in p.free:
        role = p.stated_role(name)
        stem, number = without_number(question_in(name) if role == "label" else p.title(name))
        if number is not None and name not in p.reserved:
            groups[role, stem][number] = name
    groups = {key: group for key, group in groups.items() if len(group) > 1}
    wanted = p.options.label_column
    answers = [
        group
        for (role, stem), group in groups.items()
        if (role == "label" and not is_bookkeeping(stem or "answer"))
        or (not p.table.tool and (role_of(stem) == "label" or stem == wanted))
    ]
    for first in [] if p.having("label", "tick") else answers:
        own = {key: group for key, group in groups.items() if group.keys() == first.keys()}
        is_asked = any(match_name(question_in(name), p.context.names) for name in first.values())
        if not is_asked and _has_own_subjects(p, own):
            _take_numbered(p, own, first)
            return


def _has_own_subjects(p: Proposal, groups: dict[tuple[str, str], dict[int, str]]) -> bool:
    """Return whether the numbered answers each have a worker or an item of their own."""
    if p.table.tool:
        return any(role == "extra" for role, _ in groups)
    roles = {role_of(stem) for _, stem in groups}
    is_signed = p.having("worker") or p.candidates("worker")
    return "worker" in roles or bool(is_signed and roles & {"task", *CONTENT_ROLES})


def _take_numbered(
    p: Proposal, groups: dict[tuple[str, str], dict[int, str]], answers: dict[int, str]
) -> None:
    stems = [stem for _, stem in groups]
    if "worker" not in map(role_of, stems) or p.table.tool:
        # The row's own id, its time and its other answers are not about any one of its items.
        p.release("seconds")
        numbered = {name for group in groups.values() for name in group.values()}
        for name in [name for name in p.free if name not in numbered]:
            is_id = role_of(name) == "task" and not p.table.tool
            if is_id or p.stated_role(name) in ("label", "seconds"):
                p.assign(name, "ignore", "It is about the whole row, which has several items.")
    for (_, stem), group in groups.items():
        first = group[min(group)]
        p.titles[first], p.siblings[first] = stem or "answer", group
    one_item = {"They are questions about one item": {"label_column": answers[min(answers)]}}
    message = f"Each row was read as {len(answers)}, one for each numbered {listed(stems)}."
    p.notes.add("columns", message, one_item if p.table.tool else None)
