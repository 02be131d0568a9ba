"""Decode a file's bytes into text."""

import re

import chardet

from ..errors import FormatError, Notes, quoted

_UNICODE = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("utf-32", "utf-32-le", "utf-32-be"),
]
# These are the code pages that spreadsheets save in. Rarer ones are left out, because they would be
# detected in short files by chance.
_CODE_PAGES = [
    *("cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "cp950", "euc_jp"),
    *("cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8_r", "mac_roman", "cp850"),
]


def decode(data: bytes, given: str | None, notes: Notes) -> tuple[str, str]:
    """Return the file's text and the name of its encoding."""
    encoding = given or _detect(data)
    try:
        text = data.decode(encoding)
        text.encode()  # Some codecs let lone surrogates through, and this catches them.
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FormatError(
            f"Line {line} is not valid {encoding}. Give the right encoding with --encoding."
        ) from None
    except (LookupError, ValueError):
        raise FormatError(f"--encoding {quoted(encoding)} can't be used on this file.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FormatError(
            f"Line {line} holds a NUL character, so this is not {encoding} text. "
            "Save it as CSV, JSON or xlsx, or give its encoding with --encoding."
        )
    if not given and encoding.lower() not in _UNICODE:
        example = re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", text)
        notes.add(
            "encodings",
            f"The file is not UTF-8, and was read as {encoding}, which gives "
            f"{quoted(example[0] if example else '')}. If that is wrong, give --encoding.",
        )
    # Old Windows tools end a file with the character 0x1A.
    return text.lstrip("\ufeff").removesuffix("\x1a"), encoding


def _detect(data: bytes) -> str:
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_UNICODE + _CODE_PAGES, compat_names=False
    )["encoding"]
    return "UTF-8" if found in (None, "ascii") else str(found).replace("utf", "UTF")
