"""Decide when two spellings mean the same thing."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

# These zero-width marks come along when text is pasted. Joiners are not among them, because some
# scripts need them.
_INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060"
# NFKC would normalise full-width letters too, but it would also make x² and x2 the same.
_HALF_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_WHOLE_NUMBER = re.compile(r"(-?[0-9０-９]+)(?:[.,]0{1,2})?")
_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,15}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?")
# A comma with exactly three digits after it may mark thousands, unless it follows a lone zero.
_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]+,(?:[0-9]{1,2}|[0-9]{4,})|[+-]?0,[0-9]{3}")
# PostgreSQL refuses text that has a NUL or half of a surrogate pair.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def trim(text: str) -> str:
    return text.strip().strip(_INVISIBLE).strip()


def as_whole_number(text: str) -> str:
    """Respell a whole number such as `1.0` or `１` as `1`, and leave other text unchanged.

    Three zeros are kept, because `1,000` may be a thousand.
    """
    match = _WHOLE_NUMBER.fullmatch(text)
    return match[1].translate(_HALF_WIDTH) if match else text


def any_respelled_as_whole(texts: Collection[str]) -> bool:
    """Return whether `as_whole_number` would change any of the texts."""
    joined = "".join(texts)
    if joined.isascii() and "." not in joined and "," not in joined:
        return False
    return any(as_whole_number(text) != text for text in texts)


def plain(text: str) -> str:
    """Normalise a text's spaces, character width, Unicode composition and trailing `.0`."""
    text = unicodedata.normalize("NFC", trim(text)).translate(_HALF_WIDTH)
    return as_whole_number(" ".join(text.split()))


def folded(text: str) -> str:
    return plain(text).casefold()


def normalise(name: str) -> str:
    """Reduce a header or a word to its letters and digits, in lower case."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def as_number(cell: str) -> str | None:
    """Return a number in its standard spelling, with a decimal point, or None if it isn't one."""
    cell = plain(cell).replace("−", "-")
    cell = cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell
    return cell if _NUMBER.fullmatch(cell) else None


def spelling_groups(names: Iterable[str], form: Callable[[str], str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[form(name)].append(name)
    return list(groups.values())


def match_choice(value: str, choices: Sequence[str]) -> str | None:
    """Return the choice that `value` spells, or None if it matches none or more than one."""
    if value in choices:
        return value
    for form in (trim, plain, folded):
        wanted = form(value)
        if matches := {choice for choice in choices if form(choice) == wanted}:
            return matches.pop() if len(matches) == 1 else None
    return None
