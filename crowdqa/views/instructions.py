from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

# With HTML off, tags stay text, and the parser itself refuses script URLs.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


def as_html(markdown: str) -> SafeString:
    return SafeString(_MARKDOWN.render(markdown))
