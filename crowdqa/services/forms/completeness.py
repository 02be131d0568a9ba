"""Which labels answer every question that is required now.

When a required question is added, older labels still count for what they answered. But they give
up their places under each task's maximum, and their workers may be given the task again, with
their earlier answers filled in. So even a small team can answer the new question everywhere.
"""

from django.db.models import Exists, OuterRef, Q, TextField, Value
from django.db.models.functions import Concat, StrIndex
from django.db.models.lookups import GreaterThan, IsNull

from ...kinds import Form, Question
from ...models import Assignment, Label, Project
from ..ledger import caps, ending

State = Assignment.State


def follow_form(*, project: Project, stored: Form) -> None:
    """Work out again which labels are complete, after an edit of the form."""
    if _demands(stored) == _demands(project.form):
        return
    caps.lock(project_id=project.pk)
    project.consensuses.filter(keep_closed=True).update(keep_closed=False)
    form, labels = project.form, project.labels.all()
    lacks = [_shown(form, q) & Q(IsNull(Label.cell_of(q), True)) for q in form.asked if q.required]
    lacking = Q(*lacks, _connector=Q.OR) if lacks else Q(pk=None)
    changed = labels.filter(lacking, complete=True).update(complete=False)
    changed += labels.filter(complete=False).exclude(lacking).update(complete=True)
    if changed:
        end_needless_leases(project=project)
        assignments = Assignment.objects.filter(worker__project=project)
        assignments.filter(_labelled(complete=False), state=State.ANSWERED).update(
            state=State.EXPIRED
        )
        caps.recount(task_ids=list(project.tasks.values_list("pk", flat=True)))
        ending.wait_again(project=project)


def end_needless_leases(*, project: Project) -> None:
    """End the leases of workers who already have a complete label on the task.

    Nobody need be paid for a label twice. This locks the ledger.
    """
    leases = Assignment.objects.filter(_labelled(complete=True), worker__project=project)
    caps.release(project_id=project.pk, leases=leases, state=State.EXPIRED)


def _labelled(*, complete: bool) -> Exists:
    theirs = Label.objects.filter(task=OuterRef("task"), worker=OuterRef("worker"))
    return Exists(theirs.filter(complete=complete))


def _demands(form: Form) -> dict[int, object]:
    return {question.id: (question.required, question.shown_if) for question in form.asked}


def _shown(form: Form, question: Question) -> Q:
    """Return a condition on labels that says, as `Form.shown` does, if the question is shown."""
    if not (condition := question.shown_if):
        return Q()
    parent = form.by_id[condition.question]
    picks = Concat(Value("|"), Label.cell_of(parent), Value("|"), output_field=TextField())
    met = (GreaterThan(StrIndex(picks, Value(f"|{answer}|")), 0) for answer in condition.answers)
    return _shown(form, parent) & Q(*met, _connector=Q.OR)
