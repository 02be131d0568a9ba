"""Escape text in a CSV file so that spreadsheets don't run it as a formula, and undo that."""

import re
from collections.abc import Sequence

_BREAKS, _SIGNS = r"\t\r\n", r"=+\-@＝＋－＠"
# Text that already looks escaped is escaped again. Otherwise it would lose an apostrophe of its own
# when it is read back.
_RISKY = re.compile(rf"'*(?:[{_BREAKS}]|\s*[{_SIGNS}])")
_MAYBE_RISKY = re.compile(f"[{_BREAKS}{_SIGNS}]")
_NUMBER = re.compile(r"'*[+-](?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


def _is_risky(text: str) -> bool:
    return bool(_RISKY.match(text)) and not _NUMBER.fullmatch(text)


def escape(text: str) -> str:
    return "'" + text if _is_risky(text) else text


def escape_all(texts: Sequence[str]) -> Sequence[str]:
    return list(map(escape, texts)) if _MAYBE_RISKY.search("".join(texts)) else texts


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _is_risky(text[1:]) else text
