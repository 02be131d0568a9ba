"""Tasks' pictures, sounds and videos that stay in a private bucket, and have s3:// URLs.

A task stores only its s3:// URL. The site signs that for whoever may see the task, at the moment
that they ask. It signs with its own credentials, so it does that only within the prefixes that its
operator has allowed.
"""

import logging
import re
from contextlib import closing
from functools import lru_cache
from typing import Any, NamedTuple

from django.core.files.storage import default_storage

from ...conf import config
from ...formats.limits import MAX_MEDIA_BYTES
from ..errors import StorageError

logger = logging.getLogger("crowdqa.storage")

SIGNED_SECONDS = 3600
_LONGEST_SECONDS = 7 * 86_400  # S3 accepts no signature that lasts longer.
# A key is taken as it is written, as the AWS tools take it. So ?, # and % are ordinary characters.
_URL = re.compile(r"s3://([a-zA-Z0-9][a-zA-Z0-9._-]{1,254})/([^\x00-\x1f\x7f]+)")


class Location(NamedTuple):
    bucket: str
    key: str


def is_private(url: str) -> bool:
    return url.startswith("s3://")


def location(url: str) -> Location:
    """Return the bucket and the key in a URL, or raise ValueError if it names no single object."""
    if not (found := _URL.fullmatch(url)) or url.endswith("/"):
        raise ValueError(f"{url[:100]!r} is not of the form s3://bucket/key.")
    # A browser, a proxy or the server may resolve such a part, and so leave the allowed prefix.
    if {"", ".", ".."} & set(re.split(r"[/\\]", found[2])):
        raise ValueError(f"{url[:100]!r} has a part that is empty, '.' or '..'.")
    return Location(*found.groups())


def allowed(url: str) -> Location:
    """Return where a URL points, or raise ValueError if this site may not read it."""
    found = location(url)
    # A prefix is a whole bucket or folder, so s3://photos does not allow s3://photos-private.
    folders = tuple(f"{prefix.rstrip('/')}/" for prefix in config().S3_MEDIA_PREFIXES)
    if not url.startswith(folders):
        known = f"It may read {', '.join(folders)}." if folders else "It may read no bucket yet."
        raise ValueError(
            f"This site may not read {url[:100]!r}. {known} "
            "Its operator can allow more with the setting S3_MEDIA_PREFIXES."
        )
    if _is_in_own_storage(found):
        raise ValueError(f"{url[:100]!r} is among the files that projects have uploaded.")
    return found


def signed(url: str, seconds: int = SIGNED_SECONDS) -> str:
    """Return a URL at which anyone can fetch the object for this long. It sends no request.

    Raises ValueError if the site may not read the object, and StorageError if it can't sign.
    """
    bucket, key = allowed(url)
    caching = f"private, max-age={SIGNED_SECONDS}"
    try:
        found = _client(config().S3_MEDIA_ENDPOINT).generate_presigned_url(
            "get_object",
            {"Bucket": bucket, "Key": key, "ResponseCacheControl": caching},
            ExpiresIn=min(seconds, _LONGEST_SECONDS),
        )
    except Exception as error:
        raise _failure("sign", url) from error
    return str(found)


def read(url: str) -> bytes:
    """Fetch an object.

    Raises ValueError if the site may not read it or it is too large, FileNotFoundError if it is not
    there, and StorageError for any other trouble.
    """
    bucket, key = allowed(url)
    try:
        found = _client(config().S3_MEDIA_ENDPOINT).get_object(Bucket=bucket, Key=key)
        with closing(found["Body"]) as body:
            if found["ContentLength"] <= MAX_MEDIA_BYTES:
                return bytes(body.read())
    except Exception as error:
        code = (getattr(error, "response", None) or {}).get("Error", {}).get("Code")
        # Without the permission to list, S3 says that a missing object is forbidden.
        if code in ("NoSuchKey", "NoSuchBucket", "AccessDenied"):
            raise FileNotFoundError(url) from error
        raise _failure("read", url) from error
    raise ValueError(f"{url[:100]!r} is over {MAX_MEDIA_BYTES:,} bytes.")


def _is_in_own_storage(found: Location) -> bool:
    folder = f"{getattr(default_storage, 'location', '')}/crowdqa/".lstrip("/")
    same_bucket = getattr(default_storage, "bucket_name", None) == found.bucket
    return same_bucket and found.key.startswith(folder)


@lru_cache(maxsize=1)
def _client(endpoint: str | None) -> Any:
    import boto3  # It is an optional dependency, and slow to import.
    from botocore.config import Config

    options = Config(
        signature_version="s3v4",
        connect_timeout=5,
        read_timeout=20,
        retries={"mode": "standard", "total_max_attempts": 2},
        response_checksum_validation="when_required",
    )
    # boto3's default session can't be shared between threads, though a client can.
    return boto3.Session().client("s3", endpoint_url=endpoint, config=options)


def _failure(verb: str, url: str) -> StorageError:
    logger.exception("The site could not %s %r.", verb, url)
    return StorageError(f"The site could not {verb} a file in a bucket. The site's log says why.")
