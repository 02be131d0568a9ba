"""The forms of a task, and of actions on tasks."""

from copy import copy
from typing import Any

from django import forms
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from ..kinds import FIRST_FORM, Cells, Form, Question
from ..models import Project, Task
from ..services.errors import InvalidError
from ..services.forms import shorthand
from ..services.tasks import gold, marked_content, media, tasks
from ..services.tasks.task_diffs import ASK_ON_EDIT
from ..web import answer_form
from .forms import LinesField
from .merging import MergingForm
from .pages import frame


class GoldEditor(forms.Widget):
    """The workers' editor of spans or boxes, as the input for a task's gold."""

    use_fieldset = True

    def __init__(self, task: Task, question: Question, edits: int) -> None:
        super().__init__()
        # A refused form changes its task, and the gold is drawn on the one that is stored.
        self._subject, self._question, self._edits = frame.subject(task), question, edits

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        field = answer_form.field_of(self._question, self._question.posted([value or ""]))
        context = {
            "field": field._replace(name=name),
            "subject": self._subject,
            "edits": self._edits,
        }
        return render_to_string("admin/crowdqa/gold_editor.html", context)


class TaskForm(MergingForm):
    """A task's own fields. `question_fields` has those that depend on its project's questions."""

    on_edit = forms.ChoiceField(
        label="Its labels",
        choices={"keep": "Keep them", "relabel": "Label it again. They stay on record"},
        required=False,
        widget=forms.HiddenInput,  # It is shown once an edit raises the question.
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        task = kwargs.get("instance")
        if task and task.pk:
            known = gold.of(task)
            stored = {
                _input("gold", question): known.get(question.id, gold.Known()).cell
                for question in task.form.inferred
            }
            kwargs["initial"] = {**(kwargs.get("initial") or {}), **stored}
        super().__init__(*args, **kwargs)
        if "priority" in self.fields:
            self.fields["priority"].required = False
        for question in task.form.inferred if task and task.pk else ():
            if question.drawn_on and (field := self.fields.get(_input("gold", question))):
                edits = marked_content.edit_count(self.instance)
                field.widget = GoldEditor(self.instance, question, edits)
                self._drop_if_outdated(question, edits)

    def clean_text(self) -> str:
        """Keep the stored text if only its line endings differ, since a browser changes them."""
        typed: str = self.cleaned_data["text"]
        stored: str = self.instance.text
        return stored if typed.splitlines() == stored.strip().splitlines() else typed

    def clean_priority(self) -> int:
        return self.cleaned_data["priority"] or 0

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        task, given = copy(self.instance), self.cleaned_data
        for name in given.keys() & set(self._meta.fields or ()) - {"shown", "on_edit", "file"}:
            setattr(task, name, given[name])
        if task.pk is None:
            task.choices = self.instance.choices = self._own_choices(task.project.form)
        self.new_gold = self._changed_gold(task)
        self._move_new_gold(task)
        try:
            if "file" in self.changed_data:
                if given["file"]:
                    media.check(file=given["file"])
                task.file = given["file"] or ""
            tasks.check_edit(task=task, new_gold=self.new_gold, on_edit=given.get("on_edit"))
            if task.project.tasks.filter(key=task.key).exclude(pk=task.pk).exists():
                raise InvalidError("id", "This project already has a task with this id.")
        except InvalidError as error:
            self.add_error(self._input_of(error, task.project.form), error.message)
        is_asked = self.has_error("on_edit")
        if is_asked or (
            task.pk and tasks.is_edited(self.instance, task) and tasks.is_answered(task)
        ):
            field: Any = self.fields["on_edit"]
            field.widget = forms.RadioSelect(choices=field.choices)
            if not (is_asked or given["on_edit"]):
                again = " Choose the file again too." if "file" in self.changed_data else ""
                self.add_error("on_edit", f"{ASK_ON_EDIT} Choose what becomes of them.{again}")

    def _drop_if_outdated(self, question: Question, edits: int) -> None:
        """Put the stored gold in place of any that was drawn before somebody edited the task.

        If it stayed on the page, it would lie on the new text or picture, ready to be saved.
        """
        name = _input("gold", question)
        data: Any = self.data
        if (
            data.get(f"{name}_edits", str(edits)) != str(edits)
            and data.get(name) != self.initial[name]
        ):
            data[name] = self.initial[name]
            self.conflicts[name] = (
                f"This was marked on the {question.drawn_on} as it was before somebody changed "
                "it, so it can't be saved. Mark it again."
            )

    def _move_new_gold(self, task: Task) -> None:
        """Move gold that was drawn on the stored text into the text that is saved with it."""
        for question in (one for one in task.form if self.new_gold.get(one.id)):
            name = _input("gold", question)
            if question.drawn_on == "picture" and {"file", "image"} & set(self.changed_data):
                problem = "This was marked on the picture as it was. Save one change at a time."
                self.add_error(name, problem)
            elif question.reads_text and task.text != self.instance.text:
                try:
                    cell = question.moved(self.new_gold[question.id], self.instance.text)
                except ValueError as error:
                    self.add_error(name, str(error))
                else:
                    self.new_gold[question.id] = cell

    def _own_choices(self, form: Form) -> dict[str, list[str]]:
        typed = {str(one.id): self.cleaned_data.get(_input("choices", one)) for one in form}
        return {pk: choices for pk, choices in typed.items() if choices}

    def _changed_gold(self, task: Task) -> Cells:
        changed = {}
        for question in task.form:
            if (name := _input("gold", question)) in self.changed_data:
                typed = self.cleaned_data[name]
                changed[question.id] = typed and question.read(typed)
        return changed

    def _input_of(self, error: InvalidError, form: Form) -> str | None:
        """Return the name of the input that an error is about, if this form has it."""
        inputs = {"id": "key"}
        for question in form:
            inputs[shorthand.gold_field(question)] = _input("gold", question)
            inputs[shorthand.choices_field(question)] = _input("choices", question)
        name = inputs.get(error.field, error.field)
        return name if name in self.fields else None


def _input(what: str, question: Question) -> str:
    """Return the name of a question's input. As in the API, the bare name means the main one."""
    return what if question.main else f"{what}_{question.id}"


def question_fields(project: Project | None, *, new: bool) -> dict[str, forms.Field]:
    """Return the inputs for each question's gold, and for a new task's own choices.

    Until a new task's project is chosen, they are those of a project with one question.
    """
    form, fields = project.form if project else Form.load(FIRST_FORM), dict[str, forms.Field]()
    for question in form:
        of_question = f" for “{question.name}”" if len(form) > 1 else ""
        if new and question.takes_own_choices:
            fields[_input("choices", question)] = LinesField(
                label=f"Choices{of_question}",
                required=False,
                help_text="One to a line. Leave empty to use the project's.",
            )
        # A task must be stored before anything can be drawn on it.
        if question.inferred and not (new and question.drawn_on):
            fields[_input("gold", question)] = forms.CharField(
                label=f"Gold{of_question}",
                required=False,
                widget=forms.TextInput({"class": "vTextField"}),
                help_text="The right answer, if you know it." + _several_picks(question),
            )
    return fields


def _several_picks(question: Question) -> str:
    """Explain how to type an answer that is a list, if the question takes one."""
    takes_a_list = isinstance(question.posted([""]), list)
    return " Several picks are joined by |, and [] is none of them." if takes_a_list else ""
