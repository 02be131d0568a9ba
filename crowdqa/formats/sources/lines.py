"""Read a text file that has one item on each line."""

import re
from dataclasses import replace

from ..errors import Notes
from ..mapping import Column
from ..options import Options
from ..table import Table, check_size
from .grid import in_batches, table_from


def lines_table(text: str, encoding: str, options: Options, notes: Notes) -> Table:
    check_size(text.count("\n"), 1)
    # str.splitlines would also break at form feeds and other separators within a line.
    rows = ((number, [line]) for number, line in enumerate(re.split("\r\n?|\n", text), 1))
    description = f"Text with one item a line, {encoding}"
    if not (options.header_row or options.no_header):
        options = replace(options, no_header=True)
        notes.add("titles", "Each line is one item.", {"Row 1 is the header": {"header_row": "1"}})
    table = table_from(in_batches(rows), description, options, notes)
    table.stated[table.headers[0]] = Column("text")
    return table
