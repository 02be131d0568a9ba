"""Guidelines as HTML, and what changed between two versions."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from html import unescape
from itertools import takewhile
from operator import eq

from django.utils.html import escape, format_html, format_html_join, linebreaks, strip_tags
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from ..kinds import Question, tree
from ..models import Guidelines, Project
from ..models.validation import MAX_TEXT_LENGTH

# With HTML off, tags stay text, and the parser itself refuses script URLs.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_INLINE = MarkdownIt("commonmark", {"html": False}).disable("image")
_CAPTION = MarkdownIt("commonmark", {"html": False}).disable(["image", "link", "autolink"])
_PIECE = re.compile(r"\w+|\s+|.")
# A practice task's explanation can be this long. Only instructions that were stored before they had
# a limit can be longer. They could take minutes to parse, so they are shown as they were typed.
_LONGEST_MARKDOWN = MAX_TEXT_LENGTH
# Comparing takes time by the square of the length, or worse. So beyond this many lines or pieces of
# text, not counting an unchanged beginning and end, the old ones are shown as replaced by the new.
_MOST_COMPARED = 1000


@lru_cache(maxsize=128)
def as_html(markdown: str) -> SafeString:
    """Render a requester's Markdown. Each process does that once for a text, and keeps it."""
    if len(markdown) > _LONGEST_MARKDOWN:
        return SafeString(linebreaks(markdown, autoescape=True))
    return SafeString(_MARKDOWN.render(markdown))


@lru_cache(maxsize=4096)
def as_inline_html(markdown: str, *, links: bool = True) -> SafeString:
    """Render emphasis, code and links, but no blocks. A link opens beside the worker's task."""
    parser = _INLINE if links else _CAPTION
    tokens = parser.parseInline(markdown)
    for token in (part for line in tokens for part in line.children or ()):
        if token.type == "link_open":
            token.attrs.update(target="_blank", rel="noreferrer")
    return SafeString(parser.renderer.render(tokens, parser.options, {}))


def plain_title(question: Question) -> str:
    """Return a question's prompt without its Markdown, or else its name, to quote in a sentence."""
    return unescape(strip_tags(as_inline_html(question.prompt))) or question.name


def in_full(project: Project) -> SafeString:
    """Render the instructions, and then the examples of each choice that is on offer."""
    examples = (
        (
            _named(_("Examples of “%s”") % choice, plain_title(question), project),
            format_html_join(
                "", "<blockquote><p>{}</p></blockquote>", zip(map(as_inline_html, texts))
            ),
        )
        for question in project.form.asked
        for choice in tree.with_branches(question.offered)
        if (texts := getattr(question, "examples", {}).get(choice))
    )
    return as_html(project.instructions) + format_html_join("", "<h3>{}</h3>{}", examples)


def _named(caption: str, question: str, project: Project) -> str:
    """Say which question a caption is about, if the project has several."""
    return f"{question} · {caption}" if len(project.form) > 1 else caption


def changes(old: Guidelines | None, new: Guidelines) -> tuple[SafeString, ...]:
    """Return each passage that differs, with words taken out in <del> and words put in in <ins>."""
    # A question goes by its newer name on both sides, since a new name is no change of guidance.
    names = {pk: question["name"] for pk, question in new.questions.items()}
    return _changes(_text(old, names, new.project) if old else "", _text(new, names, new.project))


def _text(version: Guidelines, names: dict[str, str], project: Project) -> str:
    lines = [line for line in version.instructions.splitlines() if line.strip()]
    for pk, question in sorted(version.questions.items()):
        name = names.get(pk, question["name"])
        for choice, text in sorted(question["descriptions"].items()):
            lines.append(f"{_named(choice, name, project)}: {text}")
        for choice, examples in sorted(question["examples"].items()):
            caption = _named(_("Example of “%s”") % choice, name, project)
            lines += [f"{caption}: {text}" for text in examples]
        for part, caption in (("prompt", _("The question “%s”")), ("help", _("Help with “%s”"))):
            if text := " ".join(question[part].split()):
                lines.append(f"{caption % name}: {text}")
    return "\n".join(lines)


@lru_cache(maxsize=128)
def _changes(old: str, new: str) -> tuple[SafeString, ...]:
    """Compare two texts. Every worker is shown the same change, so the result is kept."""
    return tuple(
        _marked("\n".join(was), "\n".join(now))
        for is_same, was, now in _compared(old.splitlines(), new.splitlines())
        if not is_same
    )


def _marked(old: str, new: str) -> SafeString:
    parts = []
    for is_same, was, now in _compared(*(_PIECE.findall(text) for text in (old, new))):
        if is_same:
            parts.append(escape("".join(now)))
        else:
            marked = (("del", "".join(was)), ("ins", "".join(now)))
            parts += [format_html("<{0}>{1}</{0}>", mark, text) for mark, text in marked if text]
    return SafeString("".join(parts))


def _compared(was: list[str], now: list[str]) -> Iterator[tuple[bool, list[str], list[str]]]:
    """Split two lists into stretches. Yield whether each is the same in both, and its two sides."""
    start = _shared_start(was, now)
    end = _shared_start(was[start:][::-1], now[start:][::-1])
    old, new = was[start : len(was) - end], now[start : len(now) - end]
    yield True, was[:start], now[:start]
    if max(len(old), len(new)) > _MOST_COMPARED:
        yield False, old, new
    else:
        for tag, i, j, k, m in SequenceMatcher(str.isspace, old, new).get_opcodes():
            yield tag == "equal", old[i:j], new[k:m]
    yield True, was[len(was) - end :], now[len(now) - end :]


def _shared_start(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))
