from django.apps import AppConfig
from django.core.signals import request_started
from django.db.backends.signals import connection_created
from django.utils.translation import gettext

from .db.pooling import adapt_to_pooler
from .kinds.translation import translate_with


class CrowdqaConfig(AppConfig):
    name = "crowdqa"
    verbose_name = "crowdqa"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        # Importing the jobs registers them with a host's Celery, with or without autodiscovery.
        from . import checks, tasks  # noqa: F401

        checks.register()
        translate_with(gettext)
        connection_created.connect(adapt_to_pooler, dispatch_uid="crowdqa.adapt_to_pooler")
        request_started.connect(_start_jobs, dispatch_uid="crowdqa.start_jobs")


def _start_jobs(**_: object) -> None:
    # Only a process that serves requests lives long enough to run jobs.
    from .services.background import wakeups

    wakeups.start()
