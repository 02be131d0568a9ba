"""Posting to an address that a requester gave, without letting it reach our own network."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from ipaddress import IPv6Address, ip_address, ip_network
from typing import NamedTuple

from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.util import Retry, Url, parse_url

from ...conf import config

_SECONDS = 10
# These IPv6 ranges carry an IPv4 address in their last 32 bits.
_CARRIERS = [ip_network(text) for text in ("::ffff:0:0/96", "64:ff9b::/96", "::/96")]
_KEY_IN_THE_CLEAR = (
    "A key is not sent over plain HTTP to a public address, since others could read it on the "
    "way. Give an https address."
)


class RefusedError(ValueError):
    pass


class UnreachableError(OSError):
    """No connection was made, so nothing was sent."""


class Purpose(NamedTuple):
    name: str  # What the requests are called in messages, in the plural.
    setting: str  # The setting that lets them go to private addresses.


WEBHOOKS = Purpose("webhooks", "ALLOW_PRIVATE_WEBHOOKS")
MODELS = Purpose("calls to language models", "ALLOW_PRIVATE_MODELS")


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if any(address in network for network in _CARRIERS):
            address = ip_address(int(address) & 0xFFFFFFFF)
        elif address.is_site_local or address.is_reserved or address.sixtofour or address.teredo:
            return False
    return address.is_global and not address.is_multicast


def check_url(text: str, purpose: Purpose = WEBHOOKS, *, with_key: bool = False) -> Url:
    """Refuse a URL for any reason that can be told without looking its host up."""
    try:
        url = parse_url(text)
    except ValueError:
        url = Url()
    if url.scheme not in ("http", "https") or not url.host or url.auth or not text.isprintable():
        raise RefusedError("Give an http or https URL, with no user name in it.")
    try:
        address = ip_address(url.host.strip("[]"))
    except ValueError:
        # Where private addresses are not allowed, the host is refused wherever it turns out to be.
        if with_key and url.scheme == "http" and not getattr(config(), purpose.setting):
            other = f"A server at a private address needs the site's setting {purpose.setting}."
            raise RefusedError(f"{_KEY_IN_THE_CLEAR} {other}") from None
        return url
    _check_addresses(url, [str(address)], purpose, with_key)
    return url


def _check_addresses(url: Url, addresses: list[str], purpose: Purpose, with_key: bool) -> None:
    if with_key and url.scheme == "http" and any(map(is_public, addresses)):
        raise RefusedError(_KEY_IN_THE_CLEAR)
    if not getattr(config(), purpose.setting) and not all(map(is_public, addresses)):
        raise RefusedError(
            f"That is a private address, and this site allows no {purpose.name} to those. "
            f"The site's setting {purpose.setting} would allow them."
        )


class Reply(NamedTuple):
    status: int
    retry_after: float  # The wait that the server asked for, in seconds, or 0.
    body: bytes = b""


def post(
    text: str,
    body: bytes,
    headers: dict[str, str],
    *,
    purpose: Purpose = WEBHOOKS,
    seconds: float | None = None,
    started: float | None = None,
    most_bytes: int = 0,
) -> Reply:
    """Send a POST, follow no redirect, and read at most `most_bytes` of the response's body.

    It must end within `seconds` of `started`, which is a `time.monotonic()` and by default now.
    """
    with_key, seconds = "Authorization" in headers, seconds or _SECONDS
    url, started = check_url(text, purpose, with_key=with_key), started or time.monotonic()
    connection = _connect(url, purpose, with_key)
    with closing(connection), _deadline(connection, started, seconds):
        connection.timeout = seconds
        headers = {**headers, "Host": url.netloc or ""}
        connection.request("POST", url.request_uri, body, headers, preload_content=False)
        with closing(connection.getresponse()) as response:
            wait = None
            with suppress(InvalidHeader):
                wait = Retry().get_retry_after(response)
            content = response.read(most_bytes) if most_bytes else b""
            return Reply(response.status, wait or 0.0, content)


def _connect(url: Url, purpose: Purpose, with_key: bool) -> HTTPConnection:
    host, secure = (url.host or "").strip("[]"), url.scheme == "https"
    port = url.port or (443 if secure else 80)
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        addresses = [str(entry[4][0]) for entry in found]
        _check_addresses(url, addresses, purpose, with_key)
        # Connect to an address that was checked, since a second lookup could give another. IPv4 is
        # preferred.
        address = min(addresses, key=lambda candidate: ":" in candidate)
        connection = (
            HTTPSConnection(
                address, port, timeout=_SECONDS, server_hostname=host, assert_hostname=host
            )
            if secure
            else HTTPConnection(address, port, timeout=_SECONDS)
        )
        connection.connect()
    except (HTTPError, OSError, UnicodeError) as error:
        raise UnreachableError(str(error.__cause__ or error)) from error
    return connection


@contextmanager
def _deadline(connection: HTTPConnection, started: float, seconds: float) -> Iterator[None]:
    """Cut the connection if the block has not ended in time.

    A socket's own time-out applies to each read, so a receiver that drips bytes never meets it.
    """
    # The connection forgets its socket once a response says that it will be closed.
    late, sock = threading.Event(), connection.sock

    def hang_up() -> None:
        late.set()
        with suppress(OSError):
            if sock:
                socket.socket.shutdown(sock, socket.SHUT_RDWR)

    timer = threading.Timer(started + seconds - time.monotonic(), hang_up)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        if late.is_set():
            raise TimeoutError(f"There was no whole answer within {seconds:g} seconds.")
