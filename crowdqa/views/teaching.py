"""What comes before a task: consent, changes to the guidelines, and practice."""

from typing import Any

from ..kinds import Cells
from ..models import Task, Worker
from ..services.forms import guidelines as versions
from ..services.people import recruiting, visits
from ..services.tasks import gold
from ..services.work import eligibility
from ..web import guidelines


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


def feedback(task: Task, cells: Cells) -> dict[str, Any]:
    """Tell the worker how they did on each question of a practice task that has gold."""
    form, known = task.form, gold.of(task)
    answers = [
        (
            question.title if len(form) > 1 else "",
            said and question.describe(said),
            question.describe(known[question.id].cell),
            bool(said) and question.agrees(said, known[question.id].cell),
        )
        for question in form.asked
        if question.id in known
        for said in [cells.get(question.id, "")]
    ]
    right, explanation = all(row[-1] for row in answers), guidelines.as_html(task.explanation)
    return {"feedback": {"answers": answers, "right": right, "explanation": explanation}}
