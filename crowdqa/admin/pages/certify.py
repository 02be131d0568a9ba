"""Certifying an accuracy: the forecast, the blind checks, and the certificate."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from ...models import Certification, Project, SampleItem
from ...services.errors import ConflictError, InvalidError
from ...services.review import certificates, certifications, staleness
from ...services.samples.drawing import question_of
from ...web import downloads
from . import blind, frame

State = Certification.State
_LISTED = 20


class ClaimForm(forms.Form):
    question = forms.TypedChoiceField(coerce=int)
    accuracy = forms.DecimalField(
        label="Accuracy, in %", min_value=50, max_value=100, decimal_places=2
    )
    risk = forms.DecimalField(
        label="Risk, in %",
        min_value=Decimal("0.01"),
        max_value=50,
        decimal_places=2,
        help_text="The chance of ending with a certificate whose claim is false.",
    )
    mine = forms.ChoiceField(
        label="Tasks that you labelled or decided",
        choices=[("in", "Another reviewer will check them"), ("out", "Leave them out")],
    )

    def __init__(self, given: QueryDict, project: Project, user: Any) -> None:
        first = question_of(project, next(iter(project.form.inferred), None))
        team = (project.requesters, project.reviewers)
        mine = "in" if any(users.exclude(pk=user.pk).exists() for users in team) else "out"
        usual = {"question": first.id, "accuracy": 95, "risk": 5, "mine": mine}
        super().__init__({**usual, **given.dict()})
        self.project, self.user = project, user
        field: Any = self.fields["question"]
        field.choices = [(question.id, question.name) for question in project.form.inferred]
        if len(field.choices) == 1:
            field.widget = forms.HiddenInput()

    def claim(self) -> dict[str, Any]:
        shares = {name: float(self.cleaned_data[name] / 100) for name in ("accuracy", "risk")}
        question = self.project.form.by_id[self.cleaned_data["question"]]
        checker = self.user if self.cleaned_data["mine"] == "out" else None
        return {"question": question, "checker": checker, **shares}


@require_safe
def certify(request: HttpRequest, project: Project) -> HttpResponse:
    issued = project.certifications.filter(state=State.ISSUED).defer("card").order_by("-pk")
    context: dict[str, Any] = {
        "issued": [(one.pk, certificates.of(one)) for one in issued[:_LISTED]]
    }
    if present := certifications.under_way(project):
        state = certifications.progress(present)
        wanted = certifications.wanted(present, state, request.user)
        context |= {
            "for_others": 0 if wanted.own else len(wanted.for_others),
            "may_pass": state.unresolved + len(wanted.for_others) <= state.allowance,
            "present": present,
            "question": project.form.by_id[present.sample.question],
            "state": state,
            "time": _duration(state.expected_left * certifications.seconds_each(project)),
            "previous": certifications.answered_by(present, request.user).last(),
        }
    elif project.form.inferred:
        context["form"] = form = ClaimForm(request.GET, project, request.user)
        if form.is_valid():
            outlook = certifications.outlook(project, **form.claim())
            forecasts = [(one, _duration(one.seconds)) for one in outlook.forecasts]
            context |= {"outlook": outlook, "forecasts": forecasts, **form.claim()}
            context["is_behind"] = certifications.is_behind(project)
            context["restarts"] = max(one.restarts for one in outlook.forecasts)
            barred = certifications.count_barred(project, context["question"], request.user)
            context["barred"] = barred
            if not barred:
                form.fields["mine"].widget = forms.HiddenInput()
    return frame.project_page(request, project, "certify", "Certify", context)


def _duration(seconds: float) -> str:
    if seconds >= 5400:
        return f"{seconds / 3600:,.1f} hours"
    return f"{max(seconds / 60, 1):.0f} min" if seconds else "none"


@contextmanager
def _telling(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except (ConflictError, InvalidError) as error:
        messages.error(request, str(error))


@require_POST
def start(request: HttpRequest, project: Project) -> HttpResponse:
    with _telling(request):
        if not (form := ClaimForm(request.POST, project, request.user)).is_valid():
            name, problems = next(iter(form.errors.items()))
            raise InvalidError(name, str(problems[0]))
        certifications.start(project=project, **form.claim())
    return redirect(frame.url("certify", project))


@require_POST
def end(request: HttpRequest, project: Project, certification_id: int) -> HttpResponse:
    certification = get_object_or_404(project.certifications, pk=certification_id)
    with _telling(request):
        if "abandon" in request.POST:
            certifications.abandon(certification=certification)
        elif not certification.issued:  # A double click has issued it already.
            certificates.issue(certification=certification)
    if certification.issued:
        return redirect("admin:crowdqa_project_certificate", project.pk, certification.pk)
    return redirect(frame.url("certify", project))


@require_POST
def pass_over(request: HttpRequest, project: Project, certification_id: int) -> HttpResponse:
    certification = get_object_or_404(project.certifications, pk=certification_id)
    with _telling(request):
        certifications.pass_over(certification=certification, user=request.user)
    return redirect(frame.url("check", project))


@require_safe
def check(request: HttpRequest, project: Project) -> HttpResponse:
    """Show the reviewer their next task."""
    if present := certifications.under_way(project):
        state = certifications.progress(present)
        if item := certifications.take_next(present, state, request.user):
            return _screen(request, present, state, item)
    return redirect(frame.url("certify", project))


@require_http_methods(["GET", "HEAD", "POST"])
def check_item(request: HttpRequest, project: Project, item_id: int) -> HttpResponse:
    """Store an answer, or show the reviewer one of their own answers again."""
    present = certifications.under_way(project)
    item = present.sample.items.filter(pk=item_id).first() if present else None
    if not (present and item):
        messages.warning(request, "That certification has ended, so nothing was saved.")
        return redirect(frame.url("certify", project))
    if request.method == "POST":
        with _telling(request):
            choice = blind.posted(request, project, present.sample.question)
            certifications.answer(
                item=item, choice=choice, user=request.user, shown_at=frame.shown_at(request)
            )
    elif certifications.answered_by(present, request.user).contains(item):
        return _screen(request, present, certifications.progress(present), item)
    return redirect(frame.url("check", project))


def _screen(
    request: HttpRequest, present: Certification, state: certifications.Progress, item: SampleItem
) -> HttpResponse:
    if item.task is None:
        return redirect(frame.url("certify", present.project))
    own, here = (
        certifications.answered_by(present, request.user),
        frame.url("check", present.project),
    )
    previous = blind.previous(own, item)
    return blind.page(
        request,
        item.task,
        present.sample.question,
        item.answer,
        of="certify",
        action=f"{here}{item.pk}/",
        back=previous and f"{here}{previous.pk}/",
        done=state.checked,
        size=state.checked + state.expected_left,
        left=state.expected_left,
    )


@require_safe
def certificate(request: HttpRequest, project: Project, certification_id: int) -> HttpResponse:
    issued = get_object_or_404(project.certifications, pk=certification_id, state=State.ISSUED)
    context = {
        "issued": issued,
        "certificate": (made := certificates.of(issued)),
        "reviewers": list(made.reviewers.items()),
        "changes": (changes := staleness.changes_since(issued)),
        "changed": any(changes),
    }
    return frame.project_page(request, project, "certificate", "Certify", context)


@require_safe
def file(
    request: HttpRequest, project: Project, certification_id: int, name: str
) -> HttpResponseBase:
    issued = get_object_or_404(project.certifications, pk=certification_id, state=State.ISSUED)
    if name not in certificates.FILES:
        raise Http404
    return downloads.certified(issued, name)
