"""Configure the standalone site's S3 bucket from the environment."""

import os
import re
from importlib.util import find_spec
from typing import Any

from django.core.exceptions import ImproperlyConfigured


def storage() -> dict[str, Any] | None:
    """Return an entry for Django's `STORAGES`, or None if no bucket is configured.

    The entry has no credentials, because boto3 finds them itself.
    """
    place = os.environ.get("CROWDQA_S3_BUCKET", "").strip()
    endpoint = os.environ.get("CROWDQA_S3_ENDPOINT", "").strip()
    if not place and not endpoint:
        return None
    name, _, folder = place.removeprefix("s3://").partition("/")
    if not re.fullmatch(r"[\w.-]+", name):
        raise ImproperlyConfigured(
            f"CROWDQA_S3_BUCKET must be a bucket's name, or name/folder, not {place!r}."
        )
    if endpoint and not re.match(r"https?://[^/]", endpoint):
        raise ImproperlyConfigured(
            f"CROWDQA_S3_ENDPOINT must be a URL such as https://s3.example.org, not {endpoint!r}."
        )
    if not os.environ.get("CROWDQA_SECRET_KEY"):
        raise ImproperlyConfigured(
            "With CROWDQA_S3_BUCKET, set CROWDQA_SECRET_KEY too, or each machine would make its "
            "own. A site that has already run keeps its key in the data folder, as secret_key."
        )
    if not (find_spec("storages") and find_spec("boto3")):
        raise ImproperlyConfigured(
            "CROWDQA_S3_BUCKET needs django-storages and boto3: `pip install '.[s3]'` brings them."
        )
    options = {
        "bucket_name": name,
        "location": folder.strip("/"),
        "endpoint_url": endpoint or None,
        "client_config": _client(on_amazon=not endpoint),
        # A download larger than this goes to a temporary file. By default it would all stay in
        # memory.
        "max_memory_size": 8 * 2**20,
    }
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}


def _client(*, on_amazon: bool) -> Any:
    from botocore.config import Config

    # Some servers other than Amazon's don't know the checksums that boto3 adds by default.
    checksums = "when_supported" if on_amazon else "when_required"
    return Config(
        # With boto3's defaults, a dead server would hold a request for five minutes.
        connect_timeout=5,
        read_timeout=20,
        retries={"mode": "standard", "total_max_attempts": 2},
        request_checksum_calculation=checksums,
        response_checksum_validation=checksums,
    )
