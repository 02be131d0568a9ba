"""When two spellings mean the same thing."""

import re
import unicodedata
from collections.abc import Sequence

# Zero-width marks come along when text is pasted. Joiners are left: some scripts need them.
_INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060"
_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)[.,]0{1,2}")


def trim(text: str) -> str:
    return text.strip().strip(_INVISIBLE).strip()


def without_decimals(text: str) -> str:
    """`1` for `1.0`. Three zeros stay, as `1,000` may be a thousand."""
    match = _WHOLE_NUMBER.fullmatch(text)
    return match[1] if match else text


def plain(text: str) -> str:
    """One form for spellings that differ in spaces, Unicode composition or a trailing `.0`."""
    return without_decimals(" ".join(unicodedata.normalize("NFC", trim(text)).split()))


def folded(text: str) -> str:
    return plain(text).casefold()


def match_choice(value: str, choices: Sequence[str]) -> str | None:
    """The choice that `value` spells, or None if there is none or it could be either of two."""
    if value in choices:
        return value
    for form in (trim, plain, folded):
        wanted = form(value)
        if matches := {choice for choice in choices if form(choice) == wanted}:
            return matches.pop() if len(matches) == 1 else None
    return None
