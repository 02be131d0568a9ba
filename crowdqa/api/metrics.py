from django.http import HttpRequest, HttpResponse
from ninja import Router
from ninja.errors import HttpError

from ..services.operations import metrics
from .access import requester, token_of

router = Router(tags=["site"])


@router.get("/metrics")
def get_metrics(request: HttpRequest) -> HttpResponse:
    """Get the metrics of every project on the site, in the format that Prometheus reads."""
    if token_of(request).project_id:
        raise HttpError(403, "This token is limited to one project.")
    if not requester(request).has_perm("crowdqa.view_metrics"):
        raise HttpError(403, "This token's user lacks the permission crowdqa.view_metrics.")
    return HttpResponse(metrics.exposition(), "text/plain; version=0.0.4; charset=utf-8")
