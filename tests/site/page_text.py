"""Removes the layout that the template formatter gives a page, so that tests can search it."""

import re

_BLOCK = (
    "article|aside|audio|blockquote|body|button|caption|dd|details|div|dl|dt|fieldset|footer|form|"
    "h[1-6]|head|header|html|legend|li|main|nav|ol|option|p|progress|section|select|summary|table|"
    "tbody|td|text|tfoot|th|thead|title|tr|ul|video"
)
# These elements show their whitespace and inputs submit it, so it is left as it is.
_VERBATIM = re.compile(
    r"(<(textarea|pre|script)\b[^>]*>|<(p|bdi)\s[^>]*\bcq-(?:text|change|lines)\b[^>]*>)"
    r"(.*?)(?=</(?:\2|\3)\b)"
    r'|(\svalue=")([^"]*)',
    re.DOTALL,
)


def without_layout(html):
    """Collapse whitespace, and remove it at the end of a tag and at the edges of a block."""
    kept = []

    def set_aside(match):
        opening, content = match.group(1, 4) if match[1] else match.group(5, 6)
        kept.append(content)
        return f"{opening}\0"

    html = re.sub(r"[ \t\r\n]+", " ", _VERBATIM.sub(set_aside, html))
    html = re.sub(r"(<\w[^<>]*?) >", r"\1>", html)
    html = re.sub(rf" ?(</?(?:{_BLOCK})\b[^>]*>) ?", r"\1", html)
    return re.sub("\0", lambda _: kept.pop(0), html)
