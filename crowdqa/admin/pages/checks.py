"""Random checks: what they have measured, drawing more, and answering them on the blind screen."""

from math import ceil
from typing import Any, NamedTuple

from django.contrib import messages
from django.db.models import Exists, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import urlencode
from django.views.decorators.http import require_http_methods, require_safe

from ...kinds import Question
from ...models import Project, Sample, SampleItem
from ...services.errors import ConflictError, InvalidError
from ...services.review import audits, certifications, checking, staleness
from ...services.samples import accuracy, drawing, strata
from ...services.tasks import origins
from ...services.tasks.task_filter import EVERY_TASK, EXTRA, IMPORT, TaskFilter
from . import blind, frame


class Scope(NamedTuple):
    """The checks that an address is about.

    They are those of the tasks that a filter takes, unless it names one sample, such as an audit.
    """

    project: Project
    question: Question
    tasks: TaskFilter = EVERY_TASK
    sample: Sample | None = None

    @classmethod
    def of(cls, request: HttpRequest, project: Project) -> "Scope":
        given, sample, question = request.GET, None, None
        if "sample" in given:
            sample = _samples(project).filter(pk=_number(given["sample"]), finished=False).first()
            if not sample:
                raise ConflictError("That sample has ended.")
        if named := (str(sample.question) if sample else given.get("question")):
            question = {str(one.id): one for one in project.form}.get(named)
            if not question:
                raise ConflictError("That question has been removed.")
        question = drawing.question_of(project, question or next(iter(project.form.inferred), None))
        # The page's form adds these conditions to those that the address has already.
        added = [(IMPORT, given["import"])] if given.get("import") else []
        if given.get("column"):
            added.append((EXTRA + given["column"], given.get("value", "")))
        text = "&".join(filter(None, [given.get("filter"), urlencode(added)]))
        return cls(project, question, TaskFilter.parse(project, text), sample)

    @property
    def is_of_models(self) -> bool:
        return bool(self.sample and self.sample.purpose == Sample.Purpose.MODELS)

    def url(self, page: str = "", **more: Any) -> str:
        """Return the address of a page below the tab's own, about the same checks."""
        own: dict[str, Any] = {"question": self.question.id, "filter": str(self.tasks)}
        query = ({"sample": self.sample.pk} if self.sample else own) | more
        given = {name: value for name, value in query.items() if value != ""}
        return f"{frame.url('checks', self.project)}{page}?{urlencode(given)}"

    def waiting(self, user: Any = None) -> QuerySet[SampleItem]:
        if self.sample:
            items = drawing.unanswered(self.sample.items.all(), user)
            # Models are judged by a task's gold, wherever that came from.
            is_known = Exists(strata.known_answers(self.question))
            return items.exclude(is_known) if self.is_of_models else items
        return drawing.waiting(self.project, self.question, self.tasks, user)

    def changeable(self, user: Any) -> QuerySet[SampleItem]:
        if self.sample:
            return checking.changeable(self.sample.items.all(), user)
        return checking.changeable(drawing.items(self.project, self.question, self.tasks), user)


class Card(NamedTuple):
    """A measured accuracy, with the checks that a page asks for next."""

    found: accuracy.Accuracy
    url: str
    size: int
    minutes: int
    # A certificate that speaks of all the results as they are now. No checks are then asked for.
    certified: staleness.Standing | None = None


def cards(project: Project, standings: list[staleness.Standing]) -> list[Card]:
    """Return a card for each question that has results which could be wrong."""
    found = (_card(Scope(project, one)) for one in project.form.inferred if not one.retired)
    by_question = {one.question.id: one for one in standings}
    return [
        card._replace(certified=_covering(by_question.get(card.found.question.id), card.found))
        for card in found
        if card.found.measured or card.found.can_improve
    ]


def _covering(
    standing: staleness.Standing | None, found: accuracy.Accuracy
) -> staleness.Standing | None:
    """Return a certificate's standing if it speaks of all the results, and nothing is fresher."""
    if standing is None:
        return None
    if not standing.is_current:
        return standing if standing.at_least and not found.measured else None
    sample = standing.certification.sample
    results = sample.project.estimates.filter(question=sample.question, applies=True)
    return standing if results.exclude(label="").count() <= sample.population else None


def _card(scope: Scope, size: int = 0) -> Card:
    found = accuracy.of(scope.project, scope.question, scope.tasks)
    left = found.covered - found.checks - found.unanswered + found.uncovered
    if not size and found.measured and found.uncovered:  # Ask only for the new results' share.
        share = ceil(found.uncovered * found.checks / found.covered)
        size = min(max(share, accuracy.STEP), found.uncovered, drawing.USUAL_SIZE)
    size = found.waiting or min(size or drawing.USUAL_SIZE, left)
    minutes = ceil(size * certifications.seconds_each(scope.project) / 60)
    return Card(found, scope.url(), size, minutes)


@require_http_methods(["GET", "HEAD", "POST"])
def checks(request: HttpRequest, project: Project) -> HttpResponse:
    """Show what the checks have measured, or draw more."""
    if not project.form.inferred:
        return frame.project_page(request, project, "checks", "Checks", {})
    back = frame.url("checks", project)
    try:
        scope = Scope.of(request, project)
        if request.method != "POST":
            return _report(request, scope)
        if scope.sample and scope.sample.purpose == Sample.Purpose.AUDIT:
            audits.finish(audit=scope.sample)
            return redirect(back)
        back, size = scope.url(), _number(request.POST.get("size", ""))
        drawing.ask(
            project=project,
            user=request.user,
            question=scope.question,
            tasks=scope.tasks,
            size=size,
        )
        return redirect(scope.url("next/", size=scope.waiting(request.user).count()))
    except (ConflictError, InvalidError) as error:
        messages.error(request, str(error))
        return redirect(back)


def _report(request: HttpRequest, scope: Scope) -> HttpResponse:
    project, audit = scope.project, audits.under_way(scope.project)
    previous = scope.changeable(request.user).last()
    scope = scope._replace(sample=None)
    asked = min(_number(request.GET.get("size", "")), drawing.MOST_TASKS)
    context = {
        "scope": scope,
        "card": _card(scope, asked),
        "most": drawing.MOST_TASKS,
        "back": previous and _url_of(scope, previous),
        "imports": origins.names(project),
        "audit": audit,
        "audit_left": audit and audits.unanswered(audit).count(),
        "audits": audits.results(project),
    }
    return frame.project_page(request, project, "checks", "Checks", context)


def _url_of(scope: Scope, item: SampleItem) -> str:
    is_stratum = item.sample.purpose in Sample.GROWING
    return scope._replace(sample=None if is_stratum else item.sample).url(f"{item.pk}/")


@require_safe
def next_check(request: HttpRequest, project: Project) -> HttpResponse:
    """Show the reviewer their next task, or the result once they have none."""
    try:
        scope = Scope.of(request, project)
    except (ConflictError, InvalidError) as error:
        messages.error(request, str(error))
        return redirect(frame.url("checks", project))
    if item := checking.take_next(scope.waiting(), project, request.user):
        return _screen(request, scope, item)
    if scope.waiting().exists():
        messages.info(
            request,
            "You labelled or decided the tasks that are left, so someone else must check them.",
        )
    return redirect(frame.url("models", project) if scope.is_of_models else scope.url())


@require_http_methods(["GET", "HEAD", "POST"])
def one_check(request: HttpRequest, project: Project, item_id: int) -> HttpResponse:
    """Store an answer, or show the reviewer one of their own answers again."""
    onward = frame.url("checks", project)
    try:
        scope = Scope.of(request, project)
        onward = scope.url("next/", size=_number(request.GET.get("size", "")))
        if not (
            item := SampleItem.objects.filter(sample__in=_samples(project), pk=item_id).first()
        ):
            raise ConflictError("That sample has been replaced, so nothing was saved.")
        if request.method == "POST":
            choice = blind.posted(request, project, item.sample.question)
            checking.answer(
                item=item, choice=choice, user=request.user, shown_at=frame.shown_at(request)
            )
        elif scope.changeable(request.user).contains(item):
            return _screen(request, scope, item)
    except (ConflictError, InvalidError) as error:
        messages.error(request, str(error))
    return redirect(onward)


def _screen(request: HttpRequest, scope: Scope, item: SampleItem) -> HttpResponse:
    if item.task is None:
        return redirect(scope.url())
    own, left = scope.changeable(request.user), scope.waiting(request.user).count()
    previous = blind.previous(own, item)
    size = max(_number(request.GET.get("size", "")), left, 1)
    return blind.page(
        request,
        item.task,
        scope.question.id,
        item.answer,
        of="checks",
        action=scope.url(f"{item.pk}/", size=size),
        back=previous and scope.url(f"{previous.pk}/", size=size),
        done=size - left,
        size=size,
        scope=scope,
    )


def _samples(project: Project) -> QuerySet[Sample]:
    """Return the samples that are answered here. A certification chooses its own next task."""
    return project.samples.exclude(purpose=Sample.Purpose.CERTIFICATION)


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 18 else 0
