"""Working out each choice's probability from the log probabilities of a reply's tokens.

A server lists the likeliest few tokens at each position of its reply. Where one of the other tokens
would have begun a different choice, that choice gets the probability of branching there.
"""

import json
from collections.abc import Sequence
from math import exp

from pydantic import BaseModel, Field

from . import prompts, replies
from .prompts import Prompt


class Token(BaseModel):
    token: str
    logprob: float = Field(le=0.01)
    # A token may be a part of a character, which its text can't show.
    raw: list[int] | None = Field(None, alias="bytes")
    top_logprobs: list["Token"] = []

    @property
    def content(self) -> bytes:
        return bytes(self.raw) if self.raw else self.token.encode(errors="replace")


def of(prompt: Prompt, reply: str, tokens: Sequence[Token]) -> dict[str, dict[str, float]]:
    """Return probabilities by question and caption, for the questions that take one choice."""
    written = b"".join(token.content for token in tokens)
    # The tokens may include reasoning that the server has taken out of the reply.
    if (shift := written.rfind(reply.strip().encode())) < 0:
        return {}
    shift -= len(reply.removesuffix(reply.lstrip()).encode())
    given, found = replies.given_answers(prompt, reply), {}
    for question in prompts.questions(prompt.form):
        answer, captions = given.get(question.name), prompts.captions(question)
        if (
            answer
            and question.offered
            and isinstance(answer.value, str)
            and answer.value in captions
        ):
            quoted = reply[answer.start] == '"'
            spelt = {c: (json.dumps(c, ensure_ascii=False) if quoted else c) for c in captions}
            # The chosen answer is taken as the reply spells it, which may be with escapes.
            spelt[answer.value] = reply[answer.start : answer.end] if quoted else answer.value
            start = shift + len(reply[: answer.start].encode())
            spellings = {caption: text.encode() for caption, text in spelt.items()}
            if shares := _shares(tokens, written, start, spellings, answer.value):
                found[question.name] = shares
    return found


def _shares(
    tokens: Sequence[Token], written: bytes, start: int, spellings: dict[str, bytes], chosen: str
) -> dict[str, float]:
    mass, rivals = dict.fromkeys(spellings, 0.0), set(spellings) - {chosen}
    path, at = 1.0, 0  # These are the probability of the reply so far, and its length.
    for token in tokens:
        before, at = written[start:at], at + len(token.content)
        if at <= start:
            continue
        # The token may begin before the answer does, as ` "` does.
        lead = token.content[: max(start - (at - len(token.content)), 0)]
        left = {caption for caption in rivals if _agree(spellings[caption], written[start:at])}
        if dropped := rivals - left:
            others = {other.content: exp(other.logprob) for other in token.top_logprobs}
            others.pop(token.content, None)
            if not others:
                return {}
            # A choice that isn't listed is less likely than any that is.
            unlisted = min(exp(token.logprob), *others.values()) / 2 / len(dropped)
            for content, chance in others.items():
                text = before + content.removeprefix(lead)
                if content.startswith(lead) and text != before:
                    fitting = [c for c in (chosen, *rivals) if _agree(spellings[c], text)]
                    for caption in fitting:
                        mass[caption] += path * chance / len(fitting)
            for caption in dropped:
                mass[caption] = mass[caption] or path * unlisted
            path *= exp(token.logprob)
        if not (rivals := left):
            break
    mass[chosen] += path
    total = sum(mass.values())
    return {caption: share / total for caption, share in mass.items()} if total else {}


def _agree(spelling: bytes, text: bytes) -> bool:
    return spelling.startswith(text) or text.startswith(spelling)
