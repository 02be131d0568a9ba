"""Convert a model to named plain arrays, and back. They hold no code, so loading runs none."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, get_type_hints

import numpy as np

from ..arrays import Records
from .classifier import Classifier
from .ranker import Ranker

# Raise this when the features, the hashes or a field's meaning change.
VERSION = 1
_KINDS = {"classifier": Classifier, "ranker": Ranker}


def to_arrays(model: Classifier | Ranker) -> dict[str, Records]:
    return {"version": np.array(VERSION), **_flatten(model, type(model).__name__.lower())}


def from_arrays(arrays: Mapping[str, Records]) -> Classifier | Ranker:
    kind = next((kind for kind in _KINDS if f"{kind}.scorer.weights" in arrays), None)
    if kind is None or "version" not in arrays:
        raise ValueError("This is not a text model.")
    if arrays["version"].tolist() != VERSION:
        raise ValueError("The model was saved by another version of crowdqa. Train it again.")
    try:
        model: Classifier | Ranker = _build(_KINDS[kind], kind, arrays)
        model.decide(model.scorer.read(["a trial"]).scores)
    except (TypeError, ValueError, IndexError, AttributeError) as error:
        raise ValueError(f"The model is damaged: {error}") from error
    return model


def _flatten(value: Any, name: str) -> dict[str, Records]:
    if not is_dataclass(value):
        return {} if value is None else {name: np.asarray(value)}
    parts = (_flatten(getattr(value, part.name), f"{name}.{part.name}") for part in fields(value))
    return {key: array for part in parts for key, array in part.items()}


def _build(kind: Any, name: str, arrays: Mapping[str, Records]) -> Any:
    values = {}
    for part, annotation in get_type_hints(kind).items():
        key = f"{name}.{part}"
        if is_dataclass(annotation):
            values[part] = _build(annotation, key, arrays)
        elif key in arrays:
            if not np.isfinite(array := arrays[key]).all():
                raise ValueError(f"{key} is not finite.")
            values[part] = array if array.ndim else array.item()
    return kind(**values)
