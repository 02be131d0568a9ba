"""What routing believes about each question of a task, packed into one field of its Consensus.

A request then scores a shortlist from the rows that it has already read, however many questions
the form has.
"""

import struct
from collections.abc import Mapping
from typing import NamedTuple

from inference.routing.snapshot import Blob

# Each question has this header, which ends with the length of the estimator's blob that follows.
_HEADER = struct.Struct("<IIf??I")


class Belief(NamedTuple):
    """The defaults describe a question that nobody has answered."""

    labels: int = 0
    confidence: float = 0.0
    applies: bool = True
    settled: bool = False
    blob: bytes = b""


def pack(beliefs: Mapping[int, Belief]) -> bytes:
    """Pack beliefs that are given by their questions' ids."""
    return b"".join(
        _HEADER.pack(question, *one[:-1], len(one.blob)) + one.blob
        for question, one in sorted(beliefs.items())
    )


def unpack(stored: Blob) -> dict[int, Belief]:
    """Return what `pack` was given. Anything after a damaged header is left out."""
    data, found, start = bytes(stored), {}, 0
    while start + _HEADER.size <= len(data):
        question, labels, confidence, applies, settled, size = _HEADER.unpack_from(data, start)
        start += _HEADER.size + size
        if start <= len(data) and 0 <= confidence <= 1:
            found[question] = Belief(
                labels, confidence, applies, settled, data[start - size : start]
            )
    return found
