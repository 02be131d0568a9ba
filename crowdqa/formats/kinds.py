"""Describe how files write the answers to each kind of question.

Readers test for a trait, and never for a kind's name.
"""

from typing import NamedTuple


class Traits(NamedTuple):
    # Each answer is a single class. It is cleaned like the label of a file with one question, and
    # gold must look like the labels.
    is_class: bool = False
    # A new question takes the answers in the file as its choices.
    takes_answers_as_choices: bool = False
    has_picks: bool = False
    # A new question's scale is taken from the numbers that were answered.
    has_scale: bool = False
    is_continuous: bool = False
    is_verbatim: bool = False

    @property
    def may_span_lines(self) -> bool:
        return self.has_picks or self.is_verbatim


TRAITS = {
    "choice": Traits(is_class=True, takes_answers_as_choices=True),
    "multi": Traits(takes_answers_as_choices=True, has_picks=True),
    "rating": Traits(has_scale=True),
    "slider": Traits(has_scale=True, is_continuous=True),
    "pair": Traits(),
    "text": Traits(is_verbatim=True),
}
KINDS = tuple(TRAITS)


def traits_of(kind: str) -> Traits:
    """Return a kind's traits. They are all false if the kind is not known yet."""
    return TRAITS.get(kind, Traits())
