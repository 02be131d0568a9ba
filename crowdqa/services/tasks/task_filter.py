"""Choosing tasks, in a form that an address can carry.

The data browser, the API's lists, exports and samples of checks all use this one filter. What each
of its subjects means is in `filters/`, and docs/reference/filters.md describes them for users.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, urlencode

from django.db.models import Q

from ...db.lookups import is_storable
from ...kinds import Question, not_a_choice
from ...models import Project
from ..errors import ConditionError, InvalidError
from .filters import SUBJECTS
from .filters.terms import CONSENSUS, ROWS, TASK, About, Path, Scope, Term, Test

__all__ = ["CONSENSUS", "EVERY_TASK", "TaskFilter"]

EXTRA, IMPORT, VIEW = "extra.", "import", "view"
Pairs = Iterable[tuple[str, str]]
_MOST_TERMS, _LONGEST_VALUE = 100, 2000
_FLAGS = {"true": True, "1": True, "on": True, "false": False, "0": False}


@dataclass(frozen=True)
class TaskFilter:
    """Conditions on a task, written as a query string such as `result=spam&extra.lang=fr`.

    A task must meet the condition on each name. If a name is repeated, any of its values will do.
    An empty filter takes every task.
    """

    terms: tuple[Term, ...] = ()
    project: Project | None = field(default=None, compare=False)

    @classmethod
    def parse(cls, project: Project, text: str) -> "TaskFilter":
        """Read a filter, or raise InvalidError if any part of it is unknown."""
        return cls.of(project, pairs_of(text))

    @classmethod
    def of(cls, project: Project, pairs: Pairs) -> "TaskFilter":
        """Make a filter of these names and values, or raise InvalidError."""
        if len(given := list(pairs)) > _MOST_TERMS:
            raise InvalidError("filter", f"Give up to {_MOST_TERMS} conditions.")
        for name, value in given:
            if not is_storable(name + value):
                raise ConditionError(name, f"{name[:100]!r} has a character of no text.")
            if len(value) > _LONGEST_VALUE:
                raise InvalidError("filter", f"A value has up to {_LONGEST_VALUE:,} characters.")
        found = cls(_terms(project, _without_shorthand(project, given)), project)
        for name in (value for name, value in given if name == VIEW):
            found &= cls(_terms(project, _of_view(project, name)), project)
        return found

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [(term.name, value) for term in self.terms for value in term.values]

    def __str__(self) -> str:
        return text_of(self.pairs)

    def __bool__(self) -> bool:
        return bool(self.terms)

    @property
    def is_of_content(self) -> bool:
        """Whether it reads only what tasks themselves hold, which no label or check changes."""
        return all(term.subject.is_of_content for term in self.terms)

    def __and__(self, other: "TaskFilter") -> "TaskFilter":
        """Return the filter of the tasks that both take. They can't have conditions on one name."""
        own = {term.name: term for term in self.terms}
        for term in other.terms:
            if own.setdefault(term.name, term) != term:
                raise InvalidError("filter", f"There is already a condition on {term.name}.")
        terms = tuple(own[name] for name in sorted(own, key=_without_test))
        return TaskFilter(terms, self.project or other.project)

    def without(self, term: Term) -> "TaskFilter":
        return replace(self, terms=tuple(other for other in self.terms if other != term))

    def condition(self, path: str | Path = "") -> Q:
        """Return the condition for a query of tasks, or with "task__" of rows that have one."""
        if self.project is None:
            return Q()
        path = path if isinstance(path, Path) else {"": TASK, "task__": ROWS}[path]
        scope, found = Scope(self.project, path, self.terms), Q()
        for term in self.terms:
            if term.test is Test.NOT:
                found &= ~term.subject.condition(scope, replace(term, test=Test.IS, negated=True))
            else:
                found &= term.subject.condition(scope, term)
        return found

    def describe(self) -> str:
        """Return the conditions as they are shown on a page, after the words "tasks where"."""
        return " and ".join(term.describe() for term in self.terms)


EVERY_TASK = TaskFilter()


def about(name: str, question: Question) -> str:
    """Return the name by which a filter asks about one question, such as `result.tone`."""
    return f"{name}.{question.name}"


def pairs_of(text: str) -> list[tuple[str, str]]:
    """Split a filter's text into its names and values, without checking them."""
    try:
        return parse_qsl(
            text, keep_blank_values=True, strict_parsing=True, max_num_fields=_MOST_TERMS
        )
    except ValueError:
        cause = f"Give up to {_MOST_TERMS} conditions as NAME=VALUE, joined by &."
        raise InvalidError("filter", cause) from None


def text_of(pairs: Pairs) -> str:
    """Join names and values into a filter's text, always in the same order."""
    in_order = sorted(set(pairs), key=lambda pair: (_without_test(pair[0]), pair))
    return urlencode(in_order, safe=",")


def _without_test(name: str) -> tuple[str, str, str]:
    test, subject, rest = split(name)
    return subject, rest, test


def split(name: str) -> tuple[Test, str, str]:
    """Split a name such as `min_extra.score` into its test, its subject and what follows."""
    head, _, rest = name.partition(".")
    test = next((test for test in Test if test and head.startswith(test)), Test.IS)
    return test, head.removeprefix(test), rest


def blank_term(project: Project, name: str) -> Term:
    """Return the term that a name stands for, as yet without values, or raise InvalidError."""
    test, head, rest = split(name)
    subject, form = SUBJECTS.get(head), project.form
    if not subject or (subject.about is About.NOTHING and name != test + head):
        names = ", ".join([*SUBJECTS, VIEW])
        raise ConditionError(name, f"{name[:100]!r} is not a filter. The filters are {names}.")
    question = None
    if subject.about is About.COLUMN:
        if rest not in (columns := project.ledger.extra_columns):
            cause = not_a_choice(rest, columns, "columns") if columns else "There is no column."
            raise ConditionError(name, f"{name[:100]}: {cause}")
    elif rest or subject.about is About.QUESTION:
        try:
            question = form.named(rest) if rest else form.main
        except ValueError as error:
            raise ConditionError(name, f"{name[:100]}: {error}") from None
        # Each condition has one spelling, so that equal filters have equal texts.
        rest = question.name if len(form) > 1 else ""
        question = question if rest or subject.about is About.QUESTION else None
    return Term(test, subject, rest, question=question)


def _terms(project: Project, pairs: Pairs) -> tuple[Term, ...]:
    found: dict[str, Term] = {}
    for name, value in pairs:
        term = blank_term(project, name)
        if term.test not in (tests := term.subject.tests_of(term.question)):
            others = " or ".join(replace(term, test=test).name for test in tests)
            advice = f"Use {others}." if others else _lacks(term)
            raise ConditionError(name, f"{name[:100]!r} is not a filter. {advice}")
        try:
            cleaned = term.subject.checked(project, term, value)
        except ValueError as error:
            raise ConditionError(name, f"{name[:100]}: {error}") from None
        values = {*found.get(term.name, term).values, cleaned}
        found[term.name] = replace(term, values=tuple(sorted(values)))
    return tuple(found[name] for name in sorted(found, key=_without_test))


def _lacks(term: Term) -> str:
    if term.asked.inferred:
        return f"The question {term.asked.name!r} has no {term.subject.name}."
    return "Only workers' own answers are kept for it."


def _without_shorthand(project: Project, pairs: Pairs) -> Iterator[tuple[str, str]]:
    """Spell out `closed_only` and `extra=COLUMN=VALUE`, and drop views and empty searches."""
    for name, value in pairs:
        if name == "closed_only":
            if value.lower() not in _FLAGS:
                raise ConditionError(name, "closed_only: Give true or false.")
            if _FLAGS[value.lower()]:
                yield "not_state", "open"
        elif name == "extra":
            # A column's name may itself hold "=".
            named = [one for one in project.ledger.extra_columns if value.startswith(f"{one}=")]
            if "=" not in value:
                raise ConditionError(name, "extra: Give an extra column as COLUMN=VALUE.")
            column = max(named, key=len, default=value.partition("=")[0])
            yield EXTRA + column, value[len(column) + 1 :]
        elif name != VIEW and (name, value) != ("search", ""):
            yield name, value


def _of_view(project: Project, name: str) -> Pairs:
    if not (view := project.views.filter(name=name).first()):
        names = list(project.views.order_by("name").values_list("name", flat=True))
        cause = not_a_choice(name, names, "views") if names else "The project has no saved view."
        raise ConditionError(VIEW, f"view: {cause}")
    return pairs_of(view.filter)
