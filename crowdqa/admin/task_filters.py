"""The filters of the task list."""

from contextlib import suppress
from typing import Any

from django.contrib import admin
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.db.models.lookups import Exact
from django.http import HttpRequest
from django.utils.text import Truncator

from ..db.lookups import is_storable
from ..models import Consensus, Estimate, Label, Project
from ..services.errors import InvalidError
from ..services.tasks import extra_columns

_MOST_OFFERED = 25


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("open", "Open"), *Consensus.Closed.choices]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if not (state := self.value()):
            return queryset
        if state not in dict(self.lookup_choices):
            return queryset.none()
        return queryset.filter(consensus__closed="" if state == "open" else state)


class QuestionFilter(admin.SimpleListFilter):
    """The question that the next two filters are about. It is shown only once it is set."""

    title = parameter_name = "question"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        project = model_admin.listed_project(request)
        form = project.form if project and len(project.form) > 1 else ()
        return [(str(one.id), one.name) for one in form if str(one.id) == self.value()]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset


class ChoiceFilter(admin.SimpleListFilter):
    """A filter that a cell of a confusion matrix sets. It is shown only once it is set."""

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        if not self.choice:
            return []
        listed, named = model_admin.listed_project(request), request.GET.get("question")
        # An address that names no question is about any of them.
        self.questions = {
            question.id: question
            for project in ([listed] if listed else model_admin.projects(request))
            for question in project.form.inferred
            if named in (None, str(question.id))
        }
        return [(self.choice, self.choice)]

    @property
    def choice(self) -> str:
        return self.value() or ""

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if not (self.questions and is_storable(self.choice)):
            return queryset.none()
        return queryset.filter(Exists(self.matches().filter(task=OuterRef("pk"))))

    def matches(self) -> QuerySet:
        """Return the rows, such as labels, whose tasks pass the filter."""
        raise NotImplementedError


class AnswerFilter(ChoiceFilter):
    title, parameter_name = "consensus", "answer"

    def matches(self) -> QuerySet:
        return Estimate.objects.filter(question__in=self.questions, label=self.choice)


class SaidFilter(ChoiceFilter):
    title, parameter_name = "what a worker said", "said"

    def matches(self) -> QuerySet:
        said = (Exact(Label.cell_of(one), self.choice) for one in self.questions.values())
        return Label.objects.counted().filter(Q(*said, _connector=Q.OR))


class ExtraFilter(admin.SimpleListFilter):
    """A filter that offers one project's extra columns, and then the chosen column's values."""

    title, parameter_name = "extra column", "extra"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        self.project: Project | None = model_admin.listed_project(request)
        columns = self.project.ledger.extra_columns if self.project else []
        chosen, offered = self.value() or "", []
        for number, column in enumerate(columns):
            is_chosen = chosen == column or chosen.startswith(f"{column}=")
            if is_chosen or number < _MOST_OFFERED:
                offered.append((column, Truncator(column).chars(30)))
            if is_chosen and self.project:
                values = self.project.tasks.annotate(value=extra_columns.value_of(column))
                sizes = values.values_list("value").annotate(n=Count("*")).order_by("-n", "value")
                offered += [
                    (
                        f"{column}={value}",
                        f"= {Truncator(value).chars(30) or '(empty)'} ({count:,})",
                    )
                    for value, count in sizes[:_MOST_OFFERED]
                ]
        # With nothing on offer Django would drop the filter, and an action would get every task.
        return offered or ([(chosen, chosen)] if chosen else [])

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if not (chosen := self.value()):
            return queryset
        if self.project and chosen in self.project.ledger.extra_columns:
            return queryset.exclude(extra_columns.having(self.project, [f"{chosen}="]))
        with suppress(InvalidError):
            return queryset.filter(
                extra_columns.having(self.project, [chosen]) if self.project else Q(pk=None)
            )
        return queryset.none()
