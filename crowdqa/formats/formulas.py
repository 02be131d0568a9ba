"""Keeps text in a CSV file from running as a spreadsheet formula, reversibly."""

import re

# Leading apostrophes count too, or text that looks escaped would lose one on the way back.
_RISKY = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"'*[+-](?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


def _is_risky(text: str) -> bool:
    return bool(_RISKY.match(text)) and not _NUMBER.fullmatch(text)


def escape(text: str) -> str:
    return "'" + text if _is_risky(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _is_risky(text[1:]) else text
