"""Limits and validators for the text that users give."""

from django.core.exceptions import ValidationError

from ..db.lookups import is_storable

MAX_CHOICES = 1000
MAX_CHOICE_LENGTH = 500
MAX_GUIDE_LENGTH = 2000
MAX_INSTRUCTIONS_LENGTH = 50_000
MAX_NAME_LENGTH = 200
MAX_KEY_LENGTH = 500
MAX_SHOWN_COLUMNS = 20
MAX_TEXT_LENGTH = 1_000_000


def validate_storable(text: str) -> None:
    if not is_storable(text):
        raise ValidationError("Null characters and unpaired surrogates are not allowed.")


def validate_line(text: str, limit: int = MAX_NAME_LENGTH) -> None:
    validate_storable(text)
    if not text.strip():
        raise ValidationError("This can't be blank.")
    if len(text) > limit:
        raise ValidationError(f"This has {len(text)} characters, and the limit is {limit}.")
    if "\n" in text or "\r" in text:
        raise ValidationError("This must be one line.")


def validate_choices(choices: object, fewest: int = 2) -> None:
    if not isinstance(choices, list) or not all(isinstance(choice, str) for choice in choices):
        raise ValidationError("Give a list of texts.")
    if 0 < len(choices) < fewest or len(choices) > MAX_CHOICES:
        raise ValidationError(f"Give from {fewest} to {MAX_CHOICES} choices.")
    seen = set()
    for choice in choices:
        validate_line(choice, MAX_CHOICE_LENGTH)
        if choice != choice.strip():
            raise ValidationError(f"{choice!r} starts or ends with a space.")
        if choice in seen:
            raise ValidationError(f"{choice!r} is listed twice.")
        seen.add(choice)


def validate_columns(names: object) -> None:
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValidationError("Give a list of texts.")
    if len(names) > MAX_SHOWN_COLUMNS:
        raise ValidationError(f"Give at most {MAX_SHOWN_COLUMNS} columns.")
    for name in names:
        validate_line(name)


def validate_descriptions(by_choice: object) -> None:
    if not isinstance(by_choice, dict) or not all(isinstance(t, str) for t in by_choice.values()):
        raise ValidationError("Give a text for each choice.")
    for text in by_choice.values():
        validate_line(text, MAX_GUIDE_LENGTH)


def validate_examples(by_choice: object) -> None:
    if not isinstance(by_choice, dict) or not all(isinstance(t, list) for t in by_choice.values()):
        raise ValidationError("Give a list of texts for each choice.")
    for examples in by_choice.values():
        validate_descriptions(dict(enumerate(examples)))
