"""What the labelling screen adds for a test. The key, and which answers were right, stay here."""

from secrets import token_hex
from typing import Any

from django.http import HttpRequest
from django.utils import timezone

from ..models import Assignment, Project, Sitting, Worker
from ..services.aptitude import retakes, scores, sittings
from ..services.aptitude.item_bank import StoredBank
from ..services.people import qualification
from ..web import guidelines
from ..web.client_ip import client_address

Shown = Project.Shown


def terms(worker: Worker) -> dict[str, Any]:
    """Return what a candidate is told before the clock starts."""
    test = worker.project.qualification or worker.project
    qualifying = test != worker.project
    return {
        "terms": {
            "qualifying": qualifying,
            "instructions": guidelines.in_full(test) if qualifying else "",
            "most": min(sittings.length(worker=worker, test=test), test.ledger.tasks),
            "minutes": test.time_limit,
        }
    }


def note_origin(request: HttpRequest, held: Assignment) -> None:
    """Note where a question is being shown, so that a second try can be recognised."""
    sitting = sittings.of(held.worker)
    browser = request.session.setdefault("crowdqa_browser", token_hex(16))
    retakes.note_origin(sitting=sitting, browser=browser, address=client_address(request))


def progress(held: Assignment) -> dict[str, Any]:
    """Return what is shown beside a question: its number, and the time that is left."""
    test, sitting = held.task.project, Sitting.objects.get(pk=held.worker_id)
    seconds = sitting.deadline and max(
        round((sitting.deadline - timezone.now()).total_seconds()), 1
    )
    return {
        "question": {
            "number": sitting.worker.labels.count() + 1,
            "most": min(sittings.length(worker=sitting.worker, test=test), test.ledger.tasks),
            "qualifying": sitting.applicant_id is not None,
            "instructions": sitting.applicant_id and guidelines.in_full(test),
            "seconds": seconds,
            "clock": seconds and f"{seconds // 60}:{seconds % 60:02}",
        }
    }


def outcome(worker: Worker) -> dict[str, Any]:
    """Return as much of a finished test's result as its requester lets the candidate see."""
    test = worker.project
    if not test.traits.scores_people:
        if worker.paused == qualification.RETAKEN:
            return {"result": {"passed": None, "qualifying": True, "held": True}}
        failed = worker.paused in (qualification.FAILED, qualification.LUCKY)
        return {"result": {"passed": False, "qualifying": True}} if failed else {}
    if not (sitting := Sitting.objects.exclude(ended="").filter(pk=worker.pk).first()):
        return {}
    result: dict[str, Any] = {"out_of_time": sitting.ended == Sitting.Ended.TIME, "passed": None}
    if test.shown_result != Shown.NOTHING:
        result["passed"] = sitting.passed
    if test.shown_result in (Shown.SCORE, Shown.EVERYTHING):
        [record] = scores.records(StoredBank(test), [worker])
        result.update(score=record["estimated_score"], out_of=test.ledger.tasks)
        if test.shown_result == Shown.EVERYTHING:
            shown = ("ability", "ability_low", "ability_high", "percentile")
            result.update({name: record[name] for name in shown})
    return {"result": result}
