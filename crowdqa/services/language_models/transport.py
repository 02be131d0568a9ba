"""The OpenAI client's connection, which adds the key and enforces the rule on private addresses."""

import json
import time

import httpx2
from django.views.decorators.debug import sensitive_variables
from openai import OpenAI
from pydantic import SecretStr

from ..events import safe_http

MOST_BYTES = 32 * 2**20
# A shorter key is a placeholder, such as "none", which a reply may well hold.
_SECRET_FROM = 12


def client(endpoint: str, key: SecretStr, seconds: float) -> OpenAI:
    """Return a client for one call, whose requests may take `seconds` in all.

    It never retries by itself, since the cost of every attempt must first be reserved.
    """
    http = httpx2.Client(transport=_Transport(key, seconds), trust_env=False)
    return OpenAI(base_url=endpoint, api_key="unused", max_retries=0, http_client=http)


class _Transport(httpx2.BaseTransport):
    def __init__(self, key: SecretStr, seconds: float) -> None:
        self._key, self._seconds, self._started = key, seconds, time.monotonic()

    @sensitive_variables()
    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        # The client's own headers are left out, as it fills them from the site's OPENAI_* settings.
        headers = {"Content-Type": "application/json", "User-Agent": "crowdqa"}
        if key := self._key.get_secret_value():
            headers["Authorization"] = f"Bearer {key}"
        reply = safe_http.post(
            str(request.url),
            request.read(),
            headers,
            purpose=safe_http.MODELS,
            seconds=self._seconds,
            started=self._started,
            most_bytes=MOST_BYTES,
        )
        body = reply.body
        for echo in (key, json.dumps(key)[1:-1]) if len(key) >= _SECRET_FROM else ():
            body = body.replace(echo.encode(), b"[key]")
        # Without Location, there is no redirect to follow.
        return httpx2.Response(
            reply.status, headers={"Retry-After": str(reply.retry_after)}, content=body
        )
