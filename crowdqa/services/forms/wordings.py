"""The earlier wordings of a project's questions, in which a language model has been asked.

A reply names questions and choices as its prompt did. So when the form is edited, each language
model keeps the form as it was, with the names that its choices have now. A call has the position
of its wording in that list, and the position after the last stands for the present form. Replies
that were paid for, and those still on their way, can then be read after any number of renames.
"""

from collections.abc import Mapping
from copy import copy
from typing import Any, Self

from django.db.models import F
from django.utils import timezone
from pydantic import BaseModel

from ...kinds import Cells, Form, Question
from ...models import LanguageModel, Project, Task
from ..ledger import caps
from .questions import Renames

# These settings hold names, which are compared after renaming, or don't change what is asked.
_NAMES_AND_NOTES = {
    *("name", "choices", "retired_choices", "shown_if"),
    *("descriptions", "examples", "text_model", "main"),
}


class Wording(BaseModel):
    stored_form: list[dict[str, Any]]  # The form as `Form.dump` returns it.
    # For each question, a map from its choices' names at the time to their names now.
    renames: dict[int, dict[str, str]] = {}

    @classmethod
    def of(cls, model: LanguageModel, position: int) -> Self:
        if position < len(model.wordings):
            return cls.model_validate(model.wordings[position])
        return cls(stored_form=model.project.form.dump())

    @property
    def form(self) -> Form:
        return Form.load(self.stored_form)

    def as_it_was(self, task: Task) -> Task:
        """Return a copy of the task whose project has this wording. It must not be saved."""
        task, project = copy(task), copy(task.project)
        project.form = self.form
        task.project = project
        return task

    def name_now(self, task: Task, question: Question, choice: str) -> str:
        is_own = str(question.id) in task.choices  # A task's own choices are never renamed.
        return choice if is_own else self.renames.get(question.id, {}).get(choice, choice)

    def cells_now(self, task: Task, cells: Cells) -> Cells:
        """Return answers that were given in this wording, under their choices' present names."""
        then, now = self.form.by_id, task.form.by_id

        def renamed(question: Question, cell: str) -> str:
            return question.renamed(cell, lambda name: self.name_now(task, question, name))

        return {
            pk: renamed(now[pk], cell)
            for pk, cell in cells.items()
            if type(now.get(pk)) is type(then[pk])
        }

    def asks_the_same_as(self, form: Form) -> bool:
        """Return whether only names, or the order of choices, have changed since."""
        return _meaning(self.form, self.renames) == _meaning(form, {})

    def after(self, renames: Renames) -> Self:
        """Return this wording, once the present choices have been given these new names."""
        followed = dict(self.renames)
        for question in self.form:
            if new := renames.get(question.id):
                earlier = self.renames.get(question.id, {})
                names = {old: earlier.get(old, old) for old in question.allowed}
                followed[question.id] = {old: new.get(name, name) for old, name in names.items()}
        return self.model_copy(update={"renames": followed})


def keep(*, project: Project, stored: Form, renames: Renames) -> None:
    """Keep the stored form for the calls that were made in it. The project's row is locked."""
    if not renames and stored.dump() == project.form.dump():
        return
    caps.lock(project_id=project.pk)  # This keeps any call from beginning meanwhile.
    for model in LanguageModel.objects.filter(project=project):
        kept = [Wording.model_validate(wording) for wording in model.wordings]
        if model.calls.filter(wording=len(kept)).exists():
            kept.append(Wording(stored_form=stored.dump()))
        # Its job has the old form, so it may begin no more calls. The sweep starts another.
        LanguageModel.objects.filter(pk=model.pk).update(
            wordings=[wording.after(renames).model_dump(mode="json") for wording in kept],
            fence=F("fence") + 1,
            due_at=timezone.now(),
        )


def _meaning(form: Form, renames: Renames) -> dict[int, object]:
    def named(pk: int, choices: list[str]) -> list[str]:
        names: Mapping[str, str] = renames.get(pk, {})
        return sorted(names.get(choice, choice) for choice in choices)

    return {
        question.id: (
            question.kind,
            question.model_dump(exclude=_NAMES_AND_NOTES),
            named(question.id, question.offered),
            (when := question.shown_if) and (when.question, named(when.question, when.answers)),
        )
        for question in form.asked
        if question.inferred or question.reply_schema()
    }
