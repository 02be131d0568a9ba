"""The list of workers with its actions, and a worker's own page."""

from collections.abc import Callable, Iterator
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe
from django.utils.text import Truncator

from ..db.lookups import count_of
from ..formats.write.tables import worker_estimate
from ..models import Label, PersonalLink, Worker
from ..services import results
from ..services.errors import ConflictError
from ..services.people import merging, moderation
from ..services.reports import worker_stats
from ..services.work import eligibility
from ..services.work.eligibility import NoWork
from ..templatetags.crowdqa import amount
from . import worker_page
from .base import confirmation, is_confirmed
from .pages import people
from .project_scope import InProjectAdmin

_MOST_MERGED = 20
_STATUSES: dict[NoWork | None, str] = {
    NoWork.INVITATION_ENDED: "Their invitation has ended",
    NoWork.CONSENT_NEEDED: "Has yet to consent",
}


class _PageAwareQuerySet(QuerySet):
    """A queryset that tells each worker who was read with it, so a page is measured at once."""

    def __iter__(self) -> Iterator[Any]:
        rows = list(super().__iter__())
        for row in rows:
            if isinstance(row, Worker):
                vars(row)["page"] = rows
        return iter(rows)


def _stats(worker: Worker) -> worker_stats.WorkerStats:
    if "stats" not in vars(worker):
        page = vars(worker).get("page", [worker])
        by_worker = worker_stats.of(page)
        for row in page:
            vars(row)["stats"] = by_worker[row.pk]
    found: worker_stats.WorkerStats = vars(worker)["stats"]
    return found


@admin.register(Worker)
class WorkerAdmin(InProjectAdmin):
    list_display = (
        "name",
        "accuracy",
        "ability",
        "label_count",
        "gold",
        "speed",
        "leaning",
        "owed",
        "comes_by",
        "status",
    )
    list_per_page = 50
    change_form_template = "admin/crowdqa/worker.html"
    search_fields = ("name",)
    ordering = ("name", "pk")
    actions = ("pause", "resume", "exclude_labels", "make_links", "revoke", "merge", "erase")
    fields = readonly_fields = (
        # The page's own heading and its count of mistakes stand for the name and the gold.
        *(name for name in list_display if name not in ("name", "gold")),
        "by_question",
        "project",
        "joined_at",
        "invited_until",
        "consented_at",
        "last_seen",
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        issued = PersonalLink.objects.filter(worker=OuterRef("pk"), own=False)
        own: QuerySet = _PageAwareQuerySet(Worker).filter(project__in=self.projects(request))
        rows: QuerySet = own.annotate(has_link=Exists(issued)).order_by(*self.ordering)
        return rows.prefetch_related("project")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        """Leave out what is not known of this worker, which the admin would show as "None"."""
        return [
            name
            for name in map(str, super().get_fields(request, obj))
            if (getattr(self, name)(obj) if hasattr(self, name) else getattr(obj, name)) is not None
        ]

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context |= worker_page.context_of(request, context["original"])
        return super().render_change_form(request, context, *args, **kwargs)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # Workers change through the actions alone: saving a form would turn their counters back.
        return obj is None and super().has_change_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def _apply(
        self,
        request: HttpRequest,
        queryset: QuerySet,
        service: Callable[..., None],
        verb: str,
        warning: str = "",
    ) -> HttpResponse | None:
        """Run a service on the workers. Ask first if there is a warning, or for "select all"."""
        count = queryset.count()
        if warning or request.POST.get("select_across") == "1":
            labels = Label.objects.filter(worker__in=queryset.values("pk")).count()
            cost = {"workers": count, "their labels": labels}
            if page := confirmation(self, request, queryset, verb, warning, cost):
                return page
        service(workers=queryset)
        self.message_user(request, f"{count} {verb.lower()}d.")
        return None

    @admin.action(description="Pause", permissions=["change"])
    def pause(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        return self._apply(request, queryset, moderation.pause, "Pause")

    @admin.action(description="Resume, and count their labels", permissions=["change"])
    def resume(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        if erased := queryset.filter(erased=True).count():
            self.message_user(request, f"{erased} can't be resumed: erasing is final.", "warning")
        return self._apply(request, queryset.filter(erased=False), moderation.resume, "Resume")

    @admin.action(description="Pause, and stop counting their labels", permissions=["change"])
    def exclude_labels(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        return self._apply(request, queryset, moderation.exclude, "Exclude")

    @admin.action(
        description="Make new personal links, in place of any they have", permissions=["change"]
    )
    def make_links(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        if not (chosen := self._between(request, queryset, 1, people.MOST_AT_ONCE)):
            return None
        if linked := queryset.filter(links__isnull=False).distinct().count():
            warning = "Their old links stop working, on every device that has opened them."
            if page := confirmation(
                self,
                request,
                queryset,
                "Make new links",
                warning,
                {"workers who have a link": linked},
            ):
                return page
        project = chosen[0].project
        try:
            made = people.make_links(request, project, [worker.name for worker in chosen])
        except ConflictError as error:
            self.message_user(request, str(error), messages.ERROR)
            return None
        vars(request)["admin_context"] = self.admin_site.each_context(request)
        return people.links_page(request, project, made)

    @admin.action(description="Revoke their access", permissions=["change"])
    def revoke(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        warning = (
            "No link, browser or login will open their pages. Their labels go on counting. "
            "A new personal link, or adding the user again, lets one back in."
        )
        return self._apply(request, queryset, moderation.revoke, "Revoke", warning)

    @admin.action(description="Merge them into one", permissions=["change"])
    def merge(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        if not (chosen := self._between(request, queryset, 2, _MOST_MERGED)):
            return None
        form = forms.Form(request.POST if is_confirmed(request) else None)
        form.fields["into"] = forms.ModelChoiceField(
            queryset, label="The one who stays", widget=forms.RadioSelect, initial=chosen[0].pk
        )
        warning = (
            "This can't be undone. Where several labelled a task, the label of the one who stays "
            "counts, and the others stay on record. All that they are owed is kept."
        )
        if page := confirmation(
            self, request, queryset, "Merge", warning, {"workers": len(chosen)}, form
        ):
            return page
        into = form.cleaned_data["into"]
        try:
            with transaction.atomic():
                twice = sum(merging.merge(worker=own, into=into) for own in chosen if own != into)
        except ConflictError as error:
            self.message_user(request, str(error), messages.ERROR)
        else:
            self.message_user(
                request, f"They are now {into.name}. Second labels set aside: {twice:,}."
            )
        return None

    def _between(
        self, request: HttpRequest, queryset: QuerySet, least: int, most: int
    ) -> list[Worker]:
        chosen = list(queryset[: most + 1])
        if least <= len(chosen) <= most:
            return chosen
        self.message_user(request, f"Select from {least} to {most} workers.", messages.ERROR)
        return []

    @admin.action(description="Erase their personal details", permissions=["change"])
    def erase(self, request: HttpRequest, queryset: QuerySet) -> HttpResponse | None:
        warning = (
            "These workers' names, Prolific ids and notes on flags will be erased for good, and "
            "they will get no more work. Their labels stay and go on counting. Pay what they are "
            "owed first: afterwards you can't tell who they were."
        )
        return self._apply(request, queryset, moderation.erase, "Erase", warning)

    @admin.display(
        description="labels", ordering=count_of(Label.objects.filter(worker=OuterRef("pk")))
    )
    def label_count(self, worker: Worker) -> int:
        return _stats(worker).labels

    @admin.display(description="expected agreement", ordering=worker_stats.mean_skill("accuracy"))
    def accuracy(self, worker: Worker) -> str | None:
        accuracy = _stats(worker).accuracy
        return None if accuracy is None else f"{accuracy:.0%}"

    @admin.display(
        description="ability (90% interval)", ordering=worker_stats.mean_skill("ability")
    )
    def ability(self, worker: Worker) -> str | None:
        if not (ability := _stats(worker).ability):
            return None
        mean, _, low, high, _ = worker_estimate(*ability, 0)
        # The drawing spans abilities from -3 to 3.
        x = [f"{min(max(45 + 14 * (value or 0), 3), 87):.0f}" for value in (low, high, mean)]
        return format_html(
            '<svg class="cq-interval" viewBox="0 0 90 12" aria-hidden="true"><path d="M45 0v12"/>'
            '<line x1="{}" x2="{}" y1="6" y2="6"/><circle cx="{}" cy="6" r="3.5"/></svg>{}',
            *x,
            f"{mean:+.2f} ({low:+.2f} to {high:+.2f})",
        )

    @admin.display(description="expected agreement by question")
    def by_question(self, worker: Worker) -> str | None:
        lines = (
            (question.name, f"{own.accuracy:.0%}", own.labels, question.describe_bias(own.bias))
            for question, own in results.skills(worker.project, worker)
        )
        return (
            format_html_join(mark_safe("<br>"), "<bdi>{}</bdi>: {} from {} answers. {}", lines)
            or None
        )

    @admin.display(description="right on gold")
    def gold(self, worker: Worker) -> str | None:
        seen = _stats(worker)
        return f"{seen.gold_right} of {seen.gold_seen}" if seen.gold_seen else None

    @admin.display(description="time a task")
    def speed(self, worker: Worker) -> str | None:
        seconds = _stats(worker).seconds
        return None if seconds is None else f"{seconds:.1f} s"

    @admin.display(description="leans to")
    def leaning(self, worker: Worker) -> str | None:
        if not (found := _stats(worker).leaning):
            return None
        question, choice, own, usual = found
        where = f" for {question.name}" if len(worker.project.form) > 1 else ""
        return f"{Truncator(choice).chars(30)}{where}: {own:.0%} (crowd {usual:.0%})"

    @admin.display(description="owed")
    def owed(self, worker: Worker) -> str:
        return amount(_stats(worker).owed) or "0"

    @admin.display(description="comes in by")
    def comes_by(self, worker: Worker) -> str | None:
        if worker.revoked:
            return "Revoked"
        return (
            "Login"
            if worker.user_id is not None
            else "Personal link"
            if vars(worker)["has_link"]
            else None
        )

    @admin.display(ordering="paused")
    def status(self, worker: Worker) -> str:
        if worker.paused:
            return f"Paused. {worker.paused}"
        return _STATUSES.get(eligibility.obstacle(worker), "Active")
