"""A file writes free text exactly as it was typed, so it is never cleaned."""

from ..cell_format import CellFormat


class TextCells(CellFormat):
    is_verbatim = True
