"""The errors that stop a file from being read, and the notes about problems that don't."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from urllib.parse import urlencode

from .limits import MAX_NOTES_OF_A_KIND

# One way to read an ambiguous file, as the options that select it. "expect" says what it holds.
Way = Mapping[str, str]
Ways = Mapping[str, Way]  # The keys are captions.
# This writes some options as their user would give them. An option with no value is only named.
Spelling = Callable[[Way], str]


def flag_of(name: str) -> str:
    """Return an option's name as it is spelled on the command line."""
    return "--as" if name == "expect" else "--" + name.replace("_", "-")


def as_flags(way: Way) -> str:
    words = []
    for name, value in way.items():
        if not value or name.startswith("no_"):
            words.append(flag_of(name))
        else:  # After a space, a value that starts with a dash would be taken for a flag.
            mark = "=" if value[0] == "-" or name == "missing" else " "
            words.append(flag_of(name) + mark + shlex.quote(value))
    return " ".join(words)


def as_parameters(way: Way) -> str:
    return urlencode(way).removesuffix("=")


class Advice:
    """A message about a file. As text, it ends with the command-line options that would help."""

    def __init__(self, cause: str, ways: Ways | None = None, see: Sequence[str] = ()) -> None:
        self.cause = cause  # The message by itself, which names no option.
        self.ways = ways or {}  # The ways to read the file, if there are several.
        self.see = see  # Further options that may help, but whose values only the user knows.

    def advised(self, spell: Spelling = as_flags) -> str:
        """Return the cause, followed by the advice in this spelling."""
        lines = [f"{caption}: {spell(way)}" for caption, way in self.ways.items()]
        named = {name for way in self.ways.values() for name in way}
        others = [spell({name: ""}) for name in dict.fromkeys(self.see) if name not in named]
        text = f"{self.cause} See {', '.join(others)}." if others else self.cause
        if lines and isinstance(self, Exception):
            return "\n  ".join([f"{text}\nTo settle it, add the options that fit:", *lines])
        return f"{text} ({'; '.join(lines)})" if lines else text


class FormatError(Advice, ValueError):
    """A file can't be read safely."""

    def __str__(self) -> str:
        return self.advised()


class UnknownColumnError(FormatError):
    """An option or a mapping names a column that the file lacks."""

    def __init__(self, cause: str, role: str, see: Sequence[str] = ()) -> None:
        super().__init__(cause, see=see)
        self.role = role


class Note(Advice, str):
    """A remark on how a file was read."""

    def __new__(cls, cause: str, ways: Ways | None = None, see: Sequence[str] = ()) -> "Note":
        return str.__new__(cls, Advice(cause, ways, see).advised())


def plainly(said: object) -> str:
    """Return an error's or a note's text, without any advice on options."""
    return said.cause if isinstance(said, Advice) else str(said)


@contextmanager
def prefixed_errors(prefix: str) -> Iterator[None]:
    """Prefix any FormatError's message, so that it says which part of the source it is about."""
    try:
        yield
    except FormatError as error:
        error.cause = prefix + error.cause
        raise


class Notes:
    """The notes about one file. The first few of each kind are kept, and the rest are counted."""

    def __init__(self) -> None:
        self._shown: list[Note] = []
        self._counts: Counter[str] = Counter()

    def add(self, kind: str, cause: str, ways: Ways | None = None, see: Sequence[str] = ()) -> None:
        self._counts[kind] += 1
        if self._counts[kind] <= MAX_NOTES_OF_A_KIND:
            self._shown.append(Note(cause, ways, see))

    def absorb(self, other: "Notes", prefix: str) -> None:
        self._shown += [Note(prefix + note.cause, note.ways, note.see) for note in other.as_list()]

    def as_list(self) -> list[Note]:
        return list(dict.fromkeys(self._shown)) + [
            Note(f"{count - MAX_NOTES_OF_A_KIND:,} more notes on {kind} are not shown.")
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
