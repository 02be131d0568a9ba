"""How spans are sorted into sites, and how their edges are chosen.

Spans are not cut up, so each edge of a result is one that somebody drew, in any language. A worker
has rates of starting early or late and of ending early or late. Like the sequential confusion
matrices of Simpson and Gurevych, "A Bayesian Approach for Sequence Tagging with Crowds", EMNLP
2019, these tell a worker who clips names from one who pads them.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from heapq import heapify, heappop, heappush
from itertools import pairwise
from statistics import median_high, median_low
from typing import Any
from zlib import crc32

import numpy as np

from ...arrays import Floats, Ints
from .contests import Contest, Links, Rates
from .geometry import Geometry, Placing
from .layout import Batch, Grouping, Mark, Place, by_overlap
from .shapes import Span
from .tallies import COMMON

# A start and an end can each be early, right or late.
_RATES = Rates(COMMON, rows=1, outcomes=9, right=4)
# A wrong edge is this much less likely for each other edge that lies between it and the true one.
_FURTHER = 0.5
# Where spans may overlap, two of them are taken for the same thing at this IoU.
_LEAST_OVERLAP = 0.25
# These scripts are written without spaces, so each of their characters is taken as a word: Thai,
# Lao, Tibetan, Myanmar, Khmer, kana and Han.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
# A word takes in combining accents, and the vowel signs of Hebrew, Arabic and Indian scripts.
_WORD = re.compile(
    rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0dff])+|\S"
)
_CONTEXT, _MOST_WORDS = 30, 10


class SpanGeometry(Geometry):
    edges, keys = 2, 10

    def place(self, given: Any, text: str) -> Place:
        start, end = given["start"], given["end"]
        if not 0 <= start < end:
            raise ValueError(f"{given!r:.200} is not a span.")
        return Span(int(start), int(end), "").trimmed(text)[:2]

    def value(self, place: Place, label: int) -> dict[str, Any]:
        return {"start": int(place[0]), "end": int(place[1]), "label": self.labels.listed[label]}

    def group(self, marks: Sequence[Mark]) -> Grouping:
        """Sort marks into sites. The result may have overlaps only if one of the answers has."""
        if self.has_overlaps(marks):
            corners = self.corners([mark.place for mark in marks])
            return Grouping(by_overlap(marks, corners, _LEAST_OVERLAP))
        return _by_shared_character(marks)

    def forms(self, site: Sequence[Mark]) -> list[Place]:
        return [mark.place for mark in site]

    def further_forms(self, site: Sequence[Mark]) -> list[Place]:
        """Return the span from the median start to the median end.

        Each edge of a long span can be right in most marks, while no mark has both of them right.
        """
        if len(site) < 3:
            return []
        starts, ends = zip(*(mark.place for mark in site), strict=True)
        return [(median_low(starts), median_high(ends))]

    def keys_of(self, place: Place, text: str) -> Sequence[int]:
        start, end = map(int, place)
        return _keys(
            text[max(start - _CONTEXT, 0) : start], text[start:end], text[end : end + _CONTEXT]
        )

    def clashes(self, places: Sequence[Place]) -> list[tuple[int, int]]:
        order = sorted(range(len(places)), key=places.__getitem__)
        starts = [places[row][0] for row in order]
        return [
            (row, later)
            for at, row in enumerate(order, 1)
            for later in order[at : bisect_left(starts, places[row][1])]
        ]

    def has_overlaps(self, marks: Sequence[Mark]) -> bool:
        return any(a.answer == b.answer and b.place[0] < a.place[1] for a, b in pairwise(marks))

    def corners(self, places: Sequence[Place]) -> Floats:
        return np.array([(start, 0, end, 1) for start, end in places], float).reshape(-1, 4)

    def unknown(self) -> Floats:
        return _RATES.unknown()

    def placing(self, batch: Batch, known: Floats) -> Placing:
        return _Edges(batch, known)


class _Edges(Contest, Placing):
    """The contest of each site's forms."""

    def __init__(self, batch: Batch, known: Floats) -> None:
        form, mark = batch.with_marks(batch.form_site)
        ranks = np.column_stack([_ranks(batch.form_site, edge) for edge in batch.form_place.T])
        off = ranks[batch.mark_form[mark]] - ranks[form]
        outcome, share = (np.sign(off) + 1) @ [3, 1], np.abs(off).sum(axis=1) * np.log(_FURTHER)
        links = Links(form, mark, 0 * form, outcome, share)
        super().__init__(batch, batch.form_site, batch.form_is_gold, links, _RATES, known)
        self.places = batch.form_place


def _ranks(site: Ints, edge: Floats) -> Ints:
    """Number the distinct edges in order, so that within a site they differ by their distance."""
    keys = site * (int(edge.max(initial=0)) + 1) + edge.astype(np.int64)
    return np.unique(keys, return_inverse=True)[1]


def _by_shared_character(marks: Sequence[Mark]) -> Grouping:
    """Make a site of the marks that cover the most covered character, and go on with the rest."""
    points = sorted({mark.place[0] for mark in marks})
    covering: list[list[Mark]] = [[] for _ in points]
    for mark in marks:
        for at in range(*(bisect_left(points, edge) for edge in mark.place)):
            covering[at].append(mark)
    heapify(waiting := [(-len(own), at) for at, own in enumerate(covering)])
    sites, excused, taken = list[list[Mark]](), list[tuple[int, int]](), set[Mark]()
    while waiting:
        claimed, at = heappop(waiting)
        free = [mark for mark in covering[at] if mark not in taken]
        if len(free) == -claimed:
            excused += [(len(sites), mark.answer) for mark in covering[at] if mark in taken]
            sites.append(free)
            taken.update(free)
        elif free:
            heappush(waiting, (-len(free), at))
    return Grouping(sites, excused, is_exclusive=True)


def _keys(before: str, marked: str, after: str) -> list[int]:
    """Return hashes of a span's text, and then of its words, its neighbours and their shapes."""
    words = _WORD.findall(marked) or [""]
    near = (
        (_WORD.findall(before) or [""])[-1],
        words[0],
        words[-1],
        (_WORD.findall(after) or [""])[0],
    )
    previous, first, last, following = map(_shape, near)
    traits = (
        *(word.casefold() for word in (marked, *near, marked[-3:])),
        f"{previous} {first}",
        f"{last} {following}",
        f"{previous} {first} {last} {following} {min(len(words), 3)}",
        str(min(len(words), _MOST_WORDS)),
    )
    return [crc32(trait.encode(errors="replace"), at) for at, trait in enumerate(traits)]


@lru_cache(maxsize=10_000)
def _shape(word: str) -> str:
    """Return a word's case, or its script if it has no case. Punctuation is its own shape."""
    if not word[:1].isalnum():
        return word
    if word[0].isupper():
        return "AA" if len(word) > 1 and word.isupper() else "Aa"
    return "0" if word[0].isdigit() else unicodedata.name(word[0], "").partition(" ")[0]
