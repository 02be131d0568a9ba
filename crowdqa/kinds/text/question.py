"""A note or a correction. Each worker's is kept as it was written, and nothing is inferred."""

from typing import Any

from django.utils.translation import gettext as _
from pydantic import Field

from inference.kinds.text import Texts

from ...formats.values import storable
from ..base import Question

_LONGEST = 100_000


class Text(Question):
    kind, caption = "text", "Free text"
    columns = ("texts",)
    inferred = False

    longest: int = Field(5000, ge=1, le=_LONGEST, description="The most characters of a text.")

    @property
    def template(self) -> str:
        return "crowdqa/questions/text.html"

    def cell(self, value: Any) -> str:
        if not isinstance(value, str):
            raise ValueError("Give a text.")
        return value

    def value(self, cell: str) -> str:
        return cell

    def read(self, text: str) -> str:
        return text

    def check(self, cell: str) -> None:
        if storable(cell) != cell:
            raise ValueError("Null characters and unpaired surrogates are not allowed.")
        _check_length(cell, _LONGEST)

    def check_limits(self, cell: str) -> None:
        _check_length(cell, self.longest)

    def posted(self, inputs: list[str]) -> str | None:
        text = super().posted(inputs)
        return text and str(text.replace("\r\n", "\n"))

    def estimator(self) -> Texts:
        return Texts()


def _check_length(text: str, limit: int) -> None:
    if len(text) > limit:
        sizes = {"size": len(text), "limit": limit}
        raise ValueError(_("This has %(size)d characters, and the limit is %(limit)d.") % sizes)
