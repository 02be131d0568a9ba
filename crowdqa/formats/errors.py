"""The errors that stop a file from being read, and the notes about problems that don't."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from .limits import MAX_NOTES_OF_A_KIND

# The possible fixes for an ambiguous file. Each maps a caption to the options that apply it.
Ways = Mapping[str, Mapping[str, str]]


class FormatError(ValueError):
    """A file can't be read safely. The message names the cause and how to fix it.

    If the file is ambiguous, `ways` holds the possible readings, each as a caption with the options
    that select it.
    """

    def __init__(self, message: str, ways: Ways | None = None) -> None:
        super().__init__(message)
        self.ways = ways or {}


class UnknownColumnError(FormatError):
    """An option names a column that the file lacks."""

    def __init__(self, message: str, role: str) -> None:
        super().__init__(message)
        self.role = role


@contextmanager
def prefixed_errors(prefix: str) -> Iterator[None]:
    """Prefix any FormatError's message, so that it says which part of the source it is about."""
    try:
        yield
    except FormatError as error:
        error.args = (f"{prefix}{error}",)
        raise


class Notes:
    """The notes about one file. The first few of each kind are kept, and the rest are counted."""

    def __init__(self) -> None:
        self._shown: list[str] = []
        self._counts: Counter[str] = Counter()
        self.ways: dict[str, Mapping[str, str]] = {}

    def add(self, kind: str, message: str) -> None:
        self._counts[kind] += 1
        if self._counts[kind] <= MAX_NOTES_OF_A_KIND:
            self._shown.append(message)

    def ask(self, message: str, ways: Ways) -> None:
        """Add a note that the file may have been misread, with the options that would settle it."""
        if message not in self._shown:  # Each file of a zip may raise the same question.
            self.add("open questions", message)
        self.ways.update(ways)

    def absorb(self, other: "Notes", prefix: str) -> None:
        self._shown += [prefix + message for message in other.as_list()]
        self.ways.update(other.ways)

    def as_list(self) -> list[str]:
        return self._shown + [
            f"{count - MAX_NOTES_OF_A_KIND:,} more notes on {kind} are not shown."
            for kind, count in self._counts.items()
            if count > MAX_NOTES_OF_A_KIND
        ]


def quoted(value: str) -> str:
    """Quote a value from a file for a message, shortening it if it is long."""
    return repr(value if len(value) <= 60 else value[:59] + "…")


def listed(values: Iterable[str], most: int = 30) -> str:
    values = list(values)
    shown = ", ".join(map(quoted, values[:most]))
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"
