"""Set up waitress to hold a classroom's connections, and to refuse large bodies unread."""

import json
import sys
from contextlib import suppress
from copy import copy
from typing import Any

from waitress import create_server
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import RequestEntityTooLarge

from ..api.limits import body_limit

# Windows has no poll(), and its select() takes 512 sockets at most.
_CONNECTIONS = 500 if sys.platform == "win32" else 2000


class _TooLarge(RequestEntityTooLarge):  # type: ignore[misc]
    """The error for a body that is too large, in the same JSON form as the API's other errors."""

    def to_response(self, ident: object = None) -> tuple[str, list[tuple[str, str]], bytes]:
        body = json.dumps({"detail": self.body}).encode()
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


class _Parser(HTTPRequestParser):  # type: ignore[misc]
    """A parser whose body limit depends on the content type. waitress has one limit for all."""

    adj: Any
    error: Any

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        self.adj = copy(self.adj)
        self.adj.max_request_body_size = body_limit(self.headers.get("CONTENT_TYPE", "")) + 1

    def received(self, data: bytes) -> int:
        used: int = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            limit = self.adj.max_request_body_size - 1
            self.error = _TooLarge(f"The body is over {limit:,} bytes. Send it in parts.")
        return used


class _Channel(HTTPChannel):  # type: ignore[misc]
    parser_class = _Parser


def bind(application: Any, host: str, port: int) -> Any:
    _allow_open_files(2 * _CONNECTIONS)
    listeners: dict[int, Any] = {}
    server = create_server(
        application,
        map=listeners,
        host=host,
        port=port,
        threads=8,
        connection_limit=_CONNECTIONS,
        asyncore_use_poll=True,
        clear_untrusted_proxy_headers=False,  # Django's settings say which ones to trust.
    )
    for listener in listeners.values():
        listener.channel_class = _Channel
    return server


def _allow_open_files(wanted: int) -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            if 0 <= soft < wanted:
                resource.setrlimit(
                    resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard)
                )
