"""Matching the questions that a file answers with those that a project asks."""

from collections import Counter
from copy import copy
from typing import Any

from ...formats import Dataset, QuestionRecord
from ...formats.cells import region_kind_of
from ...formats.table import Table
from ...kinds import Question, kind_of
from ...models import Project
from .. import projects
from ..forms import questions, stored_cells


def asked(project: Project) -> list[QuestionRecord]:
    """Return the project's questions as the file reader takes them, with the main one first."""
    return [
        QuestionRecord(
            question.name,
            question.kind,
            tuple(question.allowed),
            question.model_dump(exclude={*Question.model_fields, "choices"}),
        )
        for question in sorted(project.form, key=lambda question: not question.main)
    ]


def specs_with(project: Project, dataset: Dataset) -> list[dict[str, Any]] | None:
    """Return the project's questions with those that the file adds, or None if it adds none.

    A blank project takes the file's questions, or the choices that its answers use, as its own. Any
    other project gets the questions as optional ones, so that no closed task opens again.
    """
    form = project.form
    new = [one for one in dataset.questions if one.name not in (question.name for question in form)]
    blank = form.is_plain and not form.main.allowed and not stored_cells.has_any(project)
    if blank and not dataset.questions and project.traits.closes_tasks:
        found = [] if project.tasks.exists() else shared_choices(dataset)
        return [{"name": form.main.name, "choices": found}] if len(found) > 1 else None
    if dataset.questions and blank and not project.tasks.exists():
        answered = Counter(name for answers in dataset.labels.answers for name in answers)
        usual = len(dataset.labels) / 2
        return [_spec(one, required=answered[one.name] >= usual) for one in dataset.questions]
    return (
        [*questions.specs_of(form), *(_spec(one, required=False) for one in new)] if new else None
    )


def shared_choices(dataset: Dataset) -> list[str]:
    """Return the answers that were given on tasks that have no choices of their own."""
    if dataset.questions:  # The import adds those questions, with their choices.
        return []
    sharing = {key: task for key, task in dataset.tasks.items() if not task.choices}
    given = {
        label
        for task, label in zip(dataset.labels.task, dataset.labels.label, strict=True)
        if task in sharing
    }
    if not given:
        for said in dataset.predictions:
            if said.task in sharing and not said.question:
                given.update(
                    said.probabilities or (), [said.label] if isinstance(said.label, str) else ()
                )
    return sorted(given.union(task.gold for task in sharing.values()) - {""})


def take_region_labels(*, project: Project, table: Table | None) -> list[str]:
    """Give a new project's main question the labels of a file's spans or boxes, and return them."""
    main, columns = project.form.main, table.columns.values() if table else ()
    cells = {cell for own in columns if region_kind_of(own) == main.kind for cell in own}
    settings = main.cell_format.settings(cells, {})
    if labels := list(settings["choices"]):
        specs = questions.specs_of(project.form)
        specs = [spec | settings if spec["id"] == main.id else spec for spec in specs]
        projects.update(project=project, questions=specs)
    return labels


def revised(project: Project, specs: list[dict[str, Any]]) -> Project:
    """Return an unsaved copy of the project that has these questions."""
    changed = copy(project)
    questions.revise(project=changed, specs=specs)
    projects.prepare(project=changed, stored=project, renames={})
    return changed


def _spec(record: QuestionRecord, *, required: bool) -> dict[str, Any]:
    spec = {"name": record.name, "kind": record.kind, **record.settings}
    spec |= {"choices": record.choices} if record.choices else {}
    # There may be nothing to choose, but the answers must be kept.
    if len(record.choices) == 1 and not record.cell_format.region_keys:
        spec = {"name": record.name, "kind": "text"}
    return spec | {"required": required and kind_of(spec).inferred}
