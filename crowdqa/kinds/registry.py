"""The registry of kinds. The API's schema, the builder, the importer and `--kind` follow it."""

from collections.abc import Mapping
from typing import Any, TypeVar

from .base import Question, not_a_choice
from .boxes.question import Boxes
from .choice.question import Choice
from .multi.question import Multi
from .pair.question import Pair
from .rating.question import Rating
from .slider.question import Slider
from .spans.question import Spans
from .text.question import Text

_Kind = TypeVar("_Kind", bound=type[Question])

# Every kind by its `key`, in the order in which the builder offers them.
KINDS: dict[str, type[Question]] = {}


def register(kind: _Kind) -> _Kind:
    """Make a kind of question available everywhere. This also works as a class decorator."""
    if KINDS.setdefault(kind.key(), kind) is not kind:
        raise ValueError(f"Another kind of question is already registered as {kind.key()!r}.")
    return kind


def kind_of(settings: Mapping[str, Any]) -> type[Question]:
    """Return the class of a question with these settings. A variant wins over its plain kind."""
    if fitting := [kind for kind in KINDS.values() if kind.fits(settings)]:
        return max(fitting, key=lambda kind: bool(kind.variant))
    raise ValueError(not_a_choice(str(settings["kind"]), public_names(), "kinds"))


def public_names() -> list[str]:
    """Return the values that a question's `kind` can have."""
    return list(dict.fromkeys(kind.kind for kind in KINDS.values()))


register(Choice)
register(Multi)
register(Slider)
register(Rating)
register(Pair)
register(Spans)
register(Boxes)
register(Text)
