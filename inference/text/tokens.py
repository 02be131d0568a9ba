"""Hash texts' characters and tokens, a batch at a time so that memory stays bounded."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import blake2b
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Ints
from .heartbeat import Heartbeat

Hashes: TypeAlias = NDArray[np.uint64]

# Only this much of a text is read.
MOST_CHARACTERS = 50_000
_BATCH_CHARACTERS = 100_000

_SPACE, _LETTER, _SYLLABLE, _SIGN = range(4)
# These scripts are written without spaces, so each character is a token. They are Thai, Lao and
# Tibetan, Myanmar, Khmer, kana and Han.
_UNSPACED = ((0xE00, 0x1000), (0x1000, 0x10A0), (0x1780, 0x1800), (0x3040, 0xA000))
_FIRST_ASTRAL_HAN = 0x20000


class Stream(NamedTuple):
    """The hashes from several texts, joined end to end."""

    hashes: Hashes
    text: Ints  # The text of the batch that each hash is from.

    def pairs(self, gap: int = 1) -> "Stream":
        return self._joined(self.hashes[:-gap], gap)

    def grams(self, size: int) -> "Stream":
        hashes = self.hashes
        for gap in range(1, size - 1):
            hashes = _combined(hashes[:-1], self.hashes[gap:])
        return self._joined(hashes[:-1], size - 1)

    def where(self, kept: Bools) -> "Stream":
        return Stream(self.hashes[kept], self.text[kept])

    def buckets(self, bits: int) -> Ints:
        return (self.hashes >> np.uint64(64 - bits)).view(np.int64)

    def _joined(self, heads: Hashes, gap: int) -> "Stream":
        joined = Stream(_combined(heads, self.hashes[gap:]), self.text[gap:])
        return joined.where(self.text[:-gap] == self.text[gap:])


class Batch(NamedTuple):
    texts: list[str]
    characters: Stream
    tokens: Stream  # The words, and each punctuation mark or symbol.
    words: Stream


def batches(texts: Sequence[str], heartbeat: Heartbeat) -> Iterator[Batch]:
    waiting, size = [], 0
    for text in texts:
        waiting.append(tidied(text))
        size += len(waiting[-1]) + 2
        if size >= _BATCH_CHARACTERS:
            yield _batch(waiting)
            heartbeat()
            waiting, size = [], 0
    if waiting:
        yield _batch(waiting)


def tidied(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text[:MOST_CHARACTERS])[:MOST_CHARACTERS]
    return " ".join(plain.split())


def fingerprint(tidy: str) -> int:
    """Return a hash of a tidied text that is equal for its copies, whatever their letter case."""
    digest = blake2b(tidy.lower().encode(errors="surrogatepass"), digest_size=7).digest()
    return int.from_bytes(digest)


def fingerprints(texts: Sequence[str], heartbeat: Heartbeat) -> Ints:
    prints = np.empty(len(texts), np.int64)
    for at, text in enumerate(texts):
        prints[at] = fingerprint(tidied(text))
        if at % 100 == 0:
            heartbeat()
    return prints


def _batch(texts: list[str]) -> Batch:
    codes, text = _code_points(texts)
    characters = Stream(_mixed(codes), text)
    codes, text = _code_points([text.lower() for text in texts])
    kind = _kinds()[np.minimum(codes, _FIRST_ASTRAL_HAN)]
    continues = (kind == _LETTER) & (np.roll(kind, 1) == _LETTER)
    starts = np.flatnonzero(~continues)
    place = np.arange(len(codes)) - starts[np.cumsum(~continues) - 1]
    hashes = np.add.reduceat(_mixed(codes + (place.astype(np.uint64) << np.uint64(32))), starts)
    every, kind = Stream(_mixed(hashes), text[starts]), kind[starts]
    words = every.where((kind == _LETTER) | (kind == _SYLLABLE))
    return Batch(texts, characters, every.where(kind != _SPACE), words)


def _code_points(texts: list[str]) -> tuple[Hashes, Ints]:
    joined = "".join(f" {text} " for text in texts).encode("utf-32-le", "surrogatepass")
    owner = np.repeat(np.arange(len(texts)), [len(text) + 2 for text in texts])
    return np.frombuffer(joined, "<u4").astype(np.uint64), owner


@cache
def _kinds() -> NDArray[np.uint8]:
    # Marks count as letters, or the vowel signs of Indic scripts would split words.
    by_category = {"Z": _SPACE, "L": _LETTER, "M": _LETTER, "N": _LETTER}
    categories = (unicodedata.category(chr(code))[0] for code in range(_FIRST_ASTRAL_HAN + 1))
    kinds = np.array([by_category.get(category, _SIGN) for category in categories], np.uint8)
    for start, stop in (*_UNSPACED, (_FIRST_ASTRAL_HAN, len(kinds))):
        script = kinds[start:stop]
        script[script == _LETTER] = _SYLLABLE
    return kinds


def _mixed(values: Hashes) -> Hashes:
    """Scramble the bits with SplitMix64's constants.

    The result is the same on every machine, which saved models rely on.
    """
    values = values * np.uint64(0x9E3779B97F4A7C15)
    values ^= values >> np.uint64(30)
    values *= np.uint64(0xBF58476D1CE4E5B9)
    return values


def _combined(first: Hashes, second: Hashes) -> Hashes:
    return _mixed(first + (second >> np.uint64(1)))
