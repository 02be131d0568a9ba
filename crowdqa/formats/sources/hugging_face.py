"""Interpret the names that Hugging Face's `datasets` gives to classes, splits and shards."""

import json
import re
from pathlib import PurePosixPath
from typing import Any

from ..errors import FormatError, quoted
from ..values import storable

_NO_LABEL = -1
_OWN_FILES = re.compile(r"dataset_(?:infos?|dict)\.json|state\.json|cache-.*\.arrow|README\.md")
_SHARD = re.compile(r"(.+?)-[0-9]+-of-[0-9]+(?:-\w+)?|(?:part-)?[0-9]{4,5}(?:-.*)?")
_SPLITS = ("train", "test", "validation", "valid", "val", "dev")


def is_bookkeeping_file(name: str) -> bool:
    """Return whether this is one of the metadata or cache files beside a data set's shards."""
    return bool(_OWN_FILES.fullmatch(PurePosixPath(name).name))


def split_of(name: str) -> str:
    """Return the split that a file holds, such as "train", or "" if its name doesn't say."""
    path = PurePosixPath(name)
    if shard := _SHARD.fullmatch(path.stem):
        return shard[1] if shard[1] not in (None, "data") else path.parent.name or "data"
    if path.stem == "metadata":
        return path.parent.name if path.parent.name in _SPLITS else ""
    return path.stem if path.stem in _SPLITS else ""


def class_columns(metadata: dict[bytes, bytes] | None) -> dict[str, Any]:
    """Return the class names of each column that holds class numbers.

    The names are nested in the same way as the column's values.
    """
    try:
        described = json.loads((metadata or {}).get(b"huggingface", b"{}"))
        return _names(described.get("info", {}).get("features")) or {}
    except (ValueError, AttributeError, KeyError, TypeError, RecursionError):
        raise FormatError("The file's Hugging Face metadata is damaged.") from None


def _names(feature: Any) -> Any:
    if isinstance(feature, list):  # This is an older way to describe a list of one feature.
        return _names(feature[0]) if feature else None
    if not isinstance(feature, dict):
        return None
    if feature.get("_type") == "ClassLabel":
        return [storable(str(name)) for name in feature["names"]]
    if "_type" in feature:
        return _names(feature.get("feature"))
    return {key: names for key, part in feature.items() if (names := _names(part))}


def with_class_names(value: Any, names: Any, header: str) -> Any:
    if isinstance(value, list):
        return [with_class_names(item, names, header) for item in value]
    if isinstance(value, dict) and isinstance(names, dict):
        return {key: with_class_names(part, names.get(key), header) for key, part in value.items()}
    if not isinstance(value, int) or not isinstance(names, list):
        return value
    if value == _NO_LABEL:
        return None
    if not 0 <= value < len(names):
        raise FormatError(f"{quoted(header)} holds the class {value}, but names only {len(names)}.")
    return names[value]
