"""What a server's error means for a run.

The status alone is not enough. Providers report a bad key or an empty balance as a 400, which
usually blames one request, and a request that can never fit as a 429, which usually asks for a
wait. So the codes and the messages that they document are looked at first.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from typing import NamedTuple

from ...formats.values import storable
from .outcomes import Blame, Failure

# With these statuses, the server says that it will not take the request as it stands.
REJECTIONS = (400, 413, 415, 422)
# With these, a gateway gave up waiting, and the model behind it may have gone on.
_GAVE_UP = (504, 524)
_BY_STATUS = {
    **dict.fromkeys(REJECTIONS, Blame.TASK),
    **dict.fromkeys((502, 503, 529), Blame.SERVER),
    429: Blame.RATE,
}
_LONGEST_BODY = 20_000

_BAD_KEY = "The server refused the key (HTTP {}). Give it again."
_NO_CREDIT = "The account has no credit left, or has reached its spending limit."
_NOT_ALLOWED = "The account may not use this model."
_TOO_LARGE = (
    "The task and the longest reply together are more than the account may send in a minute."
)
# Gemini uses several wordings for a key that is wrong, expired or missing.
_KEY_WORDS = re.compile(
    r"API_KEY_INVALID|API key (not valid|expired)|pass a valid API key|"
    r"Missing (or invalid )?Authorization header",
    re.IGNORECASE,
)
# Each has the pattern in the error's body, whom it blames, and what the requester is told.
_KNOWN = (
    # OpenAI sends these with a 429.
    ("insufficient_quota|credit_balance_exhausted", Blame.SETTINGS, _NO_CREDIT),
    ("_spend_limit_exceeded|organization_usage_limit_exceeded", Blame.SETTINGS, _NO_CREDIT),
    ("Request too large for", Blame.TASK, _TOO_LARGE),
    # Anthropic sends the first two with a 400, and the third with a 429.
    ("credit balance is too low", Blame.SETTINGS, _NO_CREDIT),
    ("reached your specified (workspace )?API usage limits", Blame.SETTINGS, _NO_CREDIT),
    ("enforced_spend_limit_reached", Blame.SETTINGS, _NO_CREDIT),
    # Gemini sends a 400 where it needs billing, and a 429 for a model outside the account's plan.
    ("FAILED_PRECONDITION", Blame.SETTINGS, _NOT_ALLOWED),
    (r"Quota exceeded for metric: \S+ limit: 0\b", Blame.SETTINGS, _NOT_ALLOWED),
)
# Gemini gives its wait in the body, and sends no Retry-After.
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d{1,9}(?:\.\d+)?)s"')


class Refusal(NamedTuple):
    """A response whose status is not a success."""

    status: int
    body: str
    retry_after: float

    @property
    def message(self) -> str:
        """The server's own explanation, on one line."""
        text = self.body
        with suppress(LookupError, RecursionError, TypeError, ValueError):
            found = json.loads(text)
            # Gemini puts its error in a list.
            text = str((found[0] if isinstance(found, list) else found)["error"]["message"])
        return storable(" ".join(text[:_LONGEST_BODY].split()))

    def mentions(self, words: Iterable[str]) -> bool:
        message = self.message.lower()
        return any(word in message for word in words)

    def known_cause(self) -> Failure | None:
        """Return the failure if a provider documents this error, so that nothing is guessed."""
        body = self.body[:_LONGEST_BODY] if 400 <= self.status < 500 else ""
        if self.status == HTTPStatus.UNAUTHORIZED or _KEY_WORDS.search(body):
            # The server's own words are left out, since they may quote a part of the key.
            return Failure(Blame.SETTINGS, _BAD_KEY.format(self.status))
        for pattern, blame, advice in _KNOWN:
            if re.search(pattern, body):
                return Failure(blame, f"{advice} {self._quoted()}")
        return None

    def failure(self) -> Failure:
        """Return what the error means, going by its status if its cause is not a known one."""
        status, problem = self.status, self._quoted()
        if known := self.known_cause():
            return known
        if 300 <= status < 400:
            advice = "Redirects are not followed: give the endpoint that it leads to, with the key."
            return Failure(Blame.SETTINGS, f"The server answered HTTP {status}. {advice}")
        if status == HTTPStatus.PAYMENT_REQUIRED:
            return Failure(Blame.SETTINGS, f"{_NO_CREDIT} {problem}")
        if status == HTTPStatus.FORBIDDEN:
            advice = "The key is wrong, or may not use this model."
            return Failure(Blame.SETTINGS, f"{advice} {problem}")
        if status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
            advice = "Check the model's name, and the endpoint, which often ends in /v1."
            return Failure(Blame.SETTINGS, f"{advice} {problem}")
        delay = _RETRY_DELAY.search(self.body[:_LONGEST_BODY])
        wait = max(self.retry_after, float(delay[1]) if delay else 0)
        return Failure(_BY_STATUS.get(status, Blame.UNKNOWN), problem, status in _GAVE_UP, wait)

    def _quoted(self) -> str:
        return f"The server answered HTTP {self.status}: {self.message[:300] or '(nothing)'}"
