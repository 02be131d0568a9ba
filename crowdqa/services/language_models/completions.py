"""Reading a server's successful response."""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter

from ...formats.values import storable
from ...models import Call
from . import chances, replies
from .outcomes import Reply, Usage
from .prompts import Prompt

_LONGEST_REPLY = 200_000
_TOKENS = TypeAdapter(list[chances.Token])
_Count = Annotated[int, Field(ge=0, lt=10**8)]


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: Any = None


class _InputDetails(BaseModel):
    cache_write_tokens: _Count | None = None


class _Usage(BaseModel):
    prompt_tokens: _Count = Field(gt=0)
    completion_tokens: _Count
    total_tokens: _Count = 0
    prompt_tokens_details: _InputDetails | None = None
    # Gateways pass these on from Anthropic's own API.
    cache_creation_input_tokens: _Count | None = None
    cache_read_input_tokens: _Count | None = None


class Completion(BaseModel):
    """A chat completion. OpenAI's own class for it checks nothing.

    The usage and the log probabilities are checked later, since an answer can do without them.
    """

    choices: list[_Choice] = Field(min_length=1)
    usage: Any = None
    system_fingerprint: Any = None

    def tokens(self) -> Usage | None:
        """Return the tokens that are billed, or None if the server doesn't say."""
        try:
            usage = _Usage.model_validate(self.usage)
        except ValueError:
            return None
        read, details = usage.prompt_tokens, usage.prompt_tokens_details
        written = usage.cache_creation_input_tokens or 0
        cached = written + (usage.cache_read_input_tokens or 0)
        # OpenAI counts cached tokens as a part of the prompt's, and Anthropic beside them.
        if details is None or cached > read:
            read += cached
        written = max(written, (details.cache_write_tokens or 0) if details else 0)
        # Gemini counts reasoning only in the total.
        output = max(usage.completion_tokens, usage.total_tokens - read)
        return Usage(max(read, written), output, written)

    def reply(self, prompt: Prompt, unsupported: list[str]) -> Reply:
        choice = self.choices[0]
        content = choice.message.content or ""
        if isinstance(content, list):
            content = "".join(str(part.get("text", "")) for part in content)
        text = storable(choice.message.refusal or content)[:_LONGEST_REPLY]
        state, problem = _verdict(prompt, choice, text)
        found = {}
        if state == Call.State.VALID:
            with suppress(LookupError, TypeError, ValueError):
                tokens = _TOKENS.validate_python(choice.logprobs["content"])
                found = chances.of(prompt, text, tokens)
        return Reply(state, text, storable(problem), found, self.tokens(), unsupported)


def _verdict(prompt: Prompt, choice: _Choice, text: str) -> tuple[Call.State, str]:
    if choice.message.refusal or choice.finish_reason == "content_filter":
        return Call.State.REFUSED, "The model refused to answer."
    # A reply that was cut off may still read well, but "1" could be the start of "10".
    if choice.finish_reason == "length":
        return Call.State.CUT_OFF, "It reached the longest reply. Raise that to ask again."
    remarks: list[str] = []
    try:
        replies.cells(prompt, text, remarks)
    except replies.InvalidReplyError as error:
        return Call.State.INVALID, str(error)
    return Call.State.VALID, " ".join(remarks)
