"""The `CROWDQA` setting, read afresh each time so that tests and hosts can override it."""

from dataclasses import dataclass

from django.conf import settings


@dataclass(frozen=True)
class Config:
    # Dotted path of the Celery application that runs jobs. With None, a thread runs them.
    CELERY_APP: str | None = None
    # With False, nothing runs until `crowdqa_refit` is called.
    RUN_JOBS: bool = True
    # How long a job that has stopped answering keeps other jobs off its project.
    JOB_LEASE_SECONDS: float = 30.0
    # Whether a webhook may go to this machine or its network.
    ALLOW_PRIVATE_WEBHOOKS: bool = False


def config() -> Config:
    return Config(**getattr(settings, "CROWDQA", {}))
