"""The tasks that an action of the data browser is to work on."""

from functools import cached_property
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from ...db.bulk import batched
from ...django_internals import SELECTED_ROWS
from ...models import Task, View
from ...services.errors import InvalidError
from ...services.tasks.task_filter import TaskFilter
from ..base import question_for
from ..pages import frame
from .address import Address

_IN_ONE_VALUE = 100


class Selection:
    """Either the rows that were ticked, or all the tasks that the page's filter takes."""

    def __init__(self, request: HttpRequest, address: Address) -> None:
        self.address, self.project = address, address.project
        self.is_all = request.POST.get("select_across") == "1"
        self.filter = address.tasks
        if not self.is_all:
            if not (ticked := request.POST.getlist(SELECTED_ROWS)):
                raise InvalidError("selection", "Tick some tasks first.")
            pairs = [("selection", ",".join(some)) for some in batched(ticked, _IN_ONE_VALUE)]
            self.filter = TaskFilter.of(self.project, pairs)
        self.tasks: QuerySet[Task] = self.project.tasks.filter(self.filter.condition())

    @cached_property
    def size(self) -> int:
        return self.tasks.count()

    @cached_property
    def is_whole_list(self) -> bool:
        """Whether it has every task of the list. In a short list, that is done by ticking them."""
        listed = self.project.tasks.filter(self.address.tasks.condition())
        return self.is_all or not listed.exclude(self.filter.condition()).exists()

    @cached_property
    def view(self) -> View | None:
        """The saved view that the list shows, if there is one."""
        return self.address.saved_as(list(self.project.views.all()))

    def confirm(
        self,
        request: HttpRequest,
        verb: str,
        warning: str,
        cost: dict[str, Any],
        form: forms.Form | None = None,
    ) -> HttpResponse | None:
        """Return a page that says what an action will do, or None once the user has agreed."""
        if not (context := question_for(request, verb, warning, cost, form)):
            return None
        context |= {"selection": self, "address": self.address}
        return frame.project_page(request, self.project, "browser/confirm", "Tasks", context)
