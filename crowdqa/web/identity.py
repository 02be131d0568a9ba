"""Who a browser is: what its session has proved, and which worker that makes it in a project."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from ..models import Worker
from ..services.access import rights

# The ids of workers who joined here, the hashes of links opened, and the ids last entered as.
_JOINED, _LINKS, _ENTERED = "crowdqa_workers", "crowdqa_links", "crowdqa_entered"
# Pairs of a slug and the admin's page from which this browser began to label that project.
_DESKS = "crowdqa_desks"
_MOST_KEPT = 200
WORKER_HEADER = "Crowdqa-Worker"


def remember(request: HttpRequest, worker: Worker) -> None:
    """Record in the session that the worker has just joined in this browser."""
    request.session[_JOINED] = sorted({*request.session.get(_JOINED, []), worker.pk})
    enter(request, worker)


def remember_link(request: HttpRequest, digest: str) -> None:
    request.session.cycle_key()
    _append(request, _LINKS, digest)


def enter(request: HttpRequest, worker: Worker) -> None:
    """Choose which of a project's workers this browser acts as. This grants no access."""
    request.session.cycle_key()
    _append(request, _ENTERED, worker.pk)


def remember_desk(request: HttpRequest, slug: str, url: str) -> None:
    """Record where in the admin a requester who labels can go back to. This grants no access."""
    _append(request, _DESKS, [slug, url])


def desk_of(request: HttpRequest, slug: str) -> str:
    return str(dict(request.session.get(_DESKS, [])).get(slug, ""))


def _append(request: HttpRequest, key: str, value: object) -> None:
    others = [kept for kept in request.session.get(key, []) if kept != value]
    request.session[key] = [*others, value][-_MOST_KEPT:]


def _all(request: HttpRequest) -> list[Worker]:
    """Return all the workers that this browser may act as, the most recently chosen last."""
    session = request.session
    places = {pk: place for place, pk in enumerate(session.get(_ENTERED, []))}
    own = rights.workers(request.user, session.get(_JOINED, []), session.get(_LINKS, []))
    return sorted(own, key=lambda worker: (places.get(worker.pk, -1), worker.user_id is not None))


def workers(request: HttpRequest) -> list[Worker]:
    """Return the worker that this browser acts as in each of its projects."""
    return list({worker.project_id: worker for worker in _all(request)}.values())


def ids_of(worker: Worker) -> list[str]:
    """Return the worker's id, and then the ids of those who were merged into them."""
    former = worker.aliases.exclude(former_id=None).values_list("former_id", flat=True)
    return [str(pk) for pk in (worker.pk, *former)]


def present_worker(request: HttpRequest, slug: str, assignment: int | None = None) -> Worker:
    if worker := find_worker(request, slug, assignment):
        return worker
    raise PermissionDenied


def find_worker(request: HttpRequest, slug: str, assignment: int | None = None) -> Worker | None:
    """Return this browser's worker in a project, which may be named by a former slug."""
    own = _all(request)
    moved = [worker for worker in own if slug in worker.project.former_slugs]
    found = moved + [worker for worker in own if worker.project.slug == slug]
    # A tab speaks only for the worker whom it was opened for, whoever has used the browser since.
    if named := request.headers.get(WORKER_HEADER):
        return next((worker for worker in found if str(worker.pk) == named), None) or next(
            (worker for worker in found if named in ids_of(worker)), None
        )
    # Meanwhile another project may have taken the slug, or another link have been opened.
    for worker in found[:-1] if assignment else ():
        if worker.assignments.filter(pk=assignment or 0).exists():
            return worker
    return found[-1] if found else None
