"""Convert between spans of a text and a tag for each of its tokens, such as B-PER."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

Place = tuple[int, int]  # Where a token starts and ends.
OUTSIDE = "O"
# Besides B and I, some schemes mark a span's end with E or L, and a span of one token with S or U.
TAG = re.compile(r"([BIESLU])(?:[-_](.+))?|O")
_TOKEN = re.compile(r"w(?:[wpmj]*w)?m*|[^ ](?:m|j[^ ]?)*")


@cache
def _shape(character: str) -> str:
    """Return a letter for the part that a character plays in a token.

    It is w in a word, c in a script without spaces, m for a mark, j for a joiner, and otherwise p.
    """
    if character.isspace():
        return " "
    if unicodedata.category(character)[0] == "M" or "\U0001f3fb" <= character <= "\U0001f3ff":
        return "m"
    if character == "\u200d":
        return "j"
    is_wide = unicodedata.east_asian_width(character) in "WF" and not "가" <= character <= "힣"
    return "c" if is_wide else "w" if character.isalnum() else "p"


def split(text: str) -> list[Place]:
    """Split a text into words, the punctuation around them, and single Chinese characters."""
    return [token.span() for token in _TOKEN.finditer("".join(map(_shape, text)))]


def joined(words: Iterable[str]) -> str:
    """Return the text that these tokens make, with spaces except between Chinese characters."""
    words = [word for word in map(str.strip, words) if word]
    gaps = ["" if _shape(a[-1]) == _shape(b[0]) == "c" else " " for a, b in pairwise(words)]
    return "".join(word + gap for word, gap in zip(words, [*gaps, ""], strict=False))


def placed(words: Iterable[str], text: str) -> list[Place] | None:
    """Return where each token is in the text, or None if they don't spell it out."""
    places, at = [], 0
    for word in map(str.strip, words):
        start = text.find(word, at)
        if start < 0 or text[at:start].strip():
            return None
        places.append((start, at := start + len(word)))
    return None if text[at:].strip() else places


def spans_of(tags: Sequence[str], places: Sequence[Place]) -> list[dict[str, Any]]:
    """Return the spans that tags mark. As in conlleval, an I after another label starts a span."""
    spans: list[dict[str, Any]] = []
    unfinished = None  # The label of the span that the next token may continue.
    for tag, (start, end) in zip(tags, places, strict=True):
        match = TAG.fullmatch(tag)
        part, label = (match[1], match[2] or "span") if match else ("I", tag)
        if part and part in "IEL" and label == unfinished:
            spans[-1]["end"] = end
        elif part:
            spans.append({"start": start, "end": end, "label": label})
        unfinished = label if part in ("B", "I") else None
    return spans
