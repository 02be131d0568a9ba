"""The setting that switches the learner on, for the kinds whose answers it can learn."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from .base import Question

_ABOUT = (
    "The learner trains on workers' answers, so that most tasks need no person. Switching it on "
    "may fetch a sentence encoder from Hugging Face, which Data › Learner names. A classifier "
    "suits any question. A ranker is also a second marker, for choices that are grades."
)
Learning: TypeAlias = Annotated[
    Literal["off", "classifier"], Field(title="Learner", description=_ABOUT)
]
LearningOrMarking: TypeAlias = Annotated[
    Literal["off", "classifier", "ranker"], Field(title="Learner", description=_ABOUT)
]


def is_learnable(question: Question) -> bool:
    """Return whether the learner can be switched on. It needs answers that all tasks share."""
    has_setting = "text_model" in type(question).model_fields
    return has_setting and bool(question.allowed or not question.takes_own_choices)
