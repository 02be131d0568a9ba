"""The `CROWDQA` setting, read afresh each time so that tests and hosts can override it."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings

from .embeddings.model_files import DEFAULT_ENCODER


@dataclass(frozen=True)
class Config:
    # The dotted path of the Celery application that runs jobs. With None, a thread runs them.
    CELERY_APP: str | None = None
    # With False, nothing runs until `crowdqa_refit` is called.
    RUN_JOBS: bool = True
    # How long a job that has stopped answering keeps other jobs off its project.
    JOB_LEASE_SECONDS: float = 30.0
    # Whether a webhook may go to this machine or its network.
    ALLOW_PRIVATE_WEBHOOKS: bool = False
    # Whether a call to a language model may go to this machine or its network.
    ALLOW_PRIVATE_MODELS: bool = False
    # The sentence encoder that the learner reads texts with: its name on Hugging Face, or its
    # folder. With an empty text there is none, and the learner counts n-grams.
    ENCODER: str = DEFAULT_ENCODER
    ENCODER_THREADS: int = 1
    # How many proxies in front of the site append to X-Forwarded-For.
    TRUSTED_PROXIES: int = 0
    # These four are rate limits, and 0 turns one off. They are generous because a label takes two
    # requests, and everyone in a lecture hall shares one address.
    API_REQUESTS_PER_MINUTE: int = 60_000
    TOKEN_FAILURES_PER_MINUTE: int = 60
    JOINS_PER_HOUR: int = 600
    LOGIN_FAILURES_PER_HOUR: int = 20
    # For this long after a fail in a qualification test, a pass from the same network address
    # waits for a requester. With 0, addresses are not compared.
    TEST_RETAKE_DAYS: int = 7
    # The buckets or folders, such as "s3://photos/public", that tasks' s3:// URLs may point into.
    S3_MEDIA_PREFIXES: Sequence[str] = ()
    # The URL of their server, which browsers must be able to reach. With None, it is Amazon's.
    S3_MEDIA_ENDPOINT: str | None = None


def config() -> Config:
    return Config(**getattr(settings, "CROWDQA", {}))
