"""Translate what a kind shows to workers, without depending on Django."""

from collections.abc import Callable

_translate: Callable[[str], str] = str


def translate_with(translate: Callable[[str], str]) -> None:
    """Set the function that translates messages. The site gives Django's when it starts."""
    global _translate
    _translate = translate


def gettext(message: str) -> str:
    """Return a message in the reader's language, or unchanged where no site is running."""
    return _translate(message)
