"""What can come of one call."""

from enum import Enum, auto
from typing import NamedTuple

from ...models import Call


class Usage(NamedTuple):
    """The tokens that a server counted."""

    input_tokens: int
    output_tokens: int
    cache_write_tokens: int = 0  # the part of the input that it wrote to its cache

    def plus(self, other: "Usage") -> "Usage":
        return Usage(*map(sum, zip(self, other, strict=True)))


class Reply(NamedTuple):
    state: Call.State
    text: str
    problem: str
    chances: dict[str, dict[str, float]]
    usage: Usage | None  # None if the server doesn't say
    unsupported: list[str]  # the features that later calls should do without


class Blame(Enum):
    SETTINGS = auto()  # nothing will work until the requester acts
    RATE = auto()  # the server asks for fewer calls
    SERVER = auto()  # the server is away, whatever the task
    UNKNOWN = auto()  # either the server or the task is at fault
    TASK = auto()  # the server won't take this task


class Failure(NamedTuple):
    blame: Blame
    problem: str
    maybe_billed: bool = False
    retry_after: float = 0.0
    usage: Usage | None = None  # set if it is known what the failed call was billed for
