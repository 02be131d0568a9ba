"""Django system checks, for mistakes that would otherwise show up late and obscurely."""

from django.core import checks

from .configuration import check_deployment, check_settings
from .packages import check_inference_package, check_tasks_package
from .project import check_database, check_pages, check_routes
from .storage import check_bucket, check_storage


def register() -> None:
    for check in (
        check_inference_package,
        check_tasks_package,
        check_settings,
        check_database,
        check_routes,
        check_pages,
        check_storage,
    ):
        checks.register(check, "crowdqa")
    for check in (check_deployment, check_bucket):
        checks.register(check, "crowdqa", deploy=True)
