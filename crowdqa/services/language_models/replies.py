"""Taking answers from a reply.

A model that is not held to a schema often explains its answer. So a JSON object counts if it
stands on lines of its own, with or without a code fence, and the rest of the reply gives no other
answer. Nothing is picked out of a sentence, since that could be the model quoting the task.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.utils.text import Truncator

from ...formats.values import storable
from ...kinds import Cells, Question, not_a_choice
from ...kinds.spelling import match_choice
from . import prompts
from .prompts import Prompt

_THOUGHTS = re.compile(r"\s*(?:<think>.*?</think>\s*)?", re.DOTALL)
_FENCE = re.compile(r"```(?:json)?\s*", re.IGNORECASE)
_OBJECT_START = re.compile(r"(?:^|```(?:json)?)[ \t]*(?=\{)", re.IGNORECASE | re.MULTILINE)
_OBJECT_END = re.compile(r"[ \t\r]*(?:```|$)", re.MULTILINE)
_LONGEST_REASON = 500
_GAP = re.compile(r"[\s,:]*")


class InvalidReplyError(ValueError):
    pass


class GivenAnswer(NamedTuple):
    value: Any
    start: int  # `start` and `end` give the answer's position in the reply.
    end: int


def given_answers(prompt: Prompt, reply: str) -> dict[str, GivenAnswer]:
    """Return what the reply gives for each question, by the question's name."""
    start, end = _body(reply)
    start, end = _object_among_prose(prompt, reply, start, end) or (start, end)
    asked = prompts.questions(prompt.form)
    try:
        whole = json.loads(reply[start:end])
    except (RecursionError, ValueError):
        whole = reply[start:end].removesuffix(".")
    if isinstance(whole, dict):
        members = list(_members(reply, start))
        if len(members) > len(whole):
            raise InvalidReplyError("It answers a question twice.")
        return dict(members)
    if len(asked) > 1:
        raise InvalidReplyError("It is not a JSON object.")
    # With one question, a model that is not held to a schema may give the bare answer.
    return {asked[0].name: GivenAnswer(whole, start, end)}


def cells(prompt: Prompt, reply: str, remarks: list[str] | None = None) -> Cells:
    """Return a reply's answers. `remarks` gains a sentence on each part that had to be left out."""
    given, found = given_answers(prompt, reply), Cells()
    for question in prompts.questions(prompt.form):
        if not prompt.form.is_met(question.shown_if, found):
            continue
        if question.name in given and (value := given[question.name].value) is not None:
            try:
                value, remark = question.from_reply(value)
                found[question.id] = _cell(question, value, prompt.swapped)
                if remark and remarks is not None:
                    remarks.append(remark)
            except ValueError as error:
                raise InvalidReplyError(f"{question.name}: {error}") from None
        elif question.required or question.name not in given:
            raise InvalidReplyError(f"{question.name}: There is no answer.")
    return {pk: cell for pk, cell in found.items() if cell.strip()}  # A draft may be empty.


def reason(prompt: Prompt, reply: str) -> str:
    """Return the reason that a valid reply gives, if any. An answer counts without one."""
    given = given_answers(prompt, reply).get(prompt.reason_key) if prompt.reason_key else None
    if not (given and isinstance(given.value, str)):
        return ""
    return Truncator(" ".join(storable(given.value).split())).chars(_LONGEST_REASON, "…")


def _cell(question: Question, value: Any, swapped: bool) -> str:
    captions = prompts.captions(question, swapped=swapped)

    def own(part: Any) -> str:
        text = part if isinstance(part, str) else json.dumps(part)
        if (caption := match_choice(text, list(captions))) is None:
            raise ValueError(not_a_choice(text, list(captions)))
        return captions[caption]

    if question.offered and not question.drawn_on:
        value = list(map(own, value)) if isinstance(value, list) else own(value)
    cell = question.cell(value)
    question.check(cell)
    return cell


def _body(reply: str) -> tuple[int, int]:
    """Return where the answer is, without any reasoning before it or a code fence around it."""
    start, end = _past(_THOUGHTS, reply, 0), len(reply.rstrip())
    if reply.startswith("```", start) and reply.endswith("```", start + 3, end):
        return _past(_FENCE, reply, start), len(reply[: end - 3].rstrip())
    return start, end


def _object_among_prose(prompt: Prompt, reply: str, start: int, end: int) -> tuple[int, int] | None:
    """Return where the answer is, if this part of the reply has a JSON object and other text."""
    body = reply[start:end]
    if body.startswith("<think>") or not (opening := _OBJECT_START.search(body)):
        return None
    try:
        first, last = opening.end(), json.JSONDecoder().raw_decode(body, opening.end())[1]
    except (RecursionError, ValueError):
        return None
    if not (rest := body[:first] + body[last:]) or not _OBJECT_END.match(body, last):
        return None
    for question in prompts.questions(prompt.form):
        # In the prompt, the quotes within a task's text are escaped.
        key = rf"""["']{re.escape(question.name)}\\?["']\s*:"""
        if re.search(key, rest):
            raise InvalidReplyError("It answers a question twice.")
        if re.search(rf"""\\{key}""", prompt.user):
            raise InvalidReplyError("It has more than an answer, and may be quoting the task.")
    return start + first, start + last


def _members(reply: str, start: int) -> Iterator[tuple[str, GivenAnswer]]:
    """Yield the members of the valid JSON object that starts here."""
    decoder, at = json.JSONDecoder(), _past(_GAP, reply, start + 1)
    while reply[at] != "}":
        name, at = decoder.raw_decode(reply, at)
        value, end = decoder.raw_decode(reply, at := _past(_GAP, reply, at))
        yield name, GivenAnswer(value, at, end)
        at = _past(_GAP, reply, end)


def _past(pattern: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := pattern.match(text, at)) else at
