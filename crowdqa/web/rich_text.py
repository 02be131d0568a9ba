"""A task's texts as HTML: plain, Markdown or a chat. HTML in them always stays text."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from ..models import Project

Format = Project.TextFormat
# No pictures: one in a model's answer could tell its host who reads it.
_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True})
_MARKDOWN.enable(["table", "strikethrough"]).disable("image")
# A code fence, or the line under a table's header.
_SURELY_MARKDOWN = re.compile(r"^ {0,3}```|^[ |:]{0,9}-{3,}[ :]{0,9}\|[ :]{0,9}-{3}", re.MULTILINE)
# Longer texts would take seconds to parse, and are shown as they are.
_LONGEST_MARKDOWN = 100_000
_ATTRIBUTES: dict[str, dict[str, str | int | float]] = {
    "link_open": {"target": "_blank", "rel": "noreferrer"},
    # This lets a keyboard scroll them.
    "table_open": {"tabindex": "0"},
}


class Message(NamedTuple):
    role: str
    content: str


def messages_of(value: object) -> list[Message]:
    """Return a chat's messages. A chat is a JSON list of objects with `role` and `content`."""
    if not isinstance(value, list) or not all(
        isinstance(one, dict) and isinstance(one.get("role"), str) and "content" in one
        for one in value
    ):
        return []
    return [Message(one["role"], _content(one)) for one in value]


def _content(message: dict[str, Any]) -> str:
    """Return a message's text. Other parts, and calls of tools, are shown as JSON."""
    content = message["content"]
    parts = [*(content if isinstance(content, list) else [content]), message.get("tool_calls")]
    texts = (part.get("text", part) if isinstance(part, dict) else part for part in parts if part)
    return "\n\n".join(
        text
        if isinstance(text, str)
        else f"```\n{json.dumps(text, indent=1, ensure_ascii=False)}\n```"
        for text in texts
    )


def as_html(text: str, text_format: str) -> SafeString | None:
    """Render a text as HTML, or return None if it is plain text."""
    if text_format == Format.PLAIN or len(text) > _LONGEST_MARKDOWN:
        return None
    if text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            if messages := messages_of(json.loads(text)):
                shown = [(role, _markdown(content)) for role, content in messages]
                return render_to_string("crowdqa/chat.html", {"messages": shown})
    return (
        _markdown(text) if text_format == Format.MARKDOWN or _SURELY_MARKDOWN.search(text) else None
    )


def _markdown(text: str) -> SafeString:
    tokens = _MARKDOWN.parse(text)
    for token in (part for block in tokens for part in (block, *(block.children or ()))):
        token.attrs.pop("style", None)  # The pages' security policy forbids inline styles.
        token.attrs.update(_ATTRIBUTES.get(token.type, {}))
    return SafeString(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
