"""Save a model as named plain arrays, and load it. They hold no code, so loading runs none."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from io import BytesIO
from typing import Any, NamedTuple, TypeAlias, get_args, get_origin, get_type_hints
from zipfile import BadZipFile

import numpy as np

from ..arrays import Records
from .classifier import Classifier
from .inputs import Inputs
from .projection import Projection
from .ranker import Ranker
from .tagger import Tagger

# Raise this when the features, the hashes or a field's meaning change. Version 2 only added fields,
# so version 1 is read in the same way.
VERSION = 2
_KINDS = {"classifier": Classifier, "ranker": Ranker, "tagger": Tagger}

Model: TypeAlias = Classifier | Ranker | Tagger


class NotAModelError(ValueError):
    pass


class Saved(NamedTuple):
    """A model, with all that is needed to apply it somewhere else."""

    model: Model
    names: list[str]  # The names of the model's classes, grades or options, in the model's order.
    encoder: str = ""  # The encoder that made its vectors, if it has any and that is known.


def dumps(saved: Saved) -> bytes:
    """Return the content of an .npz file."""
    buffer, kind = BytesIO(), type(saved.model).__name__.lower()
    about = {"version": VERSION, "names": saved.names, "encoder": saved.encoder}
    arrays = {name: np.array(value) for name, value in about.items()} | _flatten(saved.model, kind)
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def loads(content: bytes) -> Saved:
    """Read what `dumps` wrote. Raises NotAModelError, or ValueError for a damaged model."""
    try:
        with np.load(BytesIO(content), allow_pickle=False) as file:
            arrays = dict(file)
        names, version = [str(name) for name in arrays["names"]], arrays["version"].tolist()
    except (ValueError, TypeError, KeyError, EOFError, BadZipFile, zlib.error):
        raise NotAModelError from None
    if version not in range(1, VERSION + 1):
        raise ValueError("The model was saved by another version of crowdqa. Upgrade to open it.")
    if not (kind := next((kind for kind in _KINDS if f"{kind}.scorer.weights" in arrays), None)):
        raise NotAModelError
    try:
        model: Model = _build(_KINDS[kind], kind, arrays)
        _try_out(model, names)
    except (TypeError, ValueError, IndexError, AttributeError) as error:
        raise ValueError(f"The model is damaged: {error}") from error
    return Saved(model, names, str(arrays.get("encoder", "")))


def _try_out(model: Model, names: list[str]) -> None:
    features = model.scorer.features
    vectors = np.ones((1, len(features.centre))) if isinstance(features, Projection) else None
    scores = model.scorer.read(Inputs(["a trial"], vectors)).scores
    answers = model.probabilities(scores).shape[1]
    if len(names) != (len(model.grades) if isinstance(model, Ranker) else answers):
        raise ValueError("its answers and their names differ in number.")


def _flatten(value: Any, name: str) -> dict[str, Records]:
    if isinstance(value, dict):
        return {name: np.array(json.dumps(value))}
    if not is_dataclass(value):
        return {} if value is None else {name: np.asarray(value)}
    parts = (_flatten(getattr(value, part.name), f"{name}.{part.name}") for part in fields(value))
    return {key: array for part in parts for key, array in part.items()}


def _build(kind: Any, name: str, arrays: Mapping[str, Records]) -> Any:
    values = {}
    for part, annotation in get_type_hints(kind).items():
        key = f"{name}.{part}"
        # A field that may be one of several classes is the one whose first field was saved.
        for option in filter(is_dataclass, (annotation, *get_args(annotation))):
            if any(stored.startswith(f"{key}.{fields(option)[0].name}") for stored in arrays):
                values[part] = _build(option, key, arrays)
        if (array := arrays.get(key)) is None:
            continue
        if array.dtype.kind != "U" and not np.isfinite(array).all():
            raise ValueError(f"{key} is not finite.")
        value: Any = array if array.ndim else array.item()
        values[part] = json.loads(value) if get_origin(annotation) is dict else value
    return kind(**values)
