"""Decode a file's bytes into text."""

import json
import re
from contextlib import suppress

from ..errors import FormatError, Ways, quoted

# These are the code pages that spreadsheets save in. They are only ever offered, never assumed.
_CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "mac_roman": "from an old Mac",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}


def decode(data: bytes, given: str | None) -> tuple[str, str]:
    """Return the file's text and the name of its encoding, which is Unicode unless it is given."""
    encoding = given or json.detect_encoding(data).replace("utf", "UTF")
    try:
        text = data.decode(encoding)
        text.encode()  # Some codecs let lone surrogates through, and this catches them.
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "ignore").count("\n") + 1
        raise FormatError(
            f"Line {line} is not valid {encoding}. Mend that line, save the file as UTF-8, or "
            "give its encoding.",
            _readings(data),
            see=["encoding"],
        ) from None
    except (LookupError, ValueError):
        cause = f"The encoding {quoted(encoding)} can't be used on this file."
        raise FormatError(cause, see=["encoding"]) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FormatError(
            f"Line {line} holds a NUL character, so this is not {encoding} text. "
            "Save it as CSV, JSON or xlsx, or give its encoding.",
            see=["encoding"],
        )
    # Old Windows tools end a file with the character 0x1A.
    return text.lstrip("\ufeff").removesuffix("\x1a"), encoding


def _readings(data: bytes) -> Ways:
    """Offer each code page that fits, with a word as it would read.

    None is offered for UTF-8 with a few damaged bytes, since each would garble all its accents.
    """
    text = data.decode(errors="replace")
    if 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")):
        return {}
    ways = {}
    for name, where in _CODE_PAGES.items():
        with suppress(UnicodeDecodeError):
            if word := re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", data.decode(name)):
                ways[f"It is {where}, and has {quoted(word[0])}"] = {"encoding": name}
    return ways
