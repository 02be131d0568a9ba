"""Checking a request's body so that its mistakes cost no more than the few that are reported.

Pydantic builds an error for every mistake before it reports any, and a large body can hold
millions.
"""

from itertools import islice
from typing import Annotated, Any, TypeVar

from pydantic import ValidationError, ValidatorFunctionWrapHandler, WrapValidator
from pydantic_core import CoreSchema, InitErrorDetails, PydanticCustomError

MOST_ERRORS = 100
_ITEMS_AT_ONCE = 100
_Item = TypeVar("_Item")


def _in_slices(items: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """Validate a batch a few items at a time, and stop once there are enough errors to report."""
    if not isinstance(items, list):
        return validate(items)
    valid: list[Any] = []
    errors: list[InitErrorDetails] = []
    for start in range(0, len(items), _ITEMS_AT_ONCE):
        try:
            valid += validate(items[start : start + _ITEMS_AT_ONCE])
        except ValidationError as error:
            for found in error.errors(include_url=False)[:MOST_ERRORS]:
                index, *path = found["loc"]
                kind = PydanticCustomError(found["type"], found["msg"])
                errors.append({"type": kind, "loc": (start + int(index), *path), "input": None})
            if len(errors) >= MOST_ERRORS:
                break
    if errors:
        raise ValidationError.from_exception_data("batch", errors)
    return valid


BatchOf = Annotated[list[_Item], WrapValidator(_in_slices)]


def with_few_unknown_fields(given: Any, known: dict[str, Any]) -> Any:
    """Drop an object's unknown fields beyond those that will be reported."""
    if not isinstance(given, dict) or len(given) <= len(known) + MOST_ERRORS:
        return given
    unknown = islice((name for name in given if name not in known), MOST_ERRORS)
    return {name: given[name] for name in (*known, *unknown) if name in given}


def fail_fast(schema: CoreSchema) -> CoreSchema:
    """Make each list and dict in a model's schema stop at its first wrong item."""
    waiting: list[Any] = [schema]
    while waiting:
        part = waiting.pop()
        if isinstance(part, list):
            waiting += part
        elif isinstance(part, dict):
            if part.get("type") in ("list", "dict"):
                part["fail_fast"] = True
            waiting += part.values()
    return schema
