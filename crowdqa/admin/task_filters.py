from contextlib import suppress
from typing import Any

from django.contrib import admin
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from ..db.lookups import matching
from ..models import Consensus, Label, Project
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


class ChoiceFilter(admin.SimpleListFilter):
    """Set by a cell of the confusion matrix, and shown only then."""

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(self.choice, self.choice)] if self.choice else []

    @property
    def choice(self) -> str:
        return self.value() or ""


class AnswerFilter(ChoiceFilter):
    title, parameter_name = "consensus", "answer"

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return matching(queryset, consensus__label=self.choice)


class SaidFilter(ChoiceFilter):
    title, parameter_name = "what a worker said", "said"

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        said = matching(Label.objects.counted(), choice=self.choice)
        return queryset.filter(Exists(said.filter(task=OuterRef("pk"))))


class ExtraFilter(admin.SimpleListFilter):
    """In one project's list. It offers the extra columns, and then the chosen one's values."""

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
