"""Read models' suggestions from the nested records of Label Studio and Argilla."""

from collections.abc import Iterator
from typing import Any

from ...kinds.spelling import plain, trim
from ..records import PredictionRecord
from ..values import as_text, storable

_SCALAR_CONTROLS = {"rating": "rating", "number": "number", "pairwise": "selected"}


def suggestion(question: Any, value: Any, score: Any, model: Any, tool: str) -> PredictionRecord:
    """Build a prediction that names no task yet. A score that isn't a probability is left out."""
    name = plain(storable(as_text(model))) or tool
    record = PredictionRecord("", name, value, question=trim(storable(as_text(question))))
    is_for_each = isinstance(value, list) and isinstance(score, list) and len(score) == len(value)
    if is_for_each and all(map(_is_probability, score)):
        return record._replace(probabilities=dict(zip(map(as_text, value), score, strict=True)))
    return record._replace(confidence=score if _is_probability(score) else None)


def _is_probability(score: Any) -> bool:
    return type(score) in (int, float) and 0 <= score <= 1


def of_label_studio(task: dict[str, Any]) -> Iterator[PredictionRecord]:
    """Yield the predictions of a Label Studio task.

    Those that can't be read, such as spans or a prediction's bare id, have no label.
    """
    found = task.get("predictions")
    for prediction in found if isinstance(found, list) else ():
        if not isinstance(prediction, dict):
            yield PredictionRecord("", "")
            continue
        results = prediction.get("result")
        for result in results if isinstance(results, list) else ():
            if isinstance(result, dict) and "from_name" in result:
                score = result.get("score", prediction.get("score"))
                model = prediction.get("model_version")
                yield suggestion(result["from_name"], _value(result), score, model, "Label Studio")


def _value(result: dict[str, Any]) -> Any:
    control, value = str(result.get("type")), result.get("value")
    # The result marks a span or a box.
    if not isinstance(value, dict) or "start" in value or "x" in value:
        return None
    if control == "taxonomy" and isinstance(paths := value.get(control), list):
        return [" / ".join(map(str, path)) if isinstance(path, list) else path for path in paths]
    return value.get("choices" if control == "choices" else _SCALAR_CONTROLS.get(control))


def of_argilla(record: dict[str, Any]) -> Iterator[PredictionRecord]:
    """Yield an Argilla record's suggestions. Version 2 keys them by question, and 1 lists them."""
    found = record.get("suggestions")
    if isinstance(found, dict):
        found = [{"question_name": q, **one} for q, one in found.items() if isinstance(one, dict)]
    for one in found if isinstance(found, list) else ():
        if isinstance(one, dict):
            question, value, score = map(one.get, ("question_name", "value", "score"))
            yield suggestion(question, value, score, one.get("agent"), "Argilla")
