"""Read what models write themselves: OpenAI's batch results, and a Hugging Face pipeline's scores.

Each record becomes a plain one with the keys task, model, prediction, confidence and probabilities.
"""

import ast
import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...kinds.spelling import as_number, normalise
from ..errors import FormatError, Notes, listed, quoted
from ..values import as_text
from ..vocabulary import role_of

Item = tuple[int, dict[str, Any]]

OPENAI, PIPELINE = "OpenAI batch results", "Hugging Face pipeline output"
_ANSWER_KEYS = ("label", "prediction", "answer", "class", "classification", "category", "choice")
_REMARK_KEYS = ("reason", "reasoning", "rationale", "explanation", "justification", "thoughts")
_CONFIDENCE_KEYS = ("confidence", "probability")
_CLASS_KEYS = {"index", "rank", "logit", "label_id", "class_id"}
_EMPHASIS = re.compile(r"""(\*\*|['"])([^*'"]+?)\.?\1""")
# The key of a pipeline's result when a row holds nothing else.
BARE = "scores"


def tool_of(record: dict[str, Any]) -> str:
    """Return the name of the tool that writes such a record, or "" if no model's does."""
    if record.keys() >= {"custom_id", "response"} and isinstance(record["response"], dict | None):
        return OPENAI
    return PIPELINE if _scores(record) else ""


def flatten(items: Iterator[Item], tool: str, notes: Notes) -> Iterator[Item]:
    for number, record in items:
        if tool == OPENAI:
            yield from ((number, flat) for flat in _batch_result(record, number, notes))
        else:
            yield number, _pipeline_result(record)


def is_scored(value: Any) -> bool:
    """Return whether a value is a pipeline's list of labels, each with its score."""
    return isinstance(value, list) and bool(value) and all(map(_is_scored_label, value))


def _is_scored_label(entry: Any) -> bool:
    if not (isinstance(entry, dict) and entry.keys() >= {"label", "score"}):
        return False
    # With any other key it may be a record of its own, a person's answer, a span or a box.
    return entry.keys() - {"label", "score"} <= _CLASS_KEYS


def scores_in(cell: str) -> dict[str, Any]:
    """Return the score of each label, if a cell holds a pipeline's result in JSON or Python."""
    if "score" not in cell or not cell.lstrip().startswith(("[", "{")):
        return {}
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return (_scores({BARE: parse(cell.strip())}) or ([], {}))[1]
    return {}


def _scores(record: dict[str, Any]) -> tuple[list[str], dict[str, Any]] | None:
    """Return the keys that hold a pipeline's result, and its score for each label."""
    labels, scores = record.get("labels"), record.get("scores")
    if isinstance(labels, list) and isinstance(scores, list) and 0 < len(labels) == len(scores):
        # This is how a zero-shot pipeline writes them. Workers' labels can have scores too, but
        # those repeat and don't add up to 1.
        are_shares = all(type(score) in (int, float) and 0 <= score <= 1 for score in scores)
        is_whole = are_shares and len(set(map(as_text, labels))) == len(labels) > 1
        if are_shares and ("sequence" in record or (is_whole and abs(sum(scores) - 1) < 0.001)):
            return ["labels", "scores"], dict(zip(map(as_text, labels), scores, strict=True))
        return None
    # Beside people's answers, scores are only what a tool suggested to them.
    if any(role_of(key) == "worker" or key.startswith("annotation") for key in record):
        return None
    for key, value in record.items():
        if isinstance(value, dict) and "sequence" in value and (inner := _scores(value)):
            return [key], inner[1]
        is_wrapped = isinstance(value, list) and len(value) == 1 and isinstance(value[0], list)
        found = value[0] if is_wrapped else [value] if isinstance(value, dict) else value
        if is_scored(found):
            return [key], {as_text(one["label"]): one["score"] for one in found}
    return None


def _pipeline_result(record: dict[str, Any]) -> dict[str, Any]:
    keys, scores = _scores(record) or ([], {})
    flat = {key: value for key, value in record.items() if key not in keys}
    if "sequence" in flat and "text" not in flat:
        flat["text"] = flat.pop("sequence")
    if len(scores) > 1:
        return flat | {"prediction": max(scores, key=_score(scores)), "probabilities": scores}
    label, score = next(iter(scores.items()), (None, None))
    return flat | {"prediction": label, "confidence": score}


def _score(scores: dict[str, Any]) -> Any:
    return lambda label: float(as_number(as_text(scores[label])) or 0)


def _at(value: Any, *path: Any) -> Any:
    """Follow keys and positions into a value. Return None where there is no such part."""
    for step in path:
        try:
            value = value[step] if isinstance(value, dict | list) else None
        except (LookupError, TypeError):
            return None
    return value


def _batch_result(record: dict[str, Any], row: int, notes: Notes) -> Iterator[dict[str, Any]]:
    body = _at(record, "response", "body")
    task, reply = as_text(record.get("custom_id")), _reply(body)
    is_cut_short = _at(body, "choices", 0, "finish_reason") == "length" and reply.startswith("{")
    if not reply or is_cut_short:
        error = _at(record, "error", "message") or _at(body, "error", "message")
        cause = f"failed with {quoted(as_text(error))}" if error else "has no whole reply"
        notes.add("failed requests", f"Row {row}, for {quoted(task)}, {cause}, and was left out.")
        return
    common = {"task": task, "model": _at(body, "model")}
    answer: Any = reply.removesuffix(".") if reply.count(".") == 1 else reply
    if marked := _EMPHASIS.fullmatch(answer):
        answer = marked[2]
    with suppress(ValueError, RecursionError):
        answer = json.loads(reply)
    if not isinstance(answer, dict):
        yield common | {"prediction": answer, "confidence": _chance(body)}
        return
    names = {normalise(key): key for key in answer}
    confidence = next((answer[names[key]] for key in _CONFIDENCE_KEYS if key in names), None)
    left = [key for name, key in names.items() if name not in (*_REMARK_KEYS, *_CONFIDENCE_KEYS)]
    if not left:
        raise FormatError(f"The reply in row {row} has no answer, only {listed(answer)}.")
    named = [key for key in left if normalise(key) in _ANSWER_KEYS]
    if len(left) == 1 or len(named) == 1:
        yield common | {"prediction": answer[(named or left)[0]], "confidence": confidence}
    else:  # The reply answers several questions, each under its name.
        yield from (common | {"question": key, "prediction": answer[key]} for key in left)


def _reply(body: Any) -> str:
    """Return the text of a chat completion, a tool call, a completion or a response."""
    choice, output = _at(body, "choices", 0), _at(body, "output")
    texts = [
        _at(choice, "message", "content"),
        _at(choice, "message", "tool_calls", 0, "function", "arguments"),
        _at(choice, "text"),
    ]
    for item in output if isinstance(output, list) else ():
        if _at(item, "type") != "reasoning":
            texts += _at(item, "content", 0, "text"), _at(item, "arguments")
    text = next((text for text in texts if text and isinstance(text, str)), "")
    text = text.rpartition("</think>")[2].strip()
    return text.removeprefix("```json").strip("`").strip()


def _chance(body: Any) -> float | None:
    """Return the probability of the whole reply, if the request asked for log probabilities."""
    tokens = _at(body, "choices", 0, "logprobs", "content")
    logs = [_at(token, "logprob") for token in tokens] if isinstance(tokens, list) else []
    is_known = logs and all(isinstance(log, int | float) for log in logs)
    return round(math.exp(min(sum(logs), 0)), 6) if is_known else None
