"""Every kind of question."""

from collections.abc import Mapping
from typing import Any

from .base import Question, not_a_choice
from .choice.question import Choice
from .multi.question import Multi
from .pair.question import Pair
from .rating.question import Rating
from .slider.question import Slider
from .text.question import Text

# By the name of each one's module. Where two share a public name, the first that fits is taken.
KINDS: dict[str, type[Question]] = {
    kind.__name__.lower(): kind for kind in (Choice, Multi, Slider, Rating, Pair, Text)
}


def kind_of(settings: Mapping[str, Any]) -> type[Question]:
    for kind in KINDS.values():
        if kind.fits(settings):
            return kind
    names = list(dict.fromkeys(kind.kind for kind in KINDS.values()))
    raise ValueError(not_a_choice(str(settings["kind"]), names, "kinds"))
