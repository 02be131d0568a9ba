"""Saved views, and keeping every stored filter true when something that it names is renamed."""

from collections.abc import Callable, Mapping
from typing import Any

from django.db import transaction

from ...kinds import Form, Question, tree
from ...models import Allocation, Project, Sample, View
from ...models.validation import MAX_NAME_LENGTH, validate_line
from ..errors import InvalidError, checking
from ..forms import choices
from . import allocations
from .filters import SUBJECTS, answers
from .filters.terms import About
from .task_filter import TaskFilter, pairs_of, split, text_of

MOST_VIEWS = 200
# Each of these tables has a `project`, and the text of a TaskFilter as its `filter`.
_STORED: tuple[Any, ...] = (View, Sample, Allocation)
_NAMING_WORKERS = ("worker", "assigned")
_Pair = tuple[str, str]


def filter_of(view: View) -> TaskFilter:
    """Return a view's filter, or raise InvalidError if something that it names is gone."""
    return TaskFilter.parse(view.project, view.filter)


@transaction.atomic
def save(*, project: Project, name: str, tasks: TaskFilter, **look: Any) -> View:
    """Save a filter under a name, in place of any view that has that name.

    `look` may give the browser's `sort`, `columns` and `layout`.
    """
    name = name.strip()
    with checking("name"):
        validate_line(name)
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InvalidError("name", f"Give a name of 1 to {MAX_NAME_LENGTH} characters.")
    if any(term.subject.name == "selection" for term in tasks.terms):
        raise InvalidError("filter", "A view is made of conditions, and not of ticked tasks.")
    choices.hold_for_import(project=project)
    if project.views.exclude(name=name).count() >= MOST_VIEWS:
        raise InvalidError("name", f"A project can have {MOST_VIEWS} views. Delete one first.")
    fields = {"filter": str(TaskFilter.of(project, tasks.pairs)), **look}
    view = project.views.update_or_create(name=name, defaults=fields)[0]
    allocations.follow_view(view=view)
    return view


@transaction.atomic
def delete(*, view: View) -> None:
    """Delete a view. If it was assigned, its filter stays assigned."""
    view.project.allocations.filter(view=view.name).update(view="")
    view.delete()


def follow_form(
    *, project: Project, stored: Form, renames: Mapping[int, Mapping[str, str]]
) -> None:
    """Give stored filters the new names of questions and choices."""
    form = project.form
    if not renames and _names(form) == _names(stored):
        return

    def asked(name: str) -> Question | None:
        """Return the question that a name was about, as it used to be."""
        _, head, rest = split(name)
        about = SUBJECTS[head].about if head in SUBJECTS else About.NOTHING
        if about is About.QUESTION and not rest:
            return stored.main
        is_of_one = about not in (About.NOTHING, About.COLUMN)
        return next((one for one in stored if is_of_one and one.name == rest), None)

    def new_name(name: str) -> str:
        if not (old := asked(name)):
            return name
        head = name.partition(".")[0]
        if old.id not in form.by_id:  # It then gets an error, and never means another question.
            return f"{head}.{old.name} (removed)"
        return f"{head}.{form.by_id[old.id].name}" if len(form) > 1 else head

    def followed(name: str, value: str) -> _Pair:
        old = asked(name)
        if old and value and SUBJECTS[split(name)[1]] in answers.NAMING_CHOICES:
            value = _renamed(old, value, renames.get(old.id, {}))
        return new_name(name), value

    _rewrite(project.pk, followed)
    for view in project.views.all():
        view.sort = "-" * view.sort.startswith("-") + new_name(view.sort.removeprefix("-"))
        view.columns = list(map(new_name, view.columns))
        view.save(update_fields=["sort", "columns"])


def _names(form: Form) -> list[tuple[int, str, bool]]:
    return [(question.id, question.name, question.main) for question in form]


def _renamed(question: Question, value: str, renames: Mapping[str, str]) -> str:
    """Return a filter's value after a rename. It may be a choice, a parent or a whole answer."""
    if value in question.allowed:
        return renames.get(value, value)
    if answers.choices_under(question, value):
        choices = [renames.get(choice, choice) for choice in question.allowed]
        return tree.renamed_branches(renames, choices).get(value, value)
    if not question.names(value):  # It may be a label that has been removed, which is no answer.
        return value
    return question.renamed(value, lambda name: renames.get(name, name))


def rename_workers(*, project_id: int, names: Mapping[str, str]) -> None:
    """Give stored filters these workers' new names."""

    def followed(name: str, value: str) -> _Pair:
        return name, names.get(value, value) if split(name)[1] in _NAMING_WORKERS else value

    _rewrite(project_id, followed)


def renumber_allocations(*, project_id: int, ids: Mapping[int, int]) -> None:
    """Give a restored project's filters the ids that its allocations have on this site."""
    numbers = {str(old): str(new) for old, new in ids.items()}

    def followed(name: str, value: str) -> _Pair:
        # No allocation has the id 0, so one that was removed is never taken for another.
        return name, numbers.get(value, "0") if split(name)[1] == "assignment" else value

    _rewrite(project_id, followed)


def _rewrite(project_id: int, follow: Callable[[str, str], _Pair]) -> None:
    for table in _STORED:
        rows = table.objects.filter(project=project_id).exclude(filter="")
        for pk, text in list(rows.values_list("pk", "filter")):
            pairs = [follow(*pair) for pair in pairs_of(text)]
            if (new := text_of(pairs)) != text:
                rows.filter(pk=pk).update(filter=new)
