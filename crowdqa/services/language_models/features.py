"""The optional parts of a request, and finding out which of them a server lacks."""

from http import HTTPStatus
from typing import Any

from ...models import LanguageModel
from .prompts import Prompt
from .refusals import REJECTIONS, Refusal

# These are the words with which a server would complain of each feature. Features are given up in
# this order.
_WORDS = {
    "logprobs": ("logprob",),
    "json_schema": ("response_format", "schema", "structured output", "grammar"),
    "json_object": ("response_format", "json_object", "json mode"),
    "temperature": ("temperature",),
    "max_tokens": ("max_completion_tokens",),
}
_CRASH = HTTPStatus.INTERNAL_SERVER_ERROR


class Features:
    """Chooses the options of one call, and drops those that the server refuses.

    A feature is dropped for later calls too only if the server rejects it before it has answered
    any call of this run. After that, or after a 500, the cause is more likely to be this one task
    or a passing fault.
    """

    def __init__(self, model: LanguageModel, prompt: Prompt) -> None:
        self._model, self._prompt = model, prompt
        # These features are left out of later calls.
        self.unsupported = list(model.unsupported or ())
        self._dropped = set(self.unsupported)  # These are left out of this call.
        self._has_crashed = False

    def options(self) -> dict[str, Any]:
        schema = {"name": "answers", "strict": True, "schema": self._prompt.schema}
        # The schema comes after JSON mode, so that it replaces it.
        features: dict[str, dict[str, Any]] = {
            "json_object": {"response_format": {"type": "json_object"}},
            "json_schema": {"response_format": {"type": "json_schema", "json_schema": schema}},
            "logprobs": {"logprobs": True, "top_logprobs": 5},
            "temperature": {"temperature": 0},
        }
        options = self.longest_reply(self._model.max_tokens)
        for name, own in features.items():
            options |= {} if name in self._dropped else own
        return options

    def longest_reply(self, tokens: int) -> dict[str, Any]:
        """Return the option that limits the length of the reply.

        Its older name is preferred, since a server that doesn't know the newer would ignore it.
        """
        return {"max_completion_tokens" if "max_tokens" in self._dropped else "max_tokens": tokens}

    def adapt_to(self, refusal: Refusal) -> bool:
        """Drop the feature that the server refused, and return whether to send the call again."""
        if refusal.known_cause() or not (feature := self._at_fault(refusal)):
            return False
        if refusal.status == _CRASH and not self._has_crashed:
            self._has_crashed = True  # The same request gets one more chance.
            return True
        self._dropped.add(feature)
        if self._model.unsupported is None and refusal.status != _CRASH:
            self.unsupported.append(feature)
        return True

    def _at_fault(self, refusal: Refusal) -> str:
        if refusal.status not in (*REJECTIONS, 403, _CRASH, 501):
            return ""
        left = [name for name in _WORDS if name not in self._dropped]
        if named := [name for name in left if refusal.mentions(_WORDS[name])]:
            return named[0]
        # Not every server says what it lacks. Until it has answered a call, each feature is dropped
        # in turn.
        guessing = self._model.unsupported is None and refusal.status in REJECTIONS
        return next((name for name in left if guessing and name != "max_tokens"), "")
