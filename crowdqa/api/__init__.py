"""The REST API, version 1."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.db.transaction import non_atomic_requests
from ninja import NinjaAPI
from ninja.openapi.schema import OpenAPISchema

from . import errors
from .auth import TokenAuth
from .docs import OfflineSwagger
from .limits import BoundedParser


class _Api(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        schema = super().get_openapi_schema(**options)
        errors.describe(schema)
        return schema


api = _Api(
    title="crowdqa",
    version="1",
    description="Send `Authorization: Bearer TOKEN`. Get one in the admin, or by `crowdqa token`.",
    urls_namespace="crowdqa-api",
    auth=TokenAuth(),
    parser=BoundedParser(),
    docs=OfflineSwagger(),
)
errors.install(api)
_MODULES = (
    "projects guidelines tasks assignments labels imports workers allocations feedback "
    "invitations review checks audits certifications predictions language_models webhooks "
    "learner rankings shares filters results metrics"
)
for module in _MODULES.split():
    api.add_router("", f"crowdqa.api.{module}.router")
# These read from a snapshot, which can't begin inside the transaction of a host's ATOMIC_REQUESTS.
_READ_SNAPSHOTS = {
    "export",
    "export_archive",
    "export_with_files",
    "get_certification",
    "get_certified_file",
    "issue_certificate",
}
# These lock assignments and then the ledger, which can deadlock within one transaction.
_LABELLING = {"assign", "assign_batch", "answer"}


def api_urls() -> tuple[list[Any], str, str]:
    """Return the API's routes, marked so that they work under a host project's settings."""
    urls = api.urls
    for pattern in urls[0]:
        view = vars(pattern)["callback"]
        # A token is the login here, so a host's LoginRequiredMiddleware must let requests by.
        login_not_required(view)
        if vars(pattern)["name"] in _READ_SNAPSHOTS | _LABELLING:
            non_atomic_requests(view)
    return urls
