"""A note or a correction. Each worker's is kept as it was written, and nothing is inferred."""

from typing import Any

from pydantic import Field

from inference.kinds.text import Texts

from ..base import Question
from ..spelling import UNSTORABLE
from ..translation import gettext as _
from .cells import TextCells

_LONGEST = 100_000


class Text(Question):
    kind, caption = "text", "Free text"
    value_type = str
    cell_format = TextCells()
    columns = ("texts",)
    inferred = False
    starts_from_suggestion = True

    longest: int = Field(5000, ge=1, le=_LONGEST, description="The most characters of a text.")
    drafted: bool = Field(
        False,
        description="Whether the project's language models write a draft, which workers start "
        "from if the project shows suggestions.",
    )

    def cell(self, value: Any) -> str:
        if not isinstance(value, str):
            raise ValueError("Give a text.")
        return value

    def value(self, cell: str) -> str:
        return cell

    def read(self, text: str) -> str:
        return text

    def check(self, cell: str) -> None:
        if UNSTORABLE.search(cell):
            raise ValueError("Null characters and unpaired surrogates are not allowed.")
        _check_length(cell, _LONGEST)

    def check_limits(self, cell: str) -> None:
        _check_length(cell, self.longest)

    def posted(self, inputs: list[str]) -> str | None:
        text = super().posted(inputs)
        return text and str(text.replace("\r\n", "\n"))

    def reply_schema(self) -> dict[str, Any]:
        wanted = f"a text of at most {self.longest} characters"
        return {"type": "string", "description": wanted} if self.drafted else {}

    def estimator(self) -> Texts:
        return Texts()


def _check_length(text: str, limit: int) -> None:
    if len(text) > limit:
        sizes = {"size": len(text), "limit": limit}
        raise ValueError(_("This has %(size)d characters, and the limit is %(limit)d.") % sizes)
