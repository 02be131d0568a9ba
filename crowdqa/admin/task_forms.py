"""The forms of a task, and of actions on tasks."""

from copy import copy
from typing import Any

from django import forms

from ..kinds import Cells
from ..models import Task
from ..services.errors import InvalidError
from ..services.tasks import gold, media, tasks
from ..services.tasks.task_checks import MOST_PRIORITY
from ..services.tasks.task_diffs import ASK_ON_EDIT
from .forms import LinesField
from .merging import MergingForm


class TaskForm(MergingForm):
    on_edit = forms.ChoiceField(
        label="Its labels",
        choices={"keep": "Keep them", "relabel": "Label it again. They stay on record"},
        required=False,
        widget=forms.HiddenInput,  # until an edit raises the question
    )

    def clean_text(self) -> str:
        """A browser changes line endings, which must not count as an edit."""
        typed: str = self.cleaned_data["text"]
        stored: str = self.instance.text
        return stored if typed.splitlines() == stored.strip().splitlines() else typed

    def clean_priority(self) -> int:
        return self.cleaned_data["priority"] or 0

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        task = kwargs.get("instance")
        if task and task.pk:
            known = {_gold_field(pk): own.cell for pk, own in gold.of(task).items()}
            blank = {name: known.get(name, "") for name in gold_fields(task)}
            kwargs["initial"] = {**(kwargs.get("initial") or {}), **blank}
        super().__init__(*args, **kwargs)
        if "priority" in self.fields:
            self.fields["priority"].required = False

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        task, given = copy(self.instance), self.cleaned_data
        for name in given.keys() - {"shown", "on_edit", "file"}:
            setattr(task, name, given[name])
        if task.gold:
            task.gold = given["gold"] = task.form.main.read(task.gold)
        self.other_gold = self._changed_gold(task)
        try:
            tasks.check_edit(task=task)
            if "file" in self.changed_data and given["file"]:
                media.check(file=given["file"])
                task.file = given["file"].name
            if task.project.tasks.filter(key=task.key).exclude(pk=task.pk).exists():
                raise InvalidError("id", "This project already has a task with this id.")
        except InvalidError as error:
            self.add_error("key" if error.field == "id" else error.field, error.message)
        if task.pk and tasks.is_edited(self.instance, task) and tasks.is_answered(task):
            field: Any = self.fields["on_edit"]
            field.widget = forms.RadioSelect(choices=field.choices)
            if not given["on_edit"]:
                again = " Choose the file again too." if "file" in self.changed_data else ""
                self.add_error("on_edit", f"{ASK_ON_EDIT} Choose what becomes of them.{again}")

    def _changed_gold(self, task: Task) -> Cells:
        changed = {}
        for question in task.form:
            if (name := _gold_field(question.id)) in self.changed_data:
                typed = self.cleaned_data[name]
                cell = changed[question.id] = typed and question.read(typed)
                try:
                    if cell:
                        question.check(cell)
                except ValueError as error:
                    self.add_error(name, str(error))
        return changed


def _gold_field(question_id: int) -> str:
    return f"gold_{question_id}"


def gold_fields(task: Task) -> dict[str, forms.CharField]:
    """One for each inferred question but the main one."""
    return {
        _gold_field(question.id): forms.CharField(
            label=f"Gold for “{question.name}”",
            required=False,
            help_text="As in a file: several picks are joined by |, and [] is none of them.",
        )
        for question in task.form.inferred
        if not question.main
    }


class NewTaskForm(TaskForm):
    choices = LinesField(
        required=False, help_text="One to a line. Leave empty to use the project's."
    )


class PriorityForm(forms.Form):
    priority = forms.IntegerField(initial=1, min_value=-MOST_PRIORITY, max_value=MOST_PRIORITY)
