"""Editing a project's questions and their choices while people work.

Whatever stores an answer calls `lock_and_refresh` first, and whatever edits the form calls
`begin_edit`. So no label, gold or decision ever names a choice that is gone.
"""

import json
from collections.abc import Mapping
from datetime import datetime
from functools import partial
from operator import attrgetter
from typing import Any

from django.utils import timezone

from ...db import locks, queries
from ...db.bulk import batched
from ...db.lookups import WithoutJsonKey
from ...kinds import Form, Question, TaskContent, not_a_choice, tree
from ...models import (
    Certification,
    Consensus,
    Decision,
    Project,
    QuestionSkill,
    Sample,
    Task,
    Upload,
)
from ..errors import ConflictError, InvalidError, QuestionError
from ..events import announcements
from ..ledger import caps, changes
from . import choice_lists, completeness, stored_cells
from .questions import Renames

_EDITS_KEPT = 50
_HELD = ("questions", "choice_edits")
# These settings don't change what a question's answers mean.
_LOOKS = {
    "name",
    "prompt",
    "help",
    "descriptions",
    "examples",
    "text_model",
    "main",
    "snap_to_words",
}
# These settings can't make a stored answer invalid, or have checks of their own.
_HARMLESS = {*Question.model_fields, *_LOOKS, "choices", "retired_choices"}


def lock_and_refresh(*, project: Project) -> None:
    """Keep the project from being finished, or its form edited, until the transaction ends.

    It also brings `project` up to date with any such change that has just been made.
    """
    locks.advisory(project.pk, shared=True)
    if not (stored := queries.rows("form", project=project.pk)):
        raise ConflictError("The project has been deleted.")
    *form, is_finished = stored[0]
    vars(project).update(zip(_HELD, map(json.loads, form), strict=True))
    if bool(is_finished) != bool(project.finished_at):
        project.refresh_from_db(fields=["finished_at"])


def hold_for_import(*, project: Project) -> None:
    """Lock the project's row, which keeps out other imports and edits of settings, but no worker.

    It also brings the form of `project` up to date.
    """
    row = Project.objects.select_for_update(no_key=True).filter(pk=project.pk)
    project.questions = row.values_list("questions", flat=True).get()


def present_cell(
    task: Task,
    question: Question,
    value: Any,
    shown_at: datetime | None = None,
    *,
    retired_too: bool = False,
) -> str:
    """Convert an answer from an older page to a cell that has its choices' present names.

    Call `lock_and_refresh` first. Without `shown_at`, a name that is still a choice is taken as it
    stands, even if it is retired. With `retired_too`, as for a reviewer, retired choices are always
    allowed. An answer that is not allowed raises ValueError.
    """
    edits = [] if str(question.id) in task.choices else task.project.choice_edits

    def present(name: str) -> str:
        offered, named = (
            question.offered if shown_at and not retired_too else question.allowed,
            name,
        )
        for when, renames, question_id in edits:
            since_shown = shown_at is not None and datetime.fromisoformat(when) > shown_at
            if question_id == question.id and (since_shown or name not in question.allowed):
                named, offered = renames.get(named, named), question.allowed
        if named not in offered:
            raise ValueError(not_a_choice(name, question.offered))
        return named

    cell = question.renamed(question.cell(value), present)
    question.check(cell)
    return cell


def renamed_since(project: Project, question: Question, cell: str, since: datetime) -> str:
    """Apply to a cell the renames that were made after `since`."""
    for when, renames, question_id in project.choice_edits:
        if question_id == question.id and datetime.fromisoformat(when) > since:
            cell = question.renamed(cell, partial(_new_name, renames))
    return cell


def _new_name(renames: Mapping[str, str], name: str) -> str:
    return renames.get(name, name)


def meaning(form: Form) -> dict[int, tuple[str, dict[str, Any]]]:
    """Return all the settings of a form that the model depends on."""
    return {q.id: (q.kind, q.model_dump(exclude=_LOOKS)) for q in form}


def with_branches_spread(stored: Form, renames: Renames) -> Renames:
    """Replace each rename of a branch of a tree by those of the choices in it."""
    return {
        pk: tree.spread_renames(names, question.allowed) if question.may_be_tree else names
        for pk, names in renames.items()
        for question in [stored.by_id.get(pk, stored.main)]
    }


def follow(*, project: Project, stored: Form | None, renames: Renames) -> None:
    """Apply renames to the form's choices, retired choices, guidelines and conditions."""
    followed: dict[int, Question] = {}
    for question in project.form:
        old, change = stored.by_id.get(question.id) if stored else None, {}
        if hasattr(question, "choices"):
            names = renames.get(question.id, {})
            change = _followed_lists(question, old, names) if old else {}
            change |= _followed_guides(
                question, change.get("choices", question.allowed), old, names
            )
        if condition := question.shown_if:
            names = renames.get(condition.question, {})
            if old and condition == old.shown_if:
                answers = choice_lists.renamed(condition.answers, names)
            else:
                parent = followed.get(condition.question)
                answers = choice_lists.among(
                    condition.answers, parent.allowed if parent else [], names
                )
            change["shown_if"] = condition.model_copy(update={"answers": answers})
        followed[question.id] = question.model_copy(update=change)
    project.form = Form(list(followed.values()))


def _followed_lists(new: Question, old: Question, renames: Mapping[str, str]) -> dict[str, Any]:
    if unknown := [name for name in renames if name not in old.allowed]:
        raise QuestionError(new.name, "rename_choices", not_a_choice(unknown[0], old.allowed))
    choices = choice_lists.edited(new.allowed, old.allowed, renames) if renames else new.allowed
    retired = vars(new)["retired_choices"]
    if retired == getattr(old, "retired_choices", []):
        # A retired choice that is merged into one on offer is on offer too.
        kept = set(choices) - set(choice_lists.renamed(old.offered, renames))
        retired = [choice for choice in choice_lists.renamed(retired, renames) if choice in kept]
    else:
        retired = choice_lists.among(retired, choices, renames)
    return {"choices": choices, "retired_choices": retired}


def _followed_guides(
    new: Question, choices: list[str], old: Question | None, renames: Mapping[str, str]
) -> dict[str, Any]:
    """Move descriptions and examples to their choices' new names, dropping removed choices."""
    followed, known = {}, {*choices, *new.allowed, *(old.allowed if old else ())}
    if new.may_be_tree and all(isinstance(choice, str) for choice in known):
        # A branch can be described too, though it may be no choice itself.
        renames = {**tree.renamed_branches(renames, choices), **renames}
        known, choices = set(tree.with_branches(known)), tree.with_branches(choices)
    for setting in ("descriptions", "examples"):
        given = vars(new)[setting]
        if not isinstance(given, dict):
            continue  # The check of the question's settings refuses it.
        if strays := [key for key in given if key not in known]:
            raise QuestionError(new.name, setting, not_a_choice(strays[0], choices))
        # When choices are merged, the one that keeps its name keeps its description and examples.
        in_order = sorted(given, key=lambda choice: choice not in renames)
        moved = {renames.get(choice, choice): given[choice] for choice in in_order}
        followed[setting] = {choice: moved[choice] for choice in choices if moved.get(choice)}
    return followed


def check(*, project: Project, stored: Form, renames: Renames) -> None:
    """Refuse a form that stored labels or gold would no longer fit."""
    form = project.form
    was, now = meaning(stored), meaning(form)
    renamed = [q.name for q in stored] != [q.name for q in form]
    if (was != now or renames or renamed) and is_importing(project):
        raise QuestionError(
            form.main.name, "choices", "An import is going in. Change them once it is done."
        )
    if was == now and not renames:
        return
    for question in form:
        if was.get(question.id) != now[question.id]:
            _check_own_choices(project, question, stored.by_id.get(question.id))
    for old in stored:
        if was[old.id] != now.get(old.id) or old.id in renames:
            _check_answers(project, old, form.by_id.get(old.id), renames.get(old.id, {}))
            _check_certifying(project, old, form.by_id.get(old.id), renames.get(old.id, {}))


def _check_own_choices(project: Project, new: Question, old: Question | None) -> None:
    """Refuse a question that would leave a task with no choices, or with unusable ones."""
    if new.takes_own_choices:
        is_needed = not (new.allowed or new.retired)
        if is_needed and project.tasks.filter(Task.shares_choices(new)).exists():
            cause = (
                "Some tasks have no choices of their own."
                if old
                else "The project already has tasks, and they have no choices of their own for a "
                "new question. Give it at least two choices, which those tasks will use. Tasks "
                "that you add later can still bring their own."
            )
            raise QuestionError(new.name, "choices", cause)
    elif old and project.tasks.exclude(Task.shares_choices(old)).exists():
        cause = "Some tasks have their own choices for it, so it must take one choice."
        raise QuestionError(new.name, "kind", cause)


def _check_certifying(
    project: Project, old: Question, new: Question | None, renames: Mapping[str, str]
) -> None:
    """Refuse to change what counts as right while a question is being certified."""
    rule = attrgetter("kind", "tolerance", "right_means")
    merges = len(choice_lists.renamed(old.allowed, renames)) < len(old.allowed)
    same = new and rule(new) == rule(old) and not merges
    under_way = project.certifications.filter(state=Certification.State.UNDER_WAY)
    if not same and under_way.filter(sample__question=old.id).exists():
        cause = "It is being certified. Issue the certificate or abandon it first."
        raise QuestionError(old.name, "rename_choices" if merges else "kind", cause)


def _check_answers(
    project: Project, old: Question, new: Question | None, renames: Mapping[str, str]
) -> None:
    if new is None:
        if stored_cells.has_any(project, old):
            raise InvalidError("questions", "An answer has just come in. Try again.")
        return
    choices = choice_lists.renamed(old.allowed, renames)
    if new.reinterprets(old, choices) and stored_cells.has_any(project, old):
        cause = "It has answers, whose meaning this would change. Rename the choices in place."
        raise QuestionError(new.name, "choices", cause)
    if type(old) is type(new):
        only_grown = len(choices) == len(old.allowed) and set(choices) <= set(new.allowed)
        if only_grown and old.model_dump(exclude=_HARMLESS) == new.model_dump(exclude=_HARMLESS):
            return
    elif not (old.allowed and new.allowed) and stored_cells.has_any(project, old):
        cause = "It has answers or gold, so its kind stays. Retire it, and add another."
        raise QuestionError(new.name, "kind", cause)
    for stored, text in stored_cells.in_use(project, old):
        cell = old.renamed(stored, lambda name: renames.get(name, name))
        if strays := [name for name in old.names(cell) if name not in new.allowed]:
            raise QuestionError(
                new.name,
                "choices",
                f"{strays[0]!r} can't be removed while labels, gold or predictions use it. "
                "Rename it, merge it into another, or retire it.",
            )
        try:
            new.for_task(TaskContent(text)).check(cell)
        except ValueError as error:
            cause = f"Labels or gold have the answer {cell[:100]!r}, which would not fit. {error}"
            raise QuestionError(new.name, "kind", cause) from None


def is_importing(project: Project) -> bool:
    return project.uploads.filter(state=Upload.State.QUEUED, committed=True).exists()


def begin_edit(*, project: Project, stored: Form, renames: Renames) -> None:
    """Wait for answers being stored, and stop the job. The caller has locked the project's row."""
    locks.advisory(project.pk, shared=False)
    changes.restart_job(project_id=project.pk)
    now, new = timezone.now().isoformat(), project.form.by_id
    edits = [
        [now, dict(renames.get(old.id, {})), old.id]
        for old in stored
        if old.id in new and (old.id in renames or old.offered != new[old.id].offered)
    ]
    project.choice_edits = [*project.choice_edits, *edits][-_EDITS_KEPT:]


def carry_over(*, project: Project, stored: Form, renames: Renames) -> None:
    """Update stored answers, gold and results to match the form that has been saved."""
    # The ledger is locked before any task, in the same order as for a lease.
    caps.lock(project_id=project.pk)
    _forget_removed(project, stored)
    changes.rebuild(project_id=project.pk)
    moved: set[int] = set()
    for question_id, names in renames.items():
        question = project.form.by_id[question_id]
        moved |= stored_cells.rename(project, question, names)
        # Clear the probabilities until the refit stores them under their new names.
        estimates = project.estimates.filter(question=question_id)
        estimates.filter(Task.shares_choices(question, "task__")).update(details={})
    for question in project.form:
        old = stored.by_id.get(question.id)
        if old and question.id not in renames and set(old.allowed) - set(question.allowed):
            stored_cells.follow_probabilities(project, question, {})
    completeness.follow_form(project=project, stored=stored)
    for batch in batched(sorted(moved)):
        results = Consensus.objects.filter(pk__in=batch)
        results.update(updated_at=timezone.now())
        closed = list(results.exclude(closed="").values_list("pk", flat=True))
        announcements.tasks_closed(project=project, task_ids=closed)


def _forget_removed(project: Project, stored: Form) -> None:
    """Delete what is left of questions that were removed or that changed their kind.

    Only a question without answers or gold can be removed.
    """
    form = project.form
    gone = [question.id for question in stored if question.id not in form.by_id]
    Decision.objects.filter(task__project=project, question__in=gone).exclude(choice="").delete()
    project.samples.filter(question__in=gone).exclude(purpose=Sample.Purpose.CERTIFICATION).delete()
    other_kind = [q.id for q in stored if type(form.by_id.get(q.id)) is not type(q)]
    skills = QuestionSkill.objects.filter(worker__project=project)
    for rows in (project.summaries.all(), skills):
        rows.filter(question__in=other_kind).delete()
    # A result outlasts a change of kind that keeps the choices, so that it is not announced again.
    without_choices = [pk for pk in other_kind if pk in gone or not form.by_id[pk].allowed]
    project.estimates.filter(question__in=without_choices).delete()
    for question in (question for question in stored if question.id in gone):
        own = project.tasks.exclude(Task.shares_choices(question))
        own.update(choices=WithoutJsonKey("choices", question.id))
