"""Visits from a study on Prolific: how they begin, and with which code they end."""

import re
from typing import NamedTuple

from django.db import transaction
from django.db.models import F

from inference.analysis.diligence import checks_wanted

from ...models import Invitation, Visit, Worker
from ..errors import ConflictError, InvalidError
from ..ledger import caps
from ..tasks import gold
from . import recruiting, visit_records

Outcome = Visit.Outcome
_GOLD_LOOKED_AT = 200


class Submission(NamedTuple):
    """Prolific's PROLIFIC_PID, STUDY_ID and SESSION_ID. Anyone can make them up."""

    participant: str
    study: str
    session: str

    def is_well_formed(self) -> bool:
        return all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", part) for part in self)


@transaction.atomic
def begin(
    *,
    invitation: Invitation,
    submission: Submission,
    worker: Worker | None,
    browser: str = "",
    consents: bool = False,
) -> Worker:
    """Begin or resume a visit, and return its worker.

    `worker` is the one whom this browser has proved to be, if any. One participant is one worker,
    and Prolific's ids alone open nobody's work. So a participant who is known already is refused in
    any other browser.
    """
    recruiting.check_open(invitation)
    if not submission.is_well_formed() or invitation.quota is None:
        raise InvalidError("PROLIFIC_PID", "This link must be opened from Prolific.")
    if worker and worker.visits.filter(participant=submission.participant).exists():
        recruiting.extend(worker=worker, until=invitation.expires_at)
    caps.lock(project_id=invitation.project_id)  # This makes two browsers take turns.
    known = Visit.objects.filter(
        participant=submission.participant, worker__project=invitation.project_id
    )
    if worker and known.filter(worker=worker).exists():
        if known.filter(invitation=invitation, session=submission.session).exists():
            return worker
        if consents:
            recruiting.consent(worker=worker)
        if earlier := latest(worker):
            end(visit=earlier)
        worker.refresh_from_db(fields=["spent"])
    elif known.exists():
        raise ConflictError("This participant began in another browser.")
    else:
        worker = recruiting.join(
            invitation=invitation, name=submission.participant, consents=consents
        )
    worker.visits.create(
        invitation=invitation, spent_before=worker.spent, browser=browser, **submission._asdict()
    )
    worker.alone().update(allowance=F("spent") + invitation.quota)
    return worker


def begun_in(*, invitation: Invitation, submission: Submission, browser: str) -> Worker | None:
    """Return the worker of a visit that this browser began, if there is one.

    The browser may never have got the response to its first request, as after a double click.
    """
    visits = invitation.visits.filter(browser=browser, **submission._asdict()).exclude(browser="")
    return next((visit.worker for visit in visits), None)


def has_begun(worker: Worker, submission: Submission) -> bool:
    return submission.is_well_formed() and worker.visits.filter(**submission._asdict()).exists()


def latest(worker: Worker) -> Visit | None:
    if worker.allowance is None:
        return None
    return worker.visits.select_related("invitation").order_by("pk").last()


@transaction.atomic
def end(*, visit: Visit) -> None:
    """Give the visit its outcome, which is final.

    Prolific allows screening out only before any real work. It may approve the usual completion
    code by itself, so where a study has a review code, the usual one needs evidence.
    """
    if visit.outcome:
        return
    worker = visit.worker
    caps.take_back(worker=worker)
    worker.refresh_from_db(fields=["spent", "paused"])
    labels = max(worker.spent - visit.spent_before, 0)
    outcome = Outcome.COMPLETED if labels else Outcome.SCREENED_OUT
    [record] = visit_records.of(worker.project, [visit])
    if labels and visit.invitation and visit.invitation.review_code and not record.is_approved:
        outcome = Outcome.REVIEW
    ending = {
        "outcome": outcome,
        "labels": labels,
        "paused": record.paused,
        "earned": record.earned,
    }
    if Visit.objects.filter(pk=visit.pk, outcome="").update(**ending):
        worker.alone().update(allowance=F("spent"))
    visit.refresh_from_db(fields=list(ending))


def code_of(visit: Visit) -> str:
    """Return the code to take back to Prolific, which is empty until the visit has ended."""
    if not (visit.outcome and (study := visit.invitation)):
        return ""
    codes = {Outcome.COMPLETED: study.completion_code, Outcome.REVIEW: study.review_code}
    return codes.get(Outcome(visit.outcome), study.screen_out_code)


def warnings(invitation: Invitation) -> list[str]:
    """Return the reasons why the study's visits will often give too little evidence."""
    project = invitation.project
    if not (invitation.quota and project.traits.closes_tasks):
        return []
    wanted = checks_wanted(invitation.quota)
    hidden = project.tasks.filter(gold.hidden(project))
    found = gold.of_tasks(list(hidden.values_list("pk", flat=True)[:_GOLD_LOOKED_AT]))
    if wanted and not project.gold_share:
        return ["The gold share is 0, so visits are judged by agreement alone, which tells little."]
    if len(found) < wanted:
        return [
            f"Checking a visit of {invitation.quota} labels takes {wanted} gold tasks, and the "
            f"project has {len(found)}. Add gold, or many visits will give too little evidence."
        ]
    if len({frozenset(known.items()) for known in found.values()}) == 1 < wanted:
        return [
            "The gold tasks have the same answer, so someone who always gives it gets them right. "
            "Add gold with other answers, or many visits will give too little evidence."
        ]
    return []
