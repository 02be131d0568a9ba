"""Sending requests to the site, and repeating those that are safe to repeat."""

import random
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import count
from pathlib import Path
from typing import Any

import httpx2
from tqdm.auto import tqdm

from .errors import ApiError, Problem, UnreachableError, problems_in
from .rows import as_json, plain

# With these statuses, a proxy or the site may or may not have acted on the request.
_PASSING_FAULTS = (502, 503, 504)
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
_GET_TOKEN = "Make one in the site's admin, or with `crowdqa token`."
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 30.0


class Connection:
    """A site's API, whose paths are given without their `/api/v1`."""

    def __init__(
        self, url: str, token: str, *, timeout: float, retries: int, shows_progress: bool
    ) -> None:
        if not url.startswith(("http://", "https://")):
            raise ValueError(f"The site's address must start with http:// or https://: {url!r}.")
        if not (isinstance(token, str) and re.fullmatch(r"[!-~]+", token.strip())):
            raise ValueError(f"The token is missing, or has characters that none has. {_GET_TOKEN}")
        self.http = httpx2.Client(
            base_url=url.rstrip("/").removesuffix("/api/v1") + "/api/v1",
            headers={"Authorization": f"Bearer {token.strip()}"},
            timeout=httpx2.Timeout(timeout, connect=min(timeout, 10)),
            # A server may close an idle connection after two seconds, just as it is used again.
            limits=httpx2.Limits(keepalive_expiry=1),
        )
        self._retries, self._shows_progress = retries, shows_progress

    def get(self, path: str, **parameters: Any) -> Any:
        return self.send("GET", path, repeatable=True, params=parameters)

    def send(self, method: str, path: str, *, repeatable: bool, **request: Any) -> Any:
        """Send a request, and return its reply's JSON.

        Any request is repeated if it never reached the site, or if the site asked for a pause. One
        that is `repeatable` is also repeated when nobody can tell whether it took effect.
        """
        response = self._answered(method, path, repeatable, request)
        try:
            return response.json() if response.content else None
        except ValueError:
            problem = Problem(f"{response.url} did not answer as a crowdqa site does.")
            raise ApiError(response.status_code, [problem]) from None

    def pages(self, path: str, **parameters: Any) -> Iterator[Any]:
        """Yield the results of every page of a list."""
        # Behind a proxy the next page's URL may name another host, so only the cursor is used.
        with self.progress("Reading") as bar:
            while True:
                page = self.get(path, **parameters)
                bar.update(len(page["results"]))
                yield from page["results"]
                if page["next_cursor"] is None:
                    return
                parameters["cursor"] = page["next_cursor"]

    def download(self, path: str, target: Path, **parameters: Any) -> Path:
        """Save a reply in a file, which is replaced only once all of it has come."""
        partial = target.with_name(f"{target.name}.part")
        response = self._answered("GET", path, True, {"params": parameters}, stream=True)
        try:
            with closing(response), partial.open("wb") as file, self.progress("Saving", "B") as bar:
                for chunk in response.iter_bytes():
                    bar.update(file.write(chunk))
            return partial.replace(target)
        except httpx2.TransportError as error:
            raise UnreachableError(f"The download of {path} broke off: {error}") from error
        finally:
            partial.unlink(missing_ok=True)

    def progress(self, what: str, unit: str = " rows", total: int | None = None) -> "tqdm[Any]":
        """Return a progress bar, which appears only if its work takes more than a moment."""
        return tqdm(desc=what, unit=unit, total=total, delay=1, disable=not self._shows_progress)

    def _answered(
        self,
        method: str,
        path: str,
        repeatable: bool,
        request: Mapping[str, Any],
        *,
        stream: bool = False,
    ) -> httpx2.Response:
        request = _encoded(request)
        for attempt in count():
            may_retry = attempt < self._retries
            pause = min(_FIRST_PAUSE * 2**attempt, _LONGEST_PAUSE) * random.uniform(1, 1.5)
            try:
                sent = self.http.build_request(method, path, **request)
                response = self.http.send(sent, stream=stream)
                if response.is_success:
                    return response
                response.read()
            except httpx2.TransportError as error:
                is_harmless = repeatable or isinstance(error, _NEVER_SENT)
                if not (may_retry and is_harmless):
                    doubt = "" if is_harmless else " The request may have taken effect."
                    cause = str(error) or type(error).__name__
                    message = f"{self.http.base_url} gave no answer ({cause}).{doubt}"
                    raise UnreachableError(message) from error
            else:
                status = response.status_code
                if not (
                    may_retry and (status == 429 or (repeatable and status in _PASSING_FAULTS))
                ):
                    raise _refusal(response)
                pause = max(pause, _seconds_asked_for(response))
            time.sleep(pause)
        raise AssertionError


def _encoded(request: Mapping[str, Any]) -> dict[str, Any]:
    """Let a request hold NumPy's and pandas' values, and leave out parameters that are None."""
    found = dict(request)
    if "json" in found:
        found["content"] = as_json(plain(found.pop("json")))
    if "content" in found:
        found["headers"] = {"Content-Type": "application/json"}
    given = plain(found.get("params", {}))
    return found | {"params": {name: value for name, value in given.items() if value is not None}}


def _seconds_asked_for(response: httpx2.Response) -> float:
    """Read `Retry-After`, which is a number of seconds or a date."""
    asked = response.headers.get("Retry-After", "")
    if asked.isdecimal():
        return int(asked)
    with suppress(ValueError, TypeError):
        return (parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds()
    return 0


def _refusal(response: httpx2.Response) -> ApiError:
    with suppress(ValueError, LookupError, TypeError):
        body = response.json()
        problems = problems_in(body["detail"])
        if response.status_code == 401:
            problems = [Problem(f"The site has no such token, or it was revoked. {_GET_TOKEN}")]
        return ApiError(response.status_code, problems, body)
    moved = (
        f" It points to {response.headers['Location']}." if response.has_redirect_location else ""
    )
    message = f"{response.url} answered {response.reason_phrase!r}.{moved}"
    if moved or response.status_code == 404:
        message += " Check the site's address, which is all that comes before `/api/v1`."
    return ApiError(response.status_code, [Problem(message)])
