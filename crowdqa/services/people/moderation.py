"""Pausing, resuming, excluding, revoking and erasing workers: one, or any number at once."""

from collections import defaultdict
from collections.abc import Callable, Collection
from secrets import token_hex

from django.db.models import Q, QuerySet
from django.utils import timezone

from ...db.bulk import batched
from ...db.transactions import turn
from ...models import (
    Alias,
    Assignment,
    Comment,
    Flag,
    Label,
    PersonalLink,
    Sitting,
    Upload,
    Visit,
    Worker,
)
from ..errors import ConflictError
from ..ledger import caps, changes
from ..tasks import saved_views

Workers = QuerySet[Worker]


def pause(*, workers: Workers, reason: str = "A requester chose to.") -> None:
    """Give these workers no more work.

    They can still answer a task that they hold, but can't change an earlier answer.
    """

    def apply(project_id: int, rows: Workers) -> None:
        rows.filter(paused="").update(paused=reason, offer=0.0, changed_at=timezone.now())
        Sitting.objects.filter(Q(worker__in=rows) | Q(applicant__in=rows)).stop_clocks()
        _revisit(project_id, rows)

    _each_batch(workers, apply)


def resume(*, workers: Workers) -> None:
    """Undo a pause or an exclusion, but not an erasure. The model will not pause them again."""

    def apply(project_id: int, rows: Workers) -> None:
        caps.lock(project_id=project_id)
        task_ids = _revisit(project_id, rows.filter(excluded=True))
        rows.exclude(paused="").update(
            paused="", excluded=False, trusted=True, changed_at=timezone.now()
        )
        caps.recount(task_ids=task_ids)
        changes.everything_changed(project_id=project_id)  # Fewer tasks may now be stuck.

    _each_batch(workers.filter(erased=False), apply)


def exclude(*, workers: Workers) -> None:
    """Pause these workers and stop counting their labels, which frees their places on tasks."""

    def apply(project_id: int, rows: Workers) -> None:
        _take_back(project_id, rows)
        reason = "A requester excluded their labels."
        rows.update(paused=reason, excluded=True, offer=0.0, changed_at=timezone.now())
        caps.recount(task_ids=_revisit(project_id, rows))

    _each_batch(workers, apply)


def revoke(*, workers: Workers) -> None:
    """Shut out these workers' links, browsers and logins, until a requester lets them in again."""

    def apply(project_id: int, rows: Workers) -> None:
        _take_back(project_id, rows)
        rows.update(revoked=True, ever_revoked=True)
        Alias.objects.filter(worker__in=rows).update(former_id=None)
        PersonalLink.objects.filter(worker__in=rows).delete()
        changes.everything_changed(project_id=project_id)  # More tasks may now be stuck.

    _each_batch(workers, apply)


def erase(*, workers: Workers) -> None:
    """Delete these workers' personal details, keeping their labels, skills and earnings.

    One person has a worker in a project and in each test sat for it, and all of those are erased.
    """
    ids = workers.values("pk")
    applicants = Sitting.objects.filter(worker__in=ids).exclude(applicant=None).values("applicant")
    own = Q(applicant__in=ids) | Q(applicant__in=applicants)
    candidates = Sitting.objects.filter(own).values("worker")
    same = Q(pk__in=ids) | Q(pk__in=applicants) | Q(pk__in=candidates)
    _each_batch(Worker.objects.filter(same, erased=False), _erase)


def check_not_erased(worker_id: int) -> None:
    if Worker.objects.filter(pk=worker_id, erased=True).exists():
        raise ConflictError("This worker was erased, which is final.")


def _erase(project_id: int, rows: Workers) -> None:
    _take_back(project_id, rows)
    pause(workers=rows, reason="Their personal details were erased.")
    aliases = Alias.objects.filter(worker__in=rows)
    _forget_in_uploads(
        project_id, [name for own in (rows, aliases) for (name,) in own.values_list("name")]
    )
    names = dict(rows.values_list("pk", "name"))
    nameless = [Worker(pk, name=f"Erased {token_hex(6)}") for pk in names]
    saved_views.rename_workers(
        project_id=project_id, names={names[one.pk]: one.name for one in nameless}
    )
    Worker.objects.bulk_update(nameless, ["name"], batch_size=100)
    for table in (Alias, Comment, PersonalLink):
        table.objects.filter(worker__in=rows).delete()
    rows.update(
        erased=True,
        user=None,
        last_seen=None,
        consented_at=None,
        joined_in="",
        changed_at=timezone.now(),
    )
    Visit.objects.filter(worker__in=rows).update(participant="", session="", browser="")
    Sitting.objects.filter(worker__in=rows).update(browser="", network="")
    Flag.objects.filter(worker__in=rows).update(note="")


def _forget_in_uploads(project_id: int, names: Collection[str]) -> None:
    """Remove the notes and messages of imports that name any of these workers."""
    for upload in Upload.objects.filter(project=project_id):
        upload.notes = [note for note in upload.notes if not any(name in note for name in names)]
        if upload.state == Upload.State.FAILED and any(name in upload.message for name in names):
            upload.message = "The import failed."
        upload.save(update_fields=["notes", "message"])


def _each_batch(workers: Workers, apply: Callable[[int, Workers], None]) -> None:
    by_project = defaultdict(list)
    for project_id, pk in workers.values_list("project", "pk"):
        by_project[project_id].append(pk)
    for project_id, ids in by_project.items():
        for batch in batched(ids, 300):
            with turn():
                apply(project_id, Worker.objects.filter(pk__in=batch))


def _take_back(project_id: int, rows: Workers) -> None:
    leases = Assignment.objects.filter(worker__in=rows)
    caps.release(project_id=project_id, leases=leases, state=Assignment.State.EXPIRED)


def _revisit(project_id: int, rows: Workers) -> set[int]:
    task_ids = set(Label.objects.filter(worker__in=rows).values_list("task", flat=True))
    changes.tasks_changed(project_id=project_id, task_ids=task_ids)
    return task_ids
