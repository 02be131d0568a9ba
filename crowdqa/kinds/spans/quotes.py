"""Find the words that a language model quotes. It would count characters badly."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from inference.kinds.regions.shapes import Span

_PLAIN_MARKS = str.maketrans("‘’“”–—‑", "''\"\"---")
# This matches two letters or digits of one word, in a script that has spaces between its words.
_WITHIN_A_WORD = re.compile(r"[^\W\u3000-\u9fff]{2}")


class Quote(NamedTuple):
    words: str
    before: str  # The words just before, which tell one occurrence from another.
    label: str


def located(
    quotes: Iterable[Quote], text: str, *, overlaps: bool
) -> tuple[list[Span], list[Quote]]:
    """Return a span for each quote, and the quotes that have no place in the text.

    Spaces, letter case and the style of quotation marks may differ. Of several occurrences, those
    after `before` come first, then whole words, then those spelled alike, and then the next one in
    the text. Each is taken only once, so a repeated quote marks one occurrence after another.
    """
    # `plain` is the text as it is compared, and `origins` has the offset of each of its characters.
    origins = [at for at, character in enumerate(text) for _ in _plain(character)]
    plain, taken = "".join(map(_plain, text)), bytearray(len(text))
    spans, lost = dict[Span, None](), []
    for quote in quotes:
        words, before = ("".join(map(_plain, part)) for part in quote[:2])
        previous, found = next(reversed(spans)).start if spans else 0, {}
        for match in re.finditer(f"(?={re.escape(words)})", plain) if words else ():
            at = match.start()
            span = Span(origins[at], origins[at + len(words) - 1] + 1, quote.label)
            is_cut = any(_WITHIN_A_WORD.match(text, end - 1) for end in span[:2] if end)
            # A letter's accents may follow it as characters of their own.
            if not unicodedata.combining(text[span.end : span.end + 1] or " "):
                found[span] = not plain.endswith(before, 0, at), is_cut
        fewest = min(found.values(), default=None)
        best = [span for span, faults in found.items() if faults == fewest]
        free = [s for s in best if s not in spans and (overlaps or not any(taken[s.start : s.end]))]
        if free:
            span = min(
                free, key=lambda s: (text[s.start : s.end] != quote.words, s.start < previous)
            )
            spans[span], taken[span.start : span.end] = None, b"\1" * (span.end - span.start)
        elif spans.keys().isdisjoint(best):
            lost.append(quote)
    return list(spans), lost


@cache
def _plain(character: str) -> str:
    return "".join(
        unicodedata.normalize("NFKD", character.translate(_PLAIN_MARKS)).casefold().split()
    )
