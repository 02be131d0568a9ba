"""Read a text file that has one item on each line."""

import re
from dataclasses import replace

from ..errors import Notes
from ..options import Options
from ..table import Table, check_size, table_from


def lines_table(text: str, encoding: str, options: Options, notes: Notes) -> Table:
    check_size(text.count("\n"), 1)
    # str.splitlines would also break at form feeds and other separators within a line.
    rows = ((number, [line]) for number, line in enumerate(re.split("\r\n?|\n", text), 1))
    description = f"Text with one item a line, {encoding}"
    if not (options.header_row or options.no_header):
        options = replace(options, no_header=True)
        notes.add("titles", "Each line is one item. If the first is a header, give --header-row 1.")
    table = table_from(rows, description, options, notes)
    table.roles["text"] = table.headers[0]
    return table
