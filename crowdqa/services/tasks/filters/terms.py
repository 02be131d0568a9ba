"""The parts of a filter, and the comparisons that all of its subjects share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from enum import Enum, StrEnum
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import DateTimeField, Exists, FloatField, OuterRef, Q, QuerySet, Value
from django.db.models.lookups import Exact, GreaterThanOrEqual, LessThan, LessThanOrEqual
from django.utils import timezone

from ....kinds import Question, not_a_choice
from ....models import Project


class Test(StrEnum):
    """How a subject is compared with a value. Each is written in front of the subject's name."""

    IS = ""
    NOT = "not_"
    MIN = "min_"
    MAX = "max_"
    BELOW = "below_"
    CONTAINS = "contains_"


NOTHING = "[]"  # This is the answer that picks or marks nothing.
EQUALITY, BOUNDS = (Test.IS, Test.NOT), (Test.MIN, Test.MAX, Test.BELOW)
LOOKUPS: dict[Test, Any] = {
    Test.IS: Exact,
    Test.MIN: GreaterThanOrEqual,
    Test.MAX: LessThanOrEqual,
    Test.BELOW: LessThan,
}
_VERBS = {
    Test.IS: "is",
    Test.NOT: "is not",
    Test.MIN: "is at least",
    Test.MAX: "is at most",
    Test.BELOW: "is below",
    Test.CONTAINS: "contains",
}
_VERBS_OF_TIME = {Test.IS: "on", Test.MIN: "from", Test.MAX: "until", Test.BELOW: "before"}


class About(Enum):
    """What a subject's name may be followed by, after a dot."""

    NOTHING = 0
    COLUMN = 1
    QUESTION = 2  # A name without one is about the main question.
    QUESTION_OR_ALL = 3  # A name without one is about all of them.
    TASK_OR_QUESTION = 4  # A name without one is about the task as a whole.


class Path(NamedTuple):
    """How the rows of a query lead to their task's id, to its fields, and to its Consensus."""

    id: str
    task: str
    consensus: str


TASK = Path("pk", "", "consensus__")
CONSENSUS = Path("pk", "task__", "")
ROWS = Path("task", "task__", "task__consensus__")


@dataclass(frozen=True)
class Term:
    """One condition of a filter. Any of its values will do."""

    test: Test
    subject: "Subject"
    about: str = ""  # The name of a question or a column.
    values: tuple[str, ...] = ()
    question: Question | None = field(default=None, compare=False)
    # Whether it stands in for a term with the test NOT, whose condition is the opposite of its own.
    negated: bool = False

    @property
    def name(self) -> str:
        return f"{self.test}{self.subject.name}{'.' if self.about else ''}{self.about}"

    @property
    def asked(self) -> Question:
        assert self.question is not None
        return self.question

    @property
    def caption(self) -> str:
        if self.subject.about is About.COLUMN:
            return self.about
        return f"{self.subject.caption} ({self.about})" if self.about else self.subject.caption

    @property
    def verb(self) -> str:
        if self.subject.input == "date":
            return _VERBS_OF_TIME[self.test]
        return self.subject.verbs.get(self.test, _VERBS[self.test])

    @property
    def shown_values(self) -> str:
        """The values as they are shown on a page."""
        return " or ".join(map(self._shown, self.values))

    def _shown(self, value: str) -> str:
        if self.subject.input == "rows":
            return f"the {value.count(',') + 1:,} that were ticked"
        if self.subject.input == "share":
            return f"{100 * float(value):.10g}%"
        if self.subject.input != "text":
            return value
        return f"“{self.caption_of(value)}”" if value else "empty"

    def caption_of(self, value: str) -> str:
        """Return a value in the words that the list has for it, such as "A is better"."""
        question = self.question if self.subject.about is About.QUESTION else None
        if question and question.inferred and (question.sides or value == NOTHING):
            return question.describe(value)
        return self.subject.captions.get(value, value)

    def describe(self) -> str:
        caption = self.caption
        if self.subject.about is not About.COLUMN:
            caption = caption[0].lower() + caption[1:]
        return f"{caption} {self.verb} {self.shown_values}"


class Scope(NamedTuple):
    """What a subject needs to know in order to make its condition."""

    project: Project
    path: Path
    terms: Sequence[Term]  # All the terms of the filter.

    def find(self, subject: str, *tests: Test) -> list[Term]:
        return [term for term in self.terms if term.subject.name == subject and term.test in tests]

    def has(self, rows: QuerySet) -> Q:
        """Return the condition that a task has one of these rows, such as labels."""
        # PostgreSQL can then start from the project's rows. SQLite would read them for every task.
        own = Q(project=self.project.pk) if connection.vendor == "postgresql" else Q()
        return Q(Exists(rows.filter(own, task=OuterRef(self.path.id))))


@dataclass(frozen=True, eq=False)
class Subject:
    """Something about a task that can be filtered by."""

    name: str
    caption: str
    tests: tuple[Test, ...]
    # It is never given the test NOT, which is the opposite of IS.
    condition: Callable[[Scope, Term], Q]
    # This returns a value as it is kept, or raises ValueError.
    clean: Callable[[Project, Term, str], str] = lambda project, term, value: value
    about: About = About.NOTHING
    input: str = "text"  # It may also be "number", "share", "date" or "rows".
    # If it takes only some fixed words, these are their captions.
    captions: dict[str, str] = field(default_factory=dict)
    # Otherwise this returns some values to suggest.
    suggest: Callable[[Project, Term], list[str]] = lambda project, term: []
    verbs: dict[Test, str] = field(default_factory=dict)
    # Whether it reads only what a task itself holds, which no label or check changes.
    is_of_content: bool = False
    # Whether its condition reads the table of tasks.
    reads_task: bool = False
    # This returns the tests that suit a question, if they depend on it.
    tests_for: Callable[[Question], Sequence[Test]] | None = None
    # The browser offers it only in the projects for which this is true.
    is_offered: Callable[[Project], bool] = lambda project: True

    def tests_of(self, question: Question | None) -> Sequence[Test]:
        return self.tests_for(question) if self.tests_for and question else self.tests

    def checked(self, project: Project, term: Term, value: str) -> str:
        """Return a value as it is kept, or raise ValueError."""
        if self.captions and value not in self.captions:
            raise ValueError(not_a_choice(value, list(self.captions), "values"))
        if self.input == "date":
            period(value)
        elif self.input in ("number", "share") and (number := as_number(value)) is None:
            raise ValueError(f"{value[:100]!r} is not a number.")
        elif self.input == "share" and not 0 <= (number or 0) <= 1:
            raise ValueError("Give a probability from 0 to 1, such as 0.95.")
        return self.clean(project, term, value)


def either(*conditions: Any) -> Q:
    return Q(*conditions, _connector=Q.OR) if conditions else Q(pk=None)


def as_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def number_is(expression: Any, term: Term) -> Q:
    """Return the condition that a number passes a term's test."""
    numbers = (Value(float(value), FloatField()) for value in term.values)
    return either(*(LOOKUPS[term.test](expression, number) for number in numbers))


def period(text: str) -> tuple[datetime, datetime]:
    """Return when a day or a moment begins, and when it is over. A day is in the site's zone."""
    try:
        if len(text) <= len("2026-03-01"):
            start, length = datetime.combine(date.fromisoformat(text), time()), timedelta(days=1)
        else:
            start, length = datetime.fromisoformat(text), timedelta(microseconds=1)
        if not 1900 < start.year < 9000:
            raise ValueError
    except ValueError:
        raise ValueError(
            f"{text[:100]!r} is not a day such as 2026-03-01, or a time such as 2026-03-01T09:00Z."
        ) from None
    start = start if timezone.is_aware(start) else timezone.make_aware(start)
    return start, start + length


def time_is(expression: Any, term: Term) -> Q:
    """Return the condition that a time passes a term's test."""

    def within(text: str) -> Q:
        start, end = (Value(moment, DateTimeField()) for moment in period(text))
        begun, unended = Q(GreaterThanOrEqual(expression, start)), Q(LessThan(expression, end))
        before = Q(LessThan(expression, start))
        tests = {Test.MIN: begun, Test.MAX: unended, Test.BELOW: before}
        return tests.get(term.test, begun & unended)

    return either(*map(within, term.values))
