"""Making a project from a template, or as a copy of another, with a preview of its screen."""

from base64 import b64encode
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from ...formats import Mapping, TaskRecord
from ...formats.errors import listed
from ...models import Project, Task
from ...services import projects
from ...services.errors import ConflictError, InvalidError, QuestionError, StorageError
from ...services.forms import questions
from ...services.tasks import media
from ...services.transfer import file_questions, sample_tasks, uploads
from ...web import answer_form, task_display
from .. import access
from ..pages import frame, people
from ..project_templates import TEMPLATES, ProjectTemplate
from ..project_templates.template import Samples
from .form import NewProjectForm


def page(request: HttpRequest, admin_context: dict[str, Any]) -> HttpResponse:
    template, original = _starting_point(request)
    given = (request.POST, request.FILES) if request.method == "POST" else ()
    form, action = NewProjectForm(template, *given, asks=not original), request.POST.get("do")
    is_valid = form.is_valid()
    if action == "preview":
        return render(request, "admin/crowdqa/builder_preview.html", _preview(form, original))
    if is_valid:
        try:
            return _create(request, form, samples=action == "samples" and not original)
        except QuestionError as error:
            form.add_error(error.setting if error.setting in form.fields else None, error.cause)
        except InvalidError as error:
            form.add_error(error.field if error.field in form.fields else None, error.message)
        except (ConflictError, StorageError) as error:
            form.add_error(None, str(error))
    context = {
        **admin_context,
        **_preview(form, original),
        "title": f"Duplicate {original}" if original else "New project",
        "form": form,
        "template": template,
        "original": original,
        "templates": list(TEMPLATES.values()),
        "lost_file": "file" in request.FILES,
    }
    return render(request, "admin/crowdqa/start/new_project.html", context)


def _starting_point(request: HttpRequest) -> tuple[ProjectTemplate, Project | None]:
    """Return the template that the address names. A project to copy is made into one."""
    if (pk := request.GET.get("copy")) is None:
        if template := TEMPLATES.get(request.GET.get("template", next(iter(TEMPLATES)))):
            return template, None
        raise Http404("There is no such template.")
    managed = access.managed(request)
    original = get_object_or_404(managed, pk=pk[:18] if pk.isdecimal() else 0)
    settings = projects.settings_to_copy(original)
    return ProjectTemplate(
        key="",
        title=f"Copy of {original.name[:150]}",
        summary="",
        questions=settings.pop("questions"),
        samples=lambda: Samples([]),
        file_help="Tasks for the copy. You can also add them later.",
        sketch="",
        settings=settings,
    ), original


def _create(request: HttpRequest, form: NewProjectForm, *, samples: bool) -> HttpResponse:
    template, file = form.template, form.cleaned_data["file"]
    if samples and file:
        raise InvalidError("file", "Choose either your own file or the sample tasks.")
    name = form.project_name(samples=samples)
    with transaction.atomic():
        project = projects.create(
            requester=request.user,
            name=name,
            slug=projects.free_slug(name),
            questions=form.questions(samples=samples),
            **template.settings,
        )
        for extra in form.extras:
            if form.cleaned_data[extra.name]:
                extra.apply(project)
        project = Project.objects.get(pk=project.pk)
        if file:
            holds = template.expects
            options = {"mapping": Mapping(holds=holds).as_text()} if holds else {}
            upload = uploads.receive(project=project, file=file, options=options)
            if form.has_example_choices and project.form.main.drawn_on:
                table = uploads.Reader(upload).inspect(options).table
                if labels := file_questions.take_region_labels(project=project, table=table):
                    named = listed(labels)
                    messages.info(request, f"The project has your file's labels: {named}.")
            return redirect(f"{frame.url('preview', project, upload.pk)}?first")
        if samples:
            made_up = template.samples()
            sample_tasks.add(project=project, **made_up._asdict())
            # Whoever labels a task may not check it, so a model's answers wait for checks instead.
            if project.traits.closes_tasks and not (made_up.labels or made_up.predictions):
                return people.label(request, project)
    messages.success(request, f"The project “{project}” is made.")
    return redirect(frame.url("overview", project))


def _preview(form: NewProjectForm, original: Project | None) -> dict[str, Any]:
    """Return the context of the worker's screen, with the first sample task."""
    draft = Project(**form.template.settings)
    try:
        questions.revise(project=draft, specs=form.questions(samples=True))
        questions.check(project=draft)
    except InvalidError as error:
        return {"unready": error.cause if isinstance(error, QuestionError) else error.message}
    if original:
        stored = original.tasks.order_by("pk").first()
        task = stored or Task(pk=0, project=original, text="A task's text stands here.")
        return {"subject": frame.subject(task), "answer_form": answer_form.of(task)}
    record = form.template.samples().tasks[0]
    own_choices = {str(draft.form.main.id): list(record.choices)} if record.choices else {}
    task = Task(project=draft, text=record.text, extra=record.extra, choices=own_choices)
    subject = task_display.for_page(task, "")._replace(image=_picture(record))
    return {"subject": subject, "answer_form": answer_form.of(task)}


def _picture(record: TaskRecord) -> str:
    """Return a sample task's picture as a data URL, since it is not stored anywhere yet."""
    if not (file := record.media):
        return ""
    return f"data:{media.content_type(file.name)};base64,{b64encode(file.read()).decode()}"
