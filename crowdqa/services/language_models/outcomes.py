"""What can come of one call."""

from enum import Enum, auto
from typing import NamedTuple

from ...models import Call


class Usage(NamedTuple):
    """The tokens that a server counted."""

    input_tokens: int
    output_tokens: int
    cache_write_tokens: int = 0  # The part of the input that the server wrote to its cache.

    def plus(self, other: "Usage") -> "Usage":
        return Usage(*map(sum, zip(self, other, strict=True)))


class Reply(NamedTuple):
    state: Call.State
    text: str
    problem: str
    chances: dict[str, dict[str, float]]
    usage: Usage | None  # It is None if the server doesn't say.
    unsupported: list[str]  # The features that later calls should do without.


class Blame(Enum):
    SETTINGS = auto()  # Nothing will work until the requester acts.
    RATE = auto()  # The server asks for fewer calls.
    SERVER = auto()  # The server is unavailable, whatever the task.
    UNKNOWN = auto()  # Either the server or the task is at fault.
    TASK = auto()  # The server won't take this task.


class Failure(NamedTuple):
    blame: Blame
    problem: str
    maybe_billed: bool = False
    retry_after: float = 0.0
    usage: Usage | None = None  # What the failed call was billed for, if that is known.
