"""Find where a span's words are once their text has been edited."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from inference.kinds.regions.shapes import Span

# Texts are compared by words, marks and Chinese characters, so white space makes no difference.
_TOKEN = re.compile(r"[^\W\u3000-\u9fff]+|\S")
# This many unchanged tokens on each side of an edit take part in the comparison. Without them, an
# inserted sentence that starts like the next one would take that one's spans.
_CONTEXT = 500
_LONG, _RUN = 4 * _CONTEXT, 5  # Both of these count tokens.


class _Alignment(NamedTuple):
    starts: list[int]  # Where each of the old text's tokens starts.
    # For each of those that is still there, its number in the new text and how far it has moved.
    kept: dict[int, tuple[int, int]]


def moved(span: Span, old: str, new: str) -> Span | None:
    """Return the span in the new text, or None if the edit has changed any of its words."""
    span, (starts, kept) = span.trimmed(old), _alignment(old, new)
    own = range(bisect_right(starts, span.start) - 1, bisect_left(starts, span.end))
    if not old[span.start : span.end].strip() or any(at not in kept for at in own):
        return None
    (first, start_shift), (last, end_shift) = kept[own[0]], kept[own[-1]]
    is_unbroken = last - first == len(own) - 1
    return Span(span.start + start_shift, span.end + end_shift, span.label) if is_unbroken else None


def _shared_start(a: list[str], b: list[str]) -> int:
    return next((at for at, one in enumerate(a[: len(b)]) if one != b[at]), min(len(a), len(b)))


def _blocks(a: list[str], b: list[str]) -> Iterator[tuple[int, int, int]]:
    """Yield the stretches that two lists of tokens share: where each is in both, and its length.

    In long lists, runs of several tokens are matched first, since few of those are alike. Single
    tokens are then compared only between the matches.
    """
    anchors = [(len(a), len(b), 0)]
    if len(a) > _LONG:
        one, other = (list(zip(*(own[n:] for n in range(_RUN)), strict=False)) for own in (a, b))
        anchors[:0] = SequenceMatcher(None, one, other).get_matching_blocks()[:-1]
    i = j = 0
    for at_a, at_b, size in anchors:
        # Passing over the commonest tokens is less exact, but keeps a long rewrite quick.
        between = SequenceMatcher(None, a[i:at_a], b[j:at_b], autojunk=at_a - i > _LONG)
        yield from ((i + x, j + y, length) for x, y, length in between.get_matching_blocks())
        yield at_a, at_b, size
        i, j = at_a + size, at_b + size


@lru_cache(1)  # All the answers to one task are moved one after another.
def _alignment(old: str, new: str) -> _Alignment:
    before, after = list(_TOKEN.finditer(old)), list(_TOKEN.finditer(new))
    a, b = [token[0] for token in before], [token[0] for token in after]
    head = max(_shared_start(a, b) - _CONTEXT, 0)
    tail = max(_shared_start(a[head:][::-1], b[head:][::-1]) - _CONTEXT, 0)
    a_end, b_end = len(a) - tail, len(b) - tail
    blocks = [(head + i, head + j, size) for i, j, size in _blocks(a[head:a_end], b[head:b_end])]
    kept = {
        i + n: (j + n, after[j + n].start() - before[i + n].start())
        for i, j, size in [(0, 0, head), *blocks, (a_end, b_end, tail)]
        for n in range(size)
    }
    return _Alignment([token.start() for token in before], kept)
