"""The errors that services raise, which every entry point turns into a message."""

from collections.abc import Container, Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError


class InvalidError(ValueError):
    """The input is invalid.

    `field` names the part at fault, and `index` is its place in a batch.
    """

    def __init__(self, field: str, message: str, index: int | None = None) -> None:
        super().__init__(f"{field}: {message}")
        self.field, self.message, self.index = field, message, index


class QuestionError(InvalidError):
    """A question that can't be stored as it is. `setting` names the part of it that is at fault."""

    def __init__(self, name: str, setting: str, cause: str) -> None:
        super().__init__("questions", f"{name[:100]!r}, {setting}: {cause}")
        self.name, self.setting, self.cause = name, setting, cause


class AnswersError(InvalidError):
    """Some answers are invalid. `problems` says what is wrong with each, by question name."""

    def __init__(self, problems: dict[str, str], index: int | None = None) -> None:
        super().__init__(*next(iter(problems.items())), index)
        self.problems = problems


class ConditionError(InvalidError):
    """One condition of a filter is refused."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__("filter", message)
        self._name = name

    def field_among(self, given: Container[str]) -> str:
        """Return the field by which the condition was given, if it came apart from the filter."""
        names = (self._name, self._name.partition(".")[0])
        return next((name for name in names if name in given), self.field)


class ConflictError(Exception):
    """The input is valid, but the present state does not allow it."""


class StorageError(OSError):
    """The file storage is failing. The same request may work later."""


class ThrottledError(Exception):
    """Something was tried too often. It may be tried again in `wait` seconds."""

    def __init__(self, what: str, wait: int) -> None:
        super().__init__(f"Too many {what}. Try again in {wait} s.")
        self.wait = wait


@contextmanager
def checking(field: str, index: int | None = None) -> Iterator[None]:
    """Turn a ValidationError or ValueError in the block into an InvalidError about a field."""
    try:
        yield
    except ValidationError as error:
        raise InvalidError(field, " ".join(error.messages), index) from None
    except InvalidError:
        raise
    except ValueError as error:
        raise InvalidError(field, str(error), index) from None
