"""The XML inside a workbook, and the conventions that its writer and reader share."""

import math
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from html import escape
from numbers import Real

from .values import as_text

DATA_SHEET = "Data"
CONTINUED_SHEET = "Data, continued"
OVERFLOW_SHEET = "Overflow"
OVERFLOW_MARK = f" [continued on sheet {OVERFLOW_SHEET}, row "

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPES = "application/vnd.openxmlformats"
_PROLOG = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
SHEET_START = f'{_PROLOG}<worksheet xmlns="{_MAIN}"><sheetData>'.encode()
SHEET_END = b"</sheetData></worksheet>"

# Excel spells a character that XML forbids as _xHHHH_, so that spelling needs escaping too.
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_SPELLED = re.compile("_x([0-9A-Fa-f]{4})_")


def unspell(text: str) -> str:
    return _SPELLED.sub(lambda match: chr(int(match[1], 16)), text)


def row_xml(values: Sequence[object]) -> bytes:
    return f"<row>{''.join(map(_cell_xml, values))}</row>".encode()


def _cell_xml(value: object) -> str:
    if isinstance(value, bool):
        return f'<c t="b"><v>{value:d}</v></c>'
    # Excel rounds to 15 digits, so longer whole numbers go as text.
    if isinstance(value, Real | Decimal) and math.fabs(value) < 1e15:
        return f"<c><v>{value}</v></c>"
    text = _FORBIDDEN.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(value))
    text = escape(text, quote=False).replace("\r", "&#13;")
    return f'<c t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>' if text else "<c/>"


def sheet_path(number: int) -> str:
    return f"xl/worksheets/sheet{number}.xml"


def index_parts(titles: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The path and XML of each part that ties the sheets into a workbook."""
    numbers = range(1, len(titles) + 1)
    kinds = {"xl/workbook.xml": "sheet.main"} | {sheet_path(n): "worksheet" for n in numbers}
    overrides = "".join(
        f'<Override PartName="/{path}" ContentType="{_TYPES}-officedocument.spreadsheetml.'
        f'{kind}+xml"/>'
        for path, kind in kinds.items()
    )
    yield (
        "[Content_Types].xml",
        f'{_PROLOG}<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{_TYPES}-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>',
    )
    sheets = "".join(
        f'<sheet name="{title}" sheetId="{n}" r:id="rId{n}"/>' for n, title in enumerate(titles, 1)
    )
    yield (
        "xl/workbook.xml",
        f'{_PROLOG}<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}"><sheets>{sheets}</sheets>'
        "</workbook>",
    )
    yield "_rels/.rels", _links("officeDocument", ["xl/workbook.xml"])
    paths = [sheet_path(n).removeprefix("xl/") for n in numbers]
    yield "xl/_rels/workbook.xml.rels", _links("worksheet", paths)


def _links(kind: str, paths: Sequence[str]) -> str:
    links = "".join(
        f'<Relationship Id="rId{n}" Type="{_LINKS}/{kind}" Target="{path}"/>'
        for n, path in enumerate(paths, 1)
    )
    namespace = f"{_SCHEMAS}/package/2006/relationships"
    return f'{_PROLOG}<Relationships xmlns="{namespace}">{links}</Relationships>'
