"""Refusing a body that is too large or too deep, before any of it is validated."""

import json
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.parser import Parser

from ..formats.limits import MAX_FILE_BYTES, MAX_NESTING
from ..formats.sources.json_syntax import is_too_deep

MAX_BATCH = 100_000
_FORM_OVERHEAD = 2**16


class BoundedParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        too_deep = HttpError(400, f"The JSON is nested more than {MAX_NESTING} levels deep.")
        try:
            body = json.loads(request.body)
        except RecursionError:
            raise too_deep from None
        if isinstance(body, list) and len(body) > MAX_BATCH:
            raise HttpError(
                413, f"The batch has {len(body):,} items. Send at most {MAX_BATCH:,} at a time."
            )
        if is_too_deep(body):
            raise too_deep
        return body


def body_limit(content_type: str) -> int:
    if content_type.lower().startswith("multipart/form-data"):
        return MAX_FILE_BYTES + _FORM_OVERHEAD
    return int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE or MAX_FILE_BYTES)


def check_length(request: HttpRequest) -> None:
    """Refuse a body that is too long, or that doesn't state its length.

    Django would write a file of any size to disk, and would take a chunked body to be empty.
    """
    length = str(request.META.get("CONTENT_LENGTH", ""))
    if not length and "Transfer-Encoding" in request.headers:
        raise HttpError(411, "This server takes no chunked body. Send a Content-Length.")
    if length.isdecimal() and int(length) > (limit := body_limit(request.content_type or "")):
        raise HttpError(413, f"The body is over {limit:,} bytes. Send it in parts.")
