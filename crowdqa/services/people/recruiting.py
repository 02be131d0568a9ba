"""How workers join a project: by an invitation, by a personal link, or as signed-in users."""

from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from ...models import Invitation, Project, Worker
from ...models.validation import MAX_NAME_LENGTH, validate_line, validate_storable
from ..access import links
from ..errors import ConflictError, InvalidError, checking
from ..ledger import caps, changes, ending
from . import moderation, workers

Access = Project.Access


def invite(*, project: Project, **terms: Any) -> Invitation:
    invitation = Invitation(project=project, **terms)
    with checking("note"):
        validate_storable(invitation.note)
    try:
        invitation.full_clean()
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise InvalidError(field if field in terms else "quota", " ".join(messages)) from None
    if invitation.review_code and not invitation.is_study:
        raise InvalidError("review_code", "Only a Prolific study has one.")
    if project.access == Access.LINKS or (invitation.is_study and project.access != Access.ANYONE):
        raise ConflictError(
            f"This link would let nobody in. Who may label: {project.get_access_display().lower()}."
        )
    invitation.save()
    return invitation


def revoke(*, invitation: Invitation) -> None:
    """Let nobody else join by this invitation.

    Those who have joined go on until its end, if it has one.
    """
    Invitation.objects.filter(pk=invitation.pk).update(revoked=True)


def check_open(invitation: Invitation) -> None:
    if not invitation.is_open:
        raise ConflictError("This invitation is no longer open.")


def join(*, invitation: Invitation, name: str, consents: bool = False, browser: str = "") -> Worker:
    """Make a new worker of someone who has opened an invitation.

    Knowing somebody's name must not open their work, and giving one's own again must not bring a
    second vote. So a name that is in use is refused. `browser` identifies the browser, so that the
    second request of a double click gets the worker whom the first one made.
    """
    project = invitation.project
    check_open(invitation)
    if project.consent_since and not consents:
        raise InvalidError("consent", "This project needs your consent.")
    with checking("name"):
        validate_line(name)
    details = {
        "consented_at": timezone.now() if project.consent_since else None,
        "invited_until": invitation.expires_at,
    }
    if invitation.is_study:  # The name is an id from Prolific, which `visits.begin` has checked.
        return workers.create(project=project, name=name, **details)
    worker, is_new = workers.namesake(project=project, name=name), False
    if worker is None:
        worker, is_new = project.workers.get_or_create(
            name=name, defaults={**details, "joined_in": browser}
        )
    has_begun = worker.last_seen or worker.guidelines_read or worker.ever_revoked
    if is_new or (browser and worker.joined_in == browser and not has_begun):
        return worker
    raise InvalidError(
        "name",
        _(
            "Somebody has this name here already. If that is you, go on in the browser where you "
            "began, or ask the person who invited you for a personal link. If it is someone else, "
            "add to your name so that the two of you can be told apart."
        ),
    )


def extend(*, worker: Worker, until: datetime | None) -> None:
    """Let a worker go on past the end of their invitation, until a later time or indefinitely."""
    ending_sooner = Q(invited_until__lt=until) if until else Q(invited_until__isnull=False)
    with transaction.atomic():
        if worker.alone().filter(ending_sooner).update(invited_until=until):
            worker.invited_until = until
            # Tasks that closed for want of workers may now have one.
            ending.wait_again(project=worker.project)
            changes.everything_changed(project_id=worker.project_id)


def date_consent(*, project: Project, stored: Project | None) -> None:
    """Note when the consent text of a project that is about to be saved got its wording."""
    if stored:
        is_same = project.consent.split() == stored.consent.split()
        project.consent_since = stored.consent_since if is_same else None
    has_text = bool(project.consent.strip())
    project.consent_since = (project.consent_since or timezone.now()) if has_text else None


def consent_edition(project: Project) -> str:
    """Return what a page that shows the consent text sends back, to say which text it showed."""
    return str(project.consent_since.timestamp()) if project.consent_since else ""


def consent(*, worker: Worker) -> None:
    """Record that the worker agrees to the present consent text."""
    if since := worker.project.consent_since:
        worker.alone().exclude(consented_at__gte=since).update(consented_at=timezone.now())


@transaction.atomic
def personal_link(*, project: Project, name: str, replace: bool = True) -> tuple[Worker, str]:
    """Get or create the worker of this name, and return them with the secret of a new link.

    With `replace`, their other links stop working, which signs out every device that used one.
    """
    if project.access == Access.USERS:
        raise ConflictError(
            "Only signed-in users may label here, so a personal link would not work."
        )
    worker = workers.named(project=project, name=name)
    moderation.check_not_erased(worker.pk)
    extend(worker=worker, until=None)
    return worker, links.issue(worker=worker, replace=replace)


@transaction.atomic
def worker_of(
    *, project: Project, user: Any, already: Worker | None = None, until: datetime | None = None
) -> Worker:
    """Return the user's one worker in the project.

    If they have none yet, it is the worker whom they have `already` proved to be, or else a new one
    who may work `until` the given time.
    """
    caps.lock(project_id=project.pk)  # This makes two tabs take turns.
    if own := project.workers.filter(user=user).first():
        return own
    if not (already and already.alone().filter(user=None).exists()):
        name = " ".join(user.get_username().split())[:MAX_NAME_LENGTH] or str(user.pk)
        already = workers.create(project=project, name=name, invited_until=until)
    already.alone().update(user=user)
    already.user = user
    return already


@transaction.atomic
def add_user(*, project: Project, user: Any, name: str | None = None) -> Worker:
    """Let a user label. With a `name`, they become that worker, who may have labels already."""
    named = None if name is None else workers.named(project=project, name=name)
    if named:
        moderation.check_not_erased(named.pk)
        if named.user_id not in (None, user.pk):
            raise ConflictError(f"The worker {named.name!r} is another user already.")
    # This comes first because it may restart the job, whose lock is taken before the ledger's.
    if known := project.workers.filter(user=user).first() or named:
        extend(worker=known, until=None)
    worker = worker_of(project=project, user=user, already=named)
    if named and worker != named:
        raise ConflictError(f"This user is the worker {worker.name!r} already. Merge the two.")
    worker.alone().update(revoked=False)
    return worker
