"""What comes before a task: consent, comments, changes to the guidelines, and practice."""

from typing import Any, NamedTuple

from ..kinds import Cells, Question
from ..models import Comment, Gold, Task, Worker
from ..services.forms import guidelines as versions
from ..services.people import recruiting, visits
from ..services.tasks import gold
from ..services.work import eligibility
from ..web import drawings, guidelines
from ..web.answer_form import Field


class Verdict(NamedTuple):
    """How a worker did on one question of a practice task."""

    title: str  # It is empty if the form has only this question.
    said: str
    gold: str
    right: bool
    # For spans and boxes, the drawing of what was right, missed and wrong, and how many of each.
    drawing: Field | None = None
    counts: tuple[int, ...] = ()


def needs_consent(worker: Worker) -> bool:
    """Return whether all that keeps the worker from a task is that they have yet to consent."""
    if eligibility.obstacle(worker, on_pages=True) is not eligibility.NoWork.CONSENT_NEEDED:
        return False
    # A visitor from Prolific whose visit is over must get their code, with consent or without.
    visit = visits.latest(worker)
    return not (visit and visit.outcome)


def consent(worker: Worker) -> dict[str, Any]:
    """Return what the screen needs in order to ask for the worker's consent."""
    return {
        "consent": guidelines.as_html(worker.project.consent),
        "consent_edition": recruiting.consent_edition(worker.project),
        "visiting": visits.latest(worker) is not None,
        "consent_changed": worker.consented_at is not None,
    }


def changes(worker: Worker) -> dict[str, Any]:
    """Return the passages of the guidelines that have changed since the worker read them."""
    passages = guidelines.changes(*unread) if (unread := versions.unread(worker)) else []
    if unread and not passages:
        versions.mark_read(worker=worker, version=unread[1].version)
    return {"changes": passages} if passages else {}


def comment(written: Comment, *, swapped: bool) -> dict[str, Any]:
    """Describe a comment to its worker. Of the task's gold, it has only what reviewers decided."""
    task, own = written.task, {"worker": written.worker_id}
    label, flag = task.labels.filter(**own).first(), task.flags.filter(**own).first()
    flag = flag if written.about == Comment.About.FLAG else None
    # Someone who has not answered the task may yet be given it.
    known = gold.of(task).items() if label else ()
    decided = {pk: one.cell for pk, one in known if one.source in Gold.DECIDED}
    said = label.cells if label else {}
    return {
        "id": written.pk,
        "drawings": [
            drawings.of_comparison(question, said[question.id], decided[question.id])
            if question.id in decided
            else drawings.of_answer(question, said[question.id])
            for question in task.form
            if question.drawn_on and question.id in said
        ],
        "text": written.text,
        "flag": flag and flag.get_reason_display(),
        "note": flag and flag.note,
        "said": task.form.describe(said, swapped=swapped),
        "decided": task.form.describe(decided, swapped=swapped),
    }


def feedback(task: Task, cells: Cells) -> dict[str, Any]:
    """Tell the worker how they did on each question of a practice task that has gold."""
    form, known = task.form, gold.of(task)
    answers = [
        _verdict(question, cells.get(question.id, ""), known[question.id].cell, len(form) > 1)
        for question in form.asked
        if question.id in known
    ]
    right, explanation = all(one.right for one in answers), guidelines.as_html(task.explanation)
    return {"feedback": {"answers": answers, "right": right, "explanation": explanation}}


def _verdict(question: Question, said: str, truth: str, is_titled: bool) -> Verdict:
    verdict = Verdict(
        guidelines.plain_title(question) if is_titled else "",
        said and question.describe(said),
        question.describe(truth),
        bool(said) and question.agrees(said, truth),
    )
    if not question.drawn_on:
        return verdict
    said = said or question.cell([])
    counts = tuple(map(len, question.compare(said, truth)))
    return verdict._replace(drawing=drawings.of_comparison(question, said, truth), counts=counts)
