"""The rows of the picker, which shows choices that are many or form a tree.

They are ordinary buttons or inputs, in a <details> for each branch, so they work without a script.
They are made here, and kept, because a template would take a tenth of a second over 1,000 of them.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from django.utils.html import format_html
from django.utils.safestring import SafeString

from ..kinds import tree
from .guidelines import as_inline_html

# The letters left out are commands: flag, instructions, play, skip, undo and zoom.
SHORTCUTS = "1234567890abcdeghjklmnoqrtvwxy"
_SEARCH_FROM = 13
Control = Literal["button", "radio", "checkbox"]


class Option(NamedTuple):
    value: str
    caption: str
    key: str
    description: str
    checked: bool


@dataclass
class _Node:
    path: str
    option: Option | None = None
    children: dict[str, "_Node"] = field(default_factory=dict)

    def options(self) -> list[Option]:
        below = [option for child in self.children.values() for option in child.options()]
        return [self.option, *below] if self.option else below


def is_needed(choices: Sequence[str]) -> bool:
    return len(choices) >= _SEARCH_FROM or tree.depth(choices) > 1


def has_keys(choices: Sequence[object]) -> bool:
    """Return whether each choice can have a key. If not, none has, and typing searches them."""
    return len(choices) <= len(SHORTCUTS)


def rows(
    options: Iterable[Option], descriptions: Mapping[str, str], control: Control, name: str
) -> SafeString:
    """Return the options as HTML. `descriptions` has those of the branches too."""
    return _rows(tuple(options), tuple(descriptions.items()), control, name)


@lru_cache(maxsize=32)
def _rows(
    options: tuple[Option, ...],
    described: tuple[tuple[str, str], ...],
    control: Control,
    name: str,
) -> SafeString:
    root, descriptions = _Node(""), dict(described)
    is_tree = tree.depth([option.value for option in options]) > 1
    for option in options:
        node = root
        for path in (*(tree.parents(option.value) if is_tree else ()), option.value):
            node = node.children.setdefault(path, _Node(path))
        node.option = option

    def inside(parent: _Node) -> SafeString:
        above = parent.path and parent.path + tree.SEPARATOR
        return SafeString("".join(drawn(child, above) for child in parent.children.values()))

    def drawn(node: _Node, above: str) -> SafeString:
        if node.option and not node.children:
            return _row(node.option, above, control, name)
        held = node.options()
        own = node.option and _row(node.option._replace(description=""), above, control, name)
        return format_html(
            '<details{}><summary><span dir="auto">{}{}</span><i>{}</i></summary>'
            "<div>{}{}</div></details>",
            " open" if has_keys(options) or any(option.checked for option in held) else "",
            node.path.removeprefix(above),
            _description(descriptions.get(node.path, "")),
            len(held),
            own or "",
            inside(node),
        )

    return inside(root)


def _row(option: Option, above: str, control: Control, name: str) -> SafeString:
    # A screen reader says the whole path, since it can't see which branch the row is in.
    words = format_html(
        '{}<span dir="auto">{}{}{}</span>',
        option.key and format_html('<kbd aria-hidden="true">{}</kbd>', option.key),
        above and format_html("<i>{}</i>", above),
        option.caption.removeprefix(above),
        _description(option.description),
    )
    if control == "button":
        return format_html(
            '<button name="{}" value="{}"{}{}>{}</button>',
            name,
            option.value,
            option.key and format_html(' aria-keyshortcuts="{}"', option.key),
            SafeString(' aria-current="true"' if option.checked else ""),
            words,
        )
    return format_html(
        '<label><input type="{}" name="{}" value="{}" data-key="{}"{}>{}</label>',
        *(control, name, option.value, option.key, " checked" if option.checked else "", words),
    )


def _description(text: str) -> str:
    return text and format_html("<small>{}</small>", as_inline_html(text, links=False))
