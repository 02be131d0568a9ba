"""Converting the values that a program gives for a task's questions into cells."""

from collections.abc import Mapping
from typing import Any

from ...kinds import Form
from ..errors import checking


def main_cell(form: Form, value: Any, field: str, index: int | None = None) -> str:
    """Convert a value of the main question to a cell, which is empty if there is no value."""
    with checking(field, index):
        return "" if value in (None, "") else form.main.cell(value)


def cells(
    form: Form, named: Mapping[str, Any], field: str, index: int | None = None
) -> dict[str, str]:
    """Convert values to cells, by question name, leaving out the empty ones.

    Only their shapes are checked.
    """
    found = {}
    for name, value in named.items():
        with checking(f"{field}.{name[:100]}", index):
            question = form.named(name)
            if value not in (None, ""):
                found[name] = question.cell(value)
    return found
