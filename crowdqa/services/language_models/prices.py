"""The worst-case, expected and actual cost of a call, in the units of db/amounts.py."""

from fractions import Fraction
from math import ceil
from typing import NamedTuple

from ...db.amounts import PLACES
from ...models import LanguageModel
from .outcomes import Usage
from .prompts import Prompt

# A token is at least one byte of text. A server's template adds some of its own.
_TEMPLATE_TOKENS = 300
# Some cheap models count a picture as tens of thousands of tokens.
_MOST_PICTURE_TOKENS = 50_000
# OpenAI and Anthropic both add a quarter to the price of input that they write to their cache.
_CACHE_WRITE_SURCHARGE = Fraction(1, 4)
# These guesses serve until calls have been measured.
_TOKENS_A_BYTE, _TOKENS_A_QUESTION, _PICTURE_TOKENS = 0.25, 10, 1000
_TOKENS_A_REASON = 40
_MEASURED = 100


def cost(model: LanguageModel, usage: Usage) -> int:
    """Return what these tokens cost, rounded up."""
    surcharge = usage.cache_write_tokens * _CACHE_WRITE_SURCHARGE
    reading = (usage.input_tokens + surcharge) * Fraction(model.input_price)
    writing = usage.output_tokens * Fraction(model.output_price)
    return ceil((reading + writing) * Fraction(10**PLACES, 10**6))


def at_worst(model: LanguageModel, prompt: Prompt) -> int:
    """Return the most that a call can cost.

    Ollama is sent the text a second time, with room for the reply, to check that it fits. That
    is more than any other server adds for writing the text to its cache.
    """
    text = 2 * (prompt.size + _TEMPLATE_TOKENS) + model.max_tokens
    picture = _MOST_PICTURE_TOKENS * prompt.has_image
    return cost(model, Usage(text + picture, model.max_tokens, picture))


def equivalent_size(prompt: Prompt) -> int:
    """Return a prompt's size in bytes, counting a picture as text that costs about as much."""
    return prompt.size + round(_PICTURE_TOKENS / _TOKENS_A_BYTE) * prompt.has_image


class Rates(NamedTuple):
    """How many tokens a version's calls take."""

    calls: int  # The number of calls that this was measured on.
    input_a_byte: float
    output: float
    cache_writes_a_byte: float = 0.0

    @classmethod
    def of(cls, model: LanguageModel, version: int) -> "Rates":
        calls = model.calls.filter(version=version, input_tokens__isnull=False)
        rows = list(calls.values_list("size", *Usage._fields)[:_MEASURED])
        if not rows:
            answers = _TOKENS_A_QUESTION * len(model.project.form.asked)
            return cls(0, _TOKENS_A_BYTE, answers + _TOKENS_A_REASON * model.gives_reason)
        size, read, written, cached = map(sum, zip(*rows, strict=True))
        return cls(len(rows), read / max(size, 1), written / len(rows), cached / max(size, 1))

    def expected(self, model: LanguageModel, prompt: Prompt) -> int:
        size = equivalent_size(prompt)
        tokens = self.input_a_byte * size, self.output, self.cache_writes_a_byte * size
        return cost(model, Usage(*map(round, tokens)))
