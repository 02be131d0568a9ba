"""Parse JSON and JSON Lines text into values."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..errors import FormatError, quoted
from ..limits import MAX_NESTING

_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[\]{"])')
_NEXT_VALUE = re.compile(r"[^\s,]")
_TOO_DEEP = f"is nested more than {MAX_NESTING} levels deep."


def looks_like_json(text: str) -> bool:
    return bool(_START.match(text))


def json_values(text: str) -> Iterator[tuple[int, Any]]:
    """Yield each top-level value, with the number of the line on which it starts."""
    decoder = json.JSONDecoder(object_pairs_hook=_object, strict=False)
    line, start, end = 1, 0, 0
    while match := _NEXT_VALUE.search(text, end):
        line += text.count("\n", start, match.start())
        start = match.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            where = f"Line {error.lineno}, column {error.colno}"
            raise FormatError(f"{where} is not valid JSON: {error.msg}.") from None
        except RecursionError:
            raise FormatError(f"The JSON from line {line} {_TOO_DEEP}") from None
        except ValueError as error:
            raise FormatError(f"The JSON from line {line} can't be read: {error}.") from None
        brackets = text.count("[", start, end) + text.count("{", start, end)
        if brackets > MAX_NESTING and is_too_deep(value):
            raise FormatError(f"The JSON from line {line} {_TOO_DEEP}")
        yield line, value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object, refusing a key that appears twice with different values.

    Python's parser would silently keep the last of them.
    """
    found = dict(pairs)
    if len(found) < len(pairs) and any(found[key] != value for key, value in pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"an object has the key {quoted(key)} twice")
    return found


def is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
    return bool(level)
