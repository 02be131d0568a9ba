"""The errors that the client raises."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

_MOST_SHOWN = 5


class Problem(NamedTuple):
    """One mistake in what was sent."""

    message: str
    field: str = ""
    row: int | None = None  # The row's position in your input, counted from 0 as `iloc` counts.

    def __str__(self) -> str:
        place = [] if self.row is None else [f"row {self.row}"]
        place += [f"field {self.field!r}"] if self.field else []
        return f"{', '.join(place)}: {self.message}" if place else self.message


class CrowdqaError(Exception):
    """The base of all the errors that the client raises."""


class UnreachableError(CrowdqaError):
    """The site gave no answer."""


class ApiError(CrowdqaError):
    """The site refused a request. `body` has all that it sent back."""

    def __init__(
        self, status: int, problems: Sequence[Problem], body: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(status, problems, body)
        self.status, self.problems, self.body = status, list(problems), body or {}

    def __str__(self) -> str:
        return f"{_listed(self.problems)} (status {self.status})"


class RowError(CrowdqaError, ValueError):
    """Some rows can't be added. The first `stored` rows are on the site, and the rest are not."""

    def __init__(self, problems: Sequence[Problem], stored: int = 0) -> None:
        super().__init__(problems, stored)
        self.problems, self.stored = list(problems), stored
        self.row, self.field = problems[0].row, problems[0].field

    def __str__(self) -> str:
        if not self.stored:
            return f"{_listed(self.problems)}\nNothing was stored."
        return (
            f"{_listed(self.problems)}\nThe first {self.stored:,} rows were stored. "
            "Mend the input and send all of it again, which adds nothing twice."
        )


def _listed(problems: Sequence[Problem]) -> str:
    more = [f"There are {len(problems) - _MOST_SHOWN} more in `problems`."]
    return "\n".join([*map(str, problems[:_MOST_SHOWN]), *more[: len(problems) > _MOST_SHOWN]])


def problems_in(detail: Any) -> list[Problem]:
    """Read the `detail` of a refusal, which is a sentence or a list of mistakes."""
    if not isinstance(detail, list):
        return [Problem(str(detail))]
    problems = []
    for mistake in detail:
        _, *path = mistake["loc"]
        row = path.pop(0) if path and isinstance(path[0], int) else None
        problems.append(Problem(mistake["msg"], ".".join(map(str, path)), row))
    return problems
