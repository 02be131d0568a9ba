"""Convert a column of values to the cells that `csv.writer` takes.

The values in a column mostly have one type, so checking the whole column at once is much faster
than converting each value by itself.
"""

import math
from collections.abc import Sequence

import numpy as np

from ..formulas import escape_all
from ..values import as_json, as_text
from .columns import Column, NumbersByName


def csv_cells(column: Column) -> Sequence[object]:
    """Return a column's cells, with text escaped so that no spreadsheet runs it as a formula."""
    if isinstance(column, NumbersByName) and np.isfinite(column.numbers).all():
        return _json_cells(column)
    values = list(column)
    types = set(map(type, values))
    if types == {int} or (types == {float} and math.isfinite(sum(values))):
        return values
    return escape_all(values if types == {str} else list(map(as_text, values)))


def _json_cells(column: NumbersByName) -> list[str]:
    """Return the JSON that `as_json` would give for each dict, without building the dicts."""
    fields = (as_json(name).replace("%", "%%") + ": %s" for name in column.names)
    template = "{" + ", ".join(fields) + "}"
    # Formatting a float is slow, and rounded probabilities repeat, so each is formatted only once.
    # They are compared as bits, which tells -0.0 from 0.0.
    distinct, positions = np.unique(column.numbers.view(np.int64), return_inverse=True)
    texts = np.array(list(map(repr, distinct.view(np.float64).tolist())), object)
    return [template % tuple(row) for row in texts[positions].tolist()]
