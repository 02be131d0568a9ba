"""What a test needs in order to pass the right people, and what its verdicts mean to a project."""

from django.db.models import Q
from django.utils import timezone

from inference.aptitude import can_decide, questions_needed

from ...models import Project, Sitting, Worker
from ..ledger import caps
from . import moderation

FAILED = "Did not pass the qualification test."
LUCKY = "Reached the qualification test's mark, but there is not enough evidence against guessing."
RETAKEN = (
    "Passed the qualification test after someone with the same browser, network address or "
    "account had failed it. Resume them if this is another person, or may have another try."
)
# These conditions match the sittings that keep their applicants from work. Each key is the reason
# that is given for the pause.
_BARRED = {
    FAILED: Q(passed=False, doubt=""),
    LUCKY: Q(doubt=Sitting.Doubt.GUESSING),
    RETAKEN: Q(doubt=Sitting.Doubt.RETAKE),
}
# A test that has no questions yet is taken to get this many.
_USUAL_BANK = 100
# With this many times the questions that a perfect score needs, a few slips still leave a pass.
_ROOM_FOR_SLIPS = 3


def fault(test: Project) -> str:
    """Return why this test can't qualify anyone, or an empty string if it can."""
    if not (keys := _keys(test)):
        return f"{test.slug!r} has no answer key. Give it gold first."
    if (needed := questions_needed(keys)) is None:
        return (
            f"The same choice is right on every question of {test.slug!r}, so it could be passed "
            "unread. Add questions with other answers."
        )
    if (asked := _keyed_questions_asked(test, len(keys))) < needed:
        return (
            f"{test.slug!r} could be passed by guessing. Ruling that out takes at least {needed} "
            f"questions with a key, and it asks {asked}. Ask more, or vary which choice is right."
        )
    return ""


def warnings(project: Project) -> list[str]:
    """Return warnings about a test's settings that are allowed, but unlikely to be meant."""
    if test := project.qualification:
        return _as_qualification(test)
    if not (project.traits.scores_people and project.pass_mark):
        return []
    found = _as_qualification(project) if project.qualifies_for.exists() else []
    bank, allowed = project.tasks.count() or _USUAL_BANK, _allowed(project)
    needed = next(n for n in range(1, bank + 1) if can_decide(project.pass_mark, n, bank))
    if allowed < needed:
        found.append(
            f"{allowed} questions can't decide a pass mark of {project.pass_mark:g}. "
            f"Allow at least {needed}, or change the mark."
        )
    return found


def _as_qualification(test: Project) -> list[str]:
    if problem := fault(test):
        return [f"Workers who have yet to qualify get no work. {problem}"]
    keys = _keys(test)
    wanted = _ROOM_FOR_SLIPS * (questions_needed(keys) or 0)
    if _keyed_questions_asked(test, len(keys)) >= wanted:
        return []
    return [
        f"{test.slug!r} is so short that a slip or two can look like guessing, and keep an able "
        f"person out. Ask up to {wanted} questions, or vary more which choice is right."
    ]


def _keys(test: Project) -> list[int]:
    """Return each given key as its place among its question's choices."""
    [asked] = test.form
    rows = test.gold.values_list("cell", "task__choices")
    listed = ((key, own.get(str(asked.id), asked.allowed)) for key, own in rows)
    return [choices.index(key) for key, choices in listed if key in choices]


def _allowed(test: Project) -> int:
    return min(test.most_questions, caps.limit(test.worker_cap))


def _keyed_questions_asked(test: Project, keyed: int) -> int:
    """Return how many of a full sitting's questions can be expected to have a key."""
    return min(keyed, _allowed(test) * keyed // max(test.tasks.count(), 1))


def apply_verdict(*, applicant: Worker, test: Project) -> None:
    """Admit or pause someone who has ended the project's present test."""
    applicant.alone().update(tested_by=test.pk)
    _pause_barred(applicant.project, test, Q(pk=applicant.pk))


def test_changed(*, project: Project) -> None:
    """Update who is paused after a project's qualification test has been changed.

    Only a sitting of the present test keeps anyone from work.
    """
    Sitting.objects.filter(applicant__project=project).stop_clocks()
    barred = project.workers.filter(paused__in=list(_BARRED), erased=False)
    barred.update(paused="", changed_at=timezone.now())
    if project.qualification:
        _pause_barred(project, project.qualification, Q())


def _pause_barred(project: Project, test: Project, among: Q) -> None:
    for reason, condition in _BARRED.items():
        barred = Sitting.objects.filter(condition, worker__project=test).values("applicant")
        moderation.pause(
            workers=project.workers.filter(among, pk__in=barred, trusted=False), reason=reason
        )
