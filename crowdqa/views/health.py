"""The pages that monitoring reads."""

from django.contrib.auth.decorators import login_not_required
from django.db.transaction import non_atomic_requests
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from ..services.operations.health import unreachable, unready


# A host's ATOMIC_REQUESTS would fail on a dead database before the view could say so.
@non_atomic_requests
@login_not_required
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    return _report(unreachable())


@non_atomic_requests
@login_not_required
@never_cache
def ready(request: HttpRequest) -> JsonResponse:
    return _report(unready())


def _report(problem: str | None) -> JsonResponse:
    return JsonResponse({"status": problem or "ok"}, status=503 if problem else 200)
