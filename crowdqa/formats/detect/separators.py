"""Propose what joins the picks in a question's answers, in the same way for every layout."""

from collections import Counter
from collections.abc import Collection
from itertools import chain

from ...kinds.multi.cells import SEPARATOR
from ...kinds.spelling import folded
from ..cells import WRAPPED_PICKS, parse_json, parse_list, split_picks

_MARKS = ";,#"
# These are often part of one name, as in "AI/ML", so the user is always asked about them.
_RARE_MARKS = "/+& "


def joining_mark(cells: Collection[str], choices: Collection[str]) -> tuple[str, bool]:
    """Return the character other than | that seems to join picks, and whether that is certain.

    It is certain if the parts are known choices, or if they explain the answers with no more names
    than there are different answers. It is in doubt if some part recurs without that.
    """
    known = set(map(folded, choices))
    answers = {folded(c) for c in cells if parse_list(c) is None and parse_json(c) is None} - known
    with_commas = [answer for answer in answers if "," in answer]
    if with_commas and all(map(WRAPPED_PICKS.fullmatch, with_commas)):
        return ",", True
    if any(SEPARATOR in answer for answer in answers):
        return "", False
    doubted = ""
    for mark in _MARKS:
        split = [
            split_picks(answer, mark)
            for answer in answers
            if not answer.endswith(mark) or mark == ";"
        ]
        if not (joined := [parts for parts in split if len(parts) > 1]):
            continue
        if any(mark in choice for choice in known) and not known.issuperset(chain(*joined)):
            continue
        counts = Counter(part for parts in split for part in parts)
        alone = known | {parts[0] for parts in split if len(parts) == 1}
        recurs = any(counts[part] > 1 or part in known for parts in joined for part in parts)
        if any(alone.issuperset(parts) for parts in joined) or (
            recurs and len(counts.keys() - known) <= len(split)
        ):
            return mark, True
        doubted = doubted or (mark if recurs or mark == ";" else "")
    for mark in "" if doubted else _RARE_MARKS:
        split = [split_picks(answer, mark) for answer in answers]
        alone = known | {parts[0] for parts in split if len(parts) == 1}
        joined = [parts for parts in split if len(parts) > 1]
        is_reordered = len(set(map(frozenset, joined))) < len(set(map(tuple, joined)))
        if is_reordered or any(map(alone.issuperset, joined)):
            return mark, False
    return doubted, False
