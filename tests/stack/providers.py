"""Mocks of the providers' chat completions endpoints, for `ChatServer.answer`.

Their errors, limits and habits follow each provider's docs and the responses that its users have
published. They count a token for each word, and answer "yes" to the question "label".
"""

import json
from dataclasses import dataclass
from typing import Any

from tests.stack.chat_server import Response, completion

Request = dict[str, Any]
_ANSWER = json.dumps({"label": "yes"})
_REPLY_TOKENS = 5


def tokens_in(request: Request) -> int:
    return sum(len(str(message["content"]).split()) for message in request["messages"])


def _usage(read: int, written: int = _REPLY_TOKENS, **more: Any) -> dict[str, Any]:
    counts = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return {**counts, **more}


def _error(status: int, message: str, kind: str, code: str | None = None, **more: Any) -> Response:
    error = {"message": message, "type": kind, "param": None, "code": code, **more}
    return Response(status, {"error": error})


@dataclass
class OpenAI:
    tokens_a_minute: int = 30_000
    billing_code: str = ""
    reasons: bool = False  # a reasoning model takes fewer options

    def __call__(self, request: Request) -> Response:
        if self.billing_code:
            message = "You exceeded your current quota, please check your plan and billing details."
            return _error(429, message, "insufficient_quota", self.billing_code)
        if self.reasons and (refusal := self._refused_option(request)):
            return refusal
        read = tokens_in(request)
        asked = read + request.get("max_tokens", request.get("max_completion_tokens"))
        if asked > self.tokens_a_minute:
            message = (
                f"Request too large for {request['model']} in organization org-made-up on tokens "
                f"per min (TPM): Limit {self.tokens_a_minute}, Requested {asked}. The input or "
                "output tokens must be reduced in order to run successfully."
            )
            return _error(429, message, "tokens", "rate_limit_exceeded")
        details = {"cached_tokens": 0, "cache_write_tokens": read if read >= 1024 else 0}
        return completion(_ANSWER, usage=_usage(read, prompt_tokens_details=details))

    def _refused_option(self, request: Request) -> Response | None:
        for name in ("max_tokens", "temperature", "logprobs"):
            if name in request:
                message = f"Unsupported parameter: '{name}' is not supported with this model."
                message += " Use 'max_completion_tokens' instead." * (name == "max_tokens")
                return _error(400, message, "invalid_request_error", "unsupported_parameter")
        return None


class Gemini:
    """It puts an error in a list, and counts its reasoning only in the total."""

    @staticmethod
    def error(code: int, status: str, message: str, *details: dict[str, str]) -> Response:
        error = {"code": code, "message": message, "status": status, "details": details}
        return Response(code, [{"error": error}])

    @classmethod
    def bad_key(cls, message: str = "API key not valid. Please pass a valid API key.") -> Response:
        reason = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}
        return cls.error(400, "INVALID_ARGUMENT", message, reason)

    @classmethod
    def over_quota(cls, limit: int, seconds: int) -> Response:
        message = (
            "You exceeded your current quota, please check your plan and billing details.\n"
            "* Quota exceeded for metric: generativelanguage.googleapis.com/"
            f"generate_content_free_tier_requests, limit: {limit}, model: m"
        )
        wait = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{seconds}s"}
        return cls.error(429, "RESOURCE_EXHAUSTED", message, wait)

    def __call__(self, request: Request) -> Response:
        if "logprobs" in request:
            return self.error(400, "INVALID_ARGUMENT", "Logprobs is not enabled for this model")
        read = tokens_in(request)
        return completion(_ANSWER, usage=_usage(read, total_tokens=read + 50))


class Anthropic:
    """It ignores `response_format` and `logprobs`, and likes to explain its answer."""

    NO_CREDIT = _error(
        400,
        "Your credit balance is too low to access the Anthropic API. "
        "Please go to Plans & Billing to upgrade or purchase credits.",
        "invalid_request_error",
    )
    OWN_LIMIT = _error(
        400, "You have reached your specified workspace API usage limits.", "invalid_request_error"
    )
    TIER_LIMIT = _error(
        429,
        "You have reached your API usage limits.",
        "rate_limit_error",
        details={"error_code": "enforced_spend_limit_reached"},
    )

    def __call__(self, request: Request) -> Response:
        reply = f"```json\n{_ANSWER}\n```\n\nThe text reads like an advert."
        return completion(reply, usage=_usage(tokens_in(request), 20))


@dataclass
class Ollama:
    """It cuts a prompt that passes its context in silence, and counts only what it kept."""

    context: int = 4096
    keeps_half: bool = False  # as newer versions do

    def __call__(self, request: Request) -> Response:
        read, written = tokens_in(request), min(request["max_tokens"], _REPLY_TOKENS)
        if read > self.context:
            read = self.context // 2 + 2 if self.keeps_half else self.context
        finish = "stop" if written == _REPLY_TOKENS else "length"
        usage = _usage(read, written)
        return completion(_ANSWER, finish=finish, usage=usage, system_fingerprint="fp_ollama")
