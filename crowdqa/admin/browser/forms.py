"""What the data browser's actions ask for."""

from typing import Any

from django import forms

from ...kinds import Cells, Question
from ...models import Project, Task
from ...services.tasks.task_checks import MOST_PRIORITY


class PriorityForm(forms.Form):
    priority = forms.IntegerField(initial=1, min_value=-MOST_PRIORITY, max_value=MOST_PRIORITY)


class AnswerForm(forms.Form):
    """One input for each question that can have gold. Those that are left empty don't change."""

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        self.cells: Cells = {}
        self._project = project
        self._questions = {f"answer_{q.id}": q for q in project.form.asked if q.inferred}
        for name, question in self._questions.items():
            self.fields[name] = self._field(question)
            self.fields[name].label = question.name if len(self._questions) > 1 else "Answer"

    def _field(self, question: Question) -> forms.Field:
        unchanged = ("", "Leave it as it is" if len(self._questions) > 1 else "Choose one")
        if question.drawn_on:  # No region is in the same place on every task.
            nothing = question.cell([])
            choices = [unchanged, (nothing, question.describe(nothing))]
            return forms.ChoiceField(choices=choices, required=False)
        if not question.options() or self._has_own_choices(question):
            return forms.CharField(required=False)
        if isinstance(question.posted([""]), list):
            none = ("[]", question.describe(question.cell([])))
            return forms.MultipleChoiceField(
                choices=[*question.options(), none],
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
        return forms.ChoiceField(choices=[unchanged, *question.options()], required=False)

    def _has_own_choices(self, question: Question) -> bool:
        tasks = self._project.tasks
        return question.takes_own_choices and tasks.exclude(Task.shares_choices(question)).exists()

    def clean(self) -> None:
        for name, question in self._questions.items():
            if not (given := self.cleaned_data.get(name)):
                continue
            try:
                if isinstance(given, list):
                    cell = question.cell([pick for pick in given if pick != "[]"])
                else:
                    cell = question.read(given)
                if not question.takes_own_choices:
                    question.check(cell)
                self.cells[question.id] = cell
            except ValueError as error:
                self.add_error(name, str(error))
        if not (self.cells or self.errors):
            raise forms.ValidationError("Give an answer.")
