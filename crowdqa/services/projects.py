"""Creating a project, changing its settings, and deleting it."""

from collections.abc import Collection, Mapping
from functools import partial
from itertools import chain, count
from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import IntegrityError, transaction
from django.utils.text import slugify

from ..db.transactions import despite_writers
from ..kinds.learning import is_learnable
from ..models import Ledger, ModelState, Project, Sitting, StagedBatch
from ..models.setting_groups import SETTINGS, SHORTHAND
from .errors import ConflictError, InvalidError, QuestionError
from .forms import choices, guidelines, questions, shorthand, wordings
from .forms.questions import Renames
from .ledger import changes, ending
from .people import qualification, recruiting
from .predictions import text_model
from .routing import stored_model
from .tasks import media, saved_views, tasks

# Settings that decide which tasks are closed, or what a stored posterior means.
_REFIT_ON = (
    *("stopping", "min_labels", "max_labels", "confidence", "wait_minutes"),
    *("routing", "auto_pause", "worker_cap", "running", "qualification_id"),
)
_LISTS = ("choices", "retired_choices")
_NO_SETTINGS = ("finished_at", "choice_edits", "former_slugs", "guidelines_version")


def create(*, requester: Any = None, restored: bool = False, **settings: Any) -> Project:
    """Create a project. One that is `restored` from an archive may have texts of any length."""
    project = Project()
    _set(project, settings)
    # A default gives way to what was asked for.
    if "min_labels" not in settings:
        project.min_labels = max(min(project.min_labels, project.max_labels), 1)
    if "max_labels" not in settings:
        project.max_labels = max(project.min_labels, project.max_labels)
    with transaction.atomic():
        save(project=project, author=requester, restored=restored)
        if requester is not None:
            project.requesters.add(requester)
    return project


def free_slug(name: str) -> str:
    """Return a slug that suits this name, and that no project has."""
    stem = slugify(name)[:70].strip("-_") or "project"
    taken = set(Project.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    numbered = (f"{stem}-{number}" for number in count(2))
    return next(slug for slug in chain([stem], numbered) if slug not in taken)


def settings_to_copy(project: Project) -> dict[str, Any]:
    """Return the settings and questions with which `create` makes a project like this one."""
    names = set(SETTINGS) - SHORTHAND.keys() - {"name", "slug", "running"}
    specs = [spec for spec in questions.specs_of(project.form) if not spec["retired"]]
    return {**{name: getattr(project, name) for name in names}, "questions": specs}


@transaction.atomic
def update(
    *,
    project: Project,
    rename_choices: Mapping[str, str] | None = None,
    author: Any = None,
    **settings: Any,
) -> Project:
    project = Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    renames = _set(project, settings)
    if rename_choices:
        renames[project.form.main.id] = rename_choices
    save(project=project, renames=renames, author=author)
    return project


@transaction.atomic
def switch_learner(
    *, project: Project, on: bool, question_ids: Collection[int] | None = None, author: Any = None
) -> Project:
    """Switch the learner on or off for these questions, or for all that it can learn."""
    project = Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    for question in project.form.asked:
        is_meant = question_ids is None or question.id in question_ids
        if is_meant and is_learnable(question) and question.has_text_model != on:
            setting = {"text_model": "classifier" if on else "off"}
            project.form = project.form.replacing(question.model_copy(update=setting))
    save(project=project, author=author)
    return project


def _set(project: Project, settings: dict[str, Any]) -> dict[int, Mapping[str, str]]:
    """Give the project these settings, without saving it. Returns the questions' renames."""
    given, renames = _with_implied(settings), {}
    if (specs := given.pop("questions", None)) is not None:
        stored = shorthand.settings_of(project.form)
        renames = questions.revise(project=project, specs=specs)
        revised = shorthand.settings_of(project.form)
        # A program may send back all that it got, with `choices` changed, and that wins. Where
        # they are as stored and the questions differ, nobody can tell which of the two is stale.
        for name in [name for name in stored if given.get(name) == stored[name]]:
            if given.pop(name) and revised[name] != stored[name] and name in _LISTS:
                raise InvalidError(name, "These differ from the main question's. Give only one.")
    shorthand.apply_settings(project=project, given=given)
    for name, value in given.items():
        if name in SHORTHAND:
            continue
        if not hasattr(Project, name):
            raise TypeError(f"A project has no setting {name!r}.")
        setattr(project, name, value)
    return renames


def _with_implied(settings: dict[str, Any]) -> dict[str, Any]:
    """Add the settings that others imply.

    Whoever gives a confidence or a minimum, and says no more, wants no task to close short of it.
    """
    implied: dict[str, Any] = {}
    if "confidence" in settings:
        implied["stopping"] = Project.Stopping.CONFIDENCE
    if "confidence" in settings or "min_labels" in settings:
        implied["wait_minutes"] = None
    return {**implied, **settings}


@transaction.atomic
def save(
    *, project: Project, renames: Renames | None = None, author: Any = None, restored: bool = False
) -> None:
    """Store a new or edited project. Tasks then close or reopen to suit its settings.

    `renames` gives stored choices new names. The project's lists may use either. `author` is
    the user who made the change.
    """
    renames = _effective(renames or {})
    stored = Project.objects.select_for_update(no_key=True).filter(pk=project.pk).first()
    if stored:
        for name in _NO_SETTINGS:
            setattr(project, name, getattr(stored, name))
        renames = choices.with_branches_spread(stored.form, renames)
        if project.slug != stored.slug:
            project.former_slugs = [*stored.former_slugs, stored.slug][-20:]
        if renames or choices.meaning(project.form) != choices.meaning(stored.form):
            choices.begin_edit(project=project, stored=stored.form, renames=renames)
    prepare(project=project, stored=stored, renames=renames, restored=restored)
    recruiting.date_consent(project=project, stored=stored)
    revised = stored is not None and guidelines.differ(project, stored)
    project.guidelines_version += revised
    try:
        with transaction.atomic():
            project.save()
    except IntegrityError:
        raise ConflictError(f"slug: a project named {project.slug!r} exists already.") from None
    if revised or stored is None:
        name = author.get_username() if author else ""
        guidelines.record(project=project, author=name)
    if not project.running:
        Sitting.objects.held_in(project.pk).stop_clocks()
    if stored is None:
        Ledger.objects.create(project=project)
        ModelState.objects.create(project=project)
        text_model.follow_form(project=project, stored=None, renames={})
    else:
        _follow_up(project, stored, renames)


def _effective(renames: Renames) -> Renames:
    changed = {pk: {a: b for a, b in names.items() if a != b} for pk, names in renames.items()}
    return {pk: names for pk, names in changed.items() if names}


def _follow_up(project: Project, stored: Project, renames: Renames) -> None:
    changed = {n for n in _REFIT_ON if getattr(stored, n) != getattr(project, n)}
    if renames or choices.meaning(project.form) != choices.meaning(stored.form):
        choices.carry_over(project=project, stored=stored.form, renames=renames)
    saved_views.follow_form(project=project, stored=stored.form, renames=renames)
    wordings.keep(project=project, stored=stored.form, renames=renames)
    if "qualification_id" in changed:
        qualification.test_changed(project=project)
    if _asks_for_more(project, stored):
        # Otherwise a running job could write `keep_closed` back.
        changes.restart_job(project_id=project.pk)
        project.consensuses.filter(keep_closed=True).update(keep_closed=False)
    if "wait_minutes" in changed:
        ending.wait_again(project=project)
    text_model.follow_form(project=project, stored=stored, renames=renames)
    if changed:
        changes.everything_changed(project_id=project.pk)


def _asks_for_more(project: Project, stored: Project) -> bool:
    """Return whether the new settings could want more labels on a task that met the old."""
    stricter = project.confidence > stored.confidence or project.min_labels > stored.min_labels
    surer = stored_model.policy(project).price < stored_model.policy(stored).price
    return stricter or surer or project.routing != stored.routing


def prepare(
    *, project: Project, stored: Project | None, renames: Renames, restored: bool = False
) -> None:
    """Apply renames to the project's form, and refuse a project that could not be saved."""
    renames = choices.with_branches_spread(stored.form, renames) if stored else renames
    try:
        choices.follow(project=project, stored=stored.form if stored else None, renames=renames)
        _check_fields(project)
        questions.check(project=project)
        if stored:
            choices.check(project=project, stored=stored.form, renames=renames)
    except QuestionError as error:
        renamed = (question for question in project.form if question.id in renames)
        is_of_list = error.setting == "choices" and isinstance(error.__context__, ValidationError)
        if is_of_list and any(question.name == error.name for question in renamed):
            error = QuestionError(error.name, "rename_choices", error.cause)
        shorthand.name_the_field(error, project.form)
        raise error from None
    if not restored:
        guidelines.check_lengths(project=project, stored=stored)
    _check_features(project)


def _check_fields(project: Project) -> None:
    try:
        project.clean_fields()
        project.validate_constraints()
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        field = "min_labels" if field == NON_FIELD_ERRORS else field
        raise InvalidError(field, " ".join(messages)) from None


def _check_features(project: Project) -> None:
    """Refuse a qualification that could not work."""
    labelling, test = project.traits.closes_tasks, project.qualification
    if test and not labelling:
        raise InvalidError("qualification", "A test can't require another test.")
    if test and not (test.traits.scores_people and test.pass_mark):
        raise InvalidError("qualification", f"{test.slug!r} is not a test with a pass mark.")
    is_new = test and not test.qualifies_for.filter(pk=project.pk or 0).exists()
    if test and is_new and test.tasks.exists() and (fault := qualification.fault(test)):
        raise InvalidError("qualification", fault)
    if project.pk and not project.pass_mark and project.qualifies_for.exists():
        raise InvalidError("pass_mark", "A project requires this test, so it needs a pass mark.")


@transaction.atomic
def delete(*, project: Project) -> None:
    """Delete a project with everything in it, even while its jobs and workers are busy."""
    if Project.objects.select_for_update(no_key=True).filter(pk=project.pk).exists():
        tasks.lock(project=project)
        despite_writers(partial(_delete, project))


def _delete(project: Project) -> None:
    row = Project.objects.filter(pk=project.pk)
    # Unlike the lock above, this one keeps any new row from referring to the project.
    row.select_for_update().exists()
    if project.qualifies_for.exists():
        raise ConflictError("A project requires this test, so it can't be deleted.")
    media.discard(names=list(project.tasks.exclude(file="").values_list("file", flat=True)))
    media.discard(names=list(project.uploads.exclude(file="").values_list("file", flat=True)))
    for files in StagedBatch.objects.filter(upload__project=project).values_list(
        "files", flat=True
    ):
        media.discard(names=files)
    row.delete()
