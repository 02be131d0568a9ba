"""Taking a test: which question comes next, when it ends, and what a pass opens."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from inference import aptitude

from ...kinds import Cells
from ...models import Assignment, Project, Sitting, Worker
from ..errors import ConflictError
from ..ledger import caps, changes
from ..people import qualification, workers
from ..routing import stored_model
from . import retakes
from .item_bank import StoredBank

# An answer sent just before the deadline may take this long to arrive.
_GRACE = timedelta(seconds=3)


def of(worker: Worker) -> Sitting:
    sitting = Sitting.objects.get_or_create(worker=worker)[0]
    sitting.worker = worker
    return sitting


def has_begun(*, worker: Worker, test: Project) -> bool:
    own = Q(worker=worker) | Q(applicant=worker)
    return Sitting.objects.filter(own, worker__project=test).exists()


def length(*, worker: Worker, test: Project) -> int:
    """Return the most questions that this worker can be asked in the test.

    A Prolific visit's quota counts only in its own project.
    """
    cap = caps.worker_limit(worker) if worker.project_id == test.pk else caps.limit(test.worker_cap)
    return max(min(test.most_questions, cap), 1)


def start_clock(*, sitting: Sitting) -> None:
    if sitting.deadline is None and (limit := sitting.worker.project.time_limit):
        row = Sitting.objects.filter(pk=sitting.pk, deadline=None)
        row.update(deadline=timezone.now() + timedelta(minutes=limit))


def next_question(*, sitting: Sitting) -> int | None:
    """Return the id of the next task to ask, or None if the test is over.

    This also ends the sitting if it is time to stop.
    """
    if sitting.ended:
        return None
    worker, test = sitting.worker, sitting.worker.project
    bank = StoredBank(test)
    so_far = bank.answers_of([worker.pk]).get(worker.pk)
    rule = aptitude.StoppingRule(
        length(worker=worker, test=test),
        test.precision,
        test.pass_mark,
        rule_out_guessing=sitting.applicant_id is not None,
    )
    if so_far is None or is_overdue(sitting):
        # One lucky answer, then waiting out the clock, must not pass.
        enough = so_far is not None and len(so_far.asked) >= rule.min_questions
        passed = rule.passed(so_far) if so_far and enough else False
        ended = Sitting.Ended.TIME if so_far else Sitting.Ended.EXHAUSTED
        _end(sitting, ended, passed if test.pass_mark else None, so_far)
        return None
    if verdict := rule.verdict(so_far):
        is_lucky = verdict.passed is False and rule.reaches_mark(so_far)
        _end(sitting, verdict.reason, verdict.passed, so_far, is_lucky=is_lucky)
        return None
    # Letting a lease run out must not swap a hard question for another.
    shown = worker.assignments.filter(
        state=Assignment.State.EXPIRED, task__in=test.tasks.exclude(labels__worker=worker)
    )
    if unanswered := shown.values_list("task", flat=True).first():
        return int(unanswered)
    place = aptitude.next_question(
        so_far, seed=sitting.seed, exposure=test.exposure, vary_key=rule.wants_another_key(so_far)
    )
    return None if place is None else bank.task_ids[place]


def is_overdue(sitting: Sitting) -> bool:
    return sitting.deadline is not None and sitting.deadline <= timezone.now()


def overdue() -> QuerySet[Sitting]:
    return Sitting.objects.filter(ended="", deadline__lt=timezone.now() - _GRACE)


def check_answer(*, assignment: Assignment, cells: Cells) -> None:
    """Refuse an answer that changes an earlier one, or that comes after the test is over.

    The same answer may be sent again.
    """
    given = assignment.task.labels.filter(worker=assignment.worker_id).first()
    if given and given.cells != cells:
        raise ConflictError("An answer in a test can't be changed.")
    own = {"pk": assignment.worker_id}
    if (
        not given
        and (overdue().filter(**own) | Sitting.objects.filter(**own).exclude(ended="")).exists()
    ):
        raise ConflictError("The test is over, so this answer was not stored.")


@transaction.atomic
def candidate(*, applicant: Worker, test: Project) -> Worker:
    """Get or create the test's worker for an applicant to a project that requires the test."""
    caps.lock(project_id=test.pk)
    if not (worker := test.workers.filter(sitting__applicant=applicant).first()):
        worker = workers.create(project=test, name=applicant.name)
        Sitting.objects.create(worker=worker, applicant=applicant)
    return worker


@transaction.atomic
def _end(
    sitting: Sitting,
    ended: str,
    passed: bool | None,
    answers: aptitude.Sitting | None,
    *,
    is_lucky: bool = False,
) -> None:
    worker, applicant = sitting.worker, sitting.applicant
    caps.take_back(worker=worker)
    doubt = Sitting.Doubt.GUESSING if is_lucky else ""
    if passed and applicant and retakes.is_suspected(sitting, applicant):
        doubt = Sitting.Doubt.RETAKE
    row = Sitting.objects.filter(pk=sitting.pk, ended="")
    ours = row.update(ended=str(ended), passed=passed, doubt=doubt)
    if ours and applicant:
        if answers and len(answers.asked):
            _give_head_start(applicant, answers.ability, answers.sd)
        if applicant.project.qualification_id == worker.project_id:
            qualification.apply_verdict(applicant=applicant, test=worker.project)


def _give_head_start(worker: Worker, ability: float, sd: float) -> None:
    Worker.objects.filter(pk=worker.pk).update(tested_ability=ability, tested_ability_sd=sd)
    if worker.labels.exists():
        changes.everything_changed(project_id=worker.project_id)
        return
    # Write what a refit would, without the cost of one for each newcomer.
    for question in worker.project.form.inferred:
        estimator = stored_model.restored(worker.project, question)
        estimator.start_from_tests({worker.pk: (ability, sd)})
        stored_model.store_skills(question, estimator)
