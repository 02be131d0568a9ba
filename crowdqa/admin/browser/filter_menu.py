"""The form that adds a condition to the data browser's filter."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from django.http import HttpRequest, JsonResponse, QueryDict
from django.views.decorators.http import require_safe

from ...models import Project
from ...services.errors import InvalidError
from ...services.tasks.filters import SUBJECTS
from ...services.tasks.filters.answers import NAMING_CHOICES
from ...services.tasks.filters.terms import About, Subject, Test, as_number
from ...services.tasks.task_filter import TaskFilter, about, blank_term

FIELDS = ("add", "test", "value", "replace")
_OF_QUESTIONS = (About.QUESTION, About.QUESTION_OR_ALL)
_OF_TASKS = (About.NOTHING, About.TASK_OR_QUESTION)


class Option(NamedTuple):
    name: str
    caption: str
    input: str  # This is a Subject's input, or "menu" for fixed words, or "choice" for an answer.
    tests: str  # Each test with its verb, as JSON.


def groups(project: Project) -> list[tuple[str, list[Option]]]:
    """Return all that can be filtered by, in groups for the menu."""
    form = project.form
    offered = [subject for subject in SUBJECTS.values() if subject.is_offered(project)]

    def of(subjects: list[Subject], rest: str = "") -> Iterator[Option]:
        for subject in subjects:
            term = blank_term(project, subject.name + rest)
            if tests := subject.tests_of(term.question):
                verbs = json.dumps([(test, replace(term, test=test).verb) for test in tests])
                shape = "menu" if subject.captions else subject.input
                shape = "choice" if subject in NAMING_CHOICES else shape
                yield Option(term.name, term.caption, shape, verbs)

    by_question = [subject for subject in offered if subject.about in _OF_QUESTIONS]
    found = [("Answers", list(of(by_question)))]
    if len(form) > 1:
        of_all = [subject for subject in by_question if subject.about is About.QUESTION_OR_ALL]
        each = [*by_question, *(one for one in offered if one.about is About.TASK_OR_QUESTION)]
        found = [(one.name, list(of(each, about("", one)))) for one in form]
        found.append(("All questions", list(of(of_all)) if form.inferred else []))
    found.append(("Tasks", list(of([one for one in offered if one.about in _OF_TASKS]))))
    columns = [f".{name}" for name in project.ledger.extra_columns]
    found.append(("Columns", [one for name in columns for one in of([SUBJECTS["extra"]], name)]))
    return [(title, options) for title, options in found if options]


def with_added(project: Project, tasks: TaskFilter, query: QueryDict) -> TaskFilter:
    """Return the filter with the condition that the form has sent.

    It takes the place of the condition that was edited, and a new bound that of the old one. Any
    other value joins those that its name has.
    """
    name, value = query.get("test", "") + query.get("add", ""), query.get("value", "")
    term = blank_term(project, name)
    if term.subject.input == "share" and (number := as_number(value.removesuffix("%"))) is not None:
        value = f"{number / 100 if number > 1 or value.endswith('%') else number:.10g}"
    is_bound = term.test in (Test.MIN, Test.MAX, Test.BELOW)
    dropped = {query.get("replace"), term.name if is_bound else None}
    kept = [pair for pair in tasks.pairs if pair[0] not in dropped]
    return TaskFilter.of(project, [*kept, (name, value)])


@require_safe
def values(request: HttpRequest, project: Project) -> JsonResponse:
    """Give the values to suggest for one name, each with its caption."""
    name = request.GET.get("name", "")
    try:
        term = blank_term(project, name)
    except InvalidError as error:
        return JsonResponse({"detail": error.message}, status=400)
    suggested = term.subject.captions or term.subject.suggest(project, term)
    return JsonResponse({"values": [(value, term.caption_of(value)) for value in suggested]})
