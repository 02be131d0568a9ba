"""A project's settings as schemas, with the types, defaults and help of its table's fields."""

from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal

from django.db import models
from ninja import Field
from pydantic import create_model, field_serializer, field_validator

from ..db.amounts import MoneyField
from ..models import Project
from ..models.setting_groups import SETTINGS
from .questions import QuestionSpec
from .schemas import Count, Input

_TYPES: dict[type, Any] = {
    models.BooleanField: bool,
    models.CharField: str,
    MoneyField: Decimal,
    models.FloatField: float,
    models.JSONField: list[str],
    models.PositiveIntegerField: Count,
    models.TextField: str,
}


def _declaration(name: str) -> Any:
    field: Any = Project._meta.get_field(name)
    kind = Literal[tuple(dict(field.choices))] if field.choices else _TYPES[type(field)]
    description = str(field.help_text or field.verbose_name.capitalize())
    return kind | None if field.null else kind, Field(field.get_default(), description=description)


class _Named(Input):
    name: str = Field("", description="The slug, unless given.")
    qualification: str | None = Field(None, description="The slug of a test to be passed first.")
    # These five are shorthand for settings of the main question.
    choices: list[str] = Field([], description="What can be answered.")
    retired_choices: list[str] = Field(
        [], description="Choices that are no longer offered. Labels that gave them still count."
    )
    text_model: Literal["off", "classifier", "ranker"] = Field(
        "off", description="Whether to learn from workers' answers to texts, and how."
    )
    choice_descriptions: dict[str, str] = Field({}, description="What each choice means.")
    choice_examples: dict[str, list[str]] = Field({}, description="Examples of each choice.")

    questions: list[QuestionSpec] | None = Field(
        None, description="In order. `choices` is shorthand for one question, named `label`."
    )

    @field_serializer("questions")
    def _own_settings(self, questions: list[QuestionSpec] | None) -> Any:
        return questions and [question.model_dump(exclude_unset=True) for question in questions]

    @field_validator("qualification", mode="before")
    @classmethod
    def _by_slug(cls, test: object) -> object:
        return test.slug if isinstance(test, Project) else test


if TYPE_CHECKING:
    Settings = _Named
else:
    _OTHERS = [name for name in SETTINGS if name not in ("slug", "kind", *_Named.model_fields)]
    Settings = create_model("Settings", __base__=_Named, **{n: _declaration(n) for n in _OTHERS})


class ProjectSpec(Settings):
    slug: str
    kind: Literal["labelling", "test"] = Field("labelling", description="It can't be changed.")
    warnings: list[str] = Field(
        [], description="Settings that are unlikely to be meant. Read-only."
    )


class Changes(Settings):
    rename_choices: dict[str, str] = Field(
        {}, description="From old names to new. Choices that end with one name are merged."
    )
