"""Describe a model's suggestion inside a tool's export, in the one form that `apply` reads."""

from typing import Any

from ...kinds.spelling import plain, trim
from ..values import as_text, storable


def suggestion(question: Any, value: Any, score: Any, model: Any) -> dict[str, Any]:
    """Return the fields of a prediction. A score that isn't a probability is left out."""
    found = {
        "model": plain(storable(as_text(model))),
        "question": trim(storable(as_text(question))),
        "label": value,
    }
    is_for_each = isinstance(value, list) and isinstance(score, list) and len(score) == len(value)
    if is_for_each and all(map(_is_probability, score)):
        choices = (storable(as_text(choice)) for choice in value)
        return found | {"probabilities": dict(zip(choices, score, strict=True))}
    return found | {"confidence": score if _is_probability(score) else None}


def _is_probability(score: Any) -> bool:
    return type(score) in (int, float) and 0 <= score <= 1
