"""The REST API, version 1."""

from ninja import NinjaAPI

from . import assignments, errors, imports, labels, projects, results, tasks, webhooks, workers
from .auth import TokenAuth
from .docs import OfflineSwagger
from .limits import BoundedParser

api = NinjaAPI(
    title="crowdqa",
    version="1",
    description="Send `Authorization: Bearer TOKEN`. Get one in the admin, or by `crowdqa token`.",
    urls_namespace="crowdqa-api",
    auth=TokenAuth(),
    parser=BoundedParser(),
    docs=OfflineSwagger(),
)
errors.install(api)
for module in (projects, tasks, assignments, labels, imports, workers, webhooks, results):
    api.add_router("", module.router)
