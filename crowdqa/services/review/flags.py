"""Workers' reports that something is wrong with a task."""

from django.db import transaction
from django.utils import timezone

from ...kinds import not_a_choice
from ...models import Assignment, Flag
from ...models.review import MAX_NOTE_LENGTH
from ...models.validation import validate_storable
from ..errors import InvalidError, checking
from ..people import moderation
from ..work import assignments, eligibility


@transaction.atomic
def add(*, assignment: Assignment, reason: str, note: str = "") -> None:
    """Flag a task for the reviewers. Unless it has been answered, it is skipped too."""
    if reason not in Flag.Reason.values:
        raise InvalidError("reason", not_a_choice(reason, Flag.Reason.values))
    if len(note) > MAX_NOTE_LENGTH:
        raise InvalidError("note", f"This can have {MAX_NOTE_LENGTH} characters at most.")
    with checking("note"):
        validate_storable(note)
    moderation.check_not_erased(assignment.worker_id)
    eligibility.check(assignment, eligibility.Act.ANSWER)
    if assignment.state != Assignment.State.ANSWERED:
        assignments.skip(assignment=assignment)
    values = {"reason": reason, "note": note, "resolved": False, "created_at": timezone.now()}
    flags = assignment.task.project.flags
    flags.update_or_create(task=assignment.task, worker_id=assignment.worker_id, defaults=values)
