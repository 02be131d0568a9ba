"""Laying out shares as charts, in which each line is an estimate with its interval."""

from collections.abc import Callable, Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from inference.analysis.shares import Share

from ..formats.write.share_rows import ShareRow

# A chart of small shares ends at the first of these that holds all its intervals.
_TOPS = (0.04, 0.08, 0.2, 0.4, 1.0)
_TICKS = 5


class Line(NamedTuple):
    row: ShareRow
    url: str
    figure: str  # This and what follows are empty if no checks speak for the tasks.
    interval: str = ""
    # These are places along the chart, as percentages of its width.
    x: str = ""
    x_low: str = ""
    x_high: str = ""
    x_counted: str = ""


class Chart(NamedTuple):
    lines: list[Line]
    ticks: list[tuple[str, str]]  # Each has its place and its caption.


def chart(rows: Sequence[ShareRow], url: Callable[[Share], str]) -> Chart:
    """Lay out rows that are all on one scale."""
    first = rows[0].own
    least, most = first.scale
    if first.measure == "share":
        drawn = [max(row.own.high, row.own.counted) for row in rows if row.is_stated]
        most = next((top for top in _TOPS if top >= max(drawn, default=1)), 1.0)

    def place(value: float) -> str:
        return f"{100 * (value - least) / (most - least):.2f}%"

    def line(row: ShareRow) -> Line:
        own = row.own
        if not row.is_stated:
            return Line(row, url(own), "")
        places = map(place, (own.share, own.low, own.high, own.counted))
        figure, interval = _figures(own, own.share, own.low, own.high)
        unit = "" if own.measure == "mean" else "%"
        return Line(row, url(own), figure + unit, interval and interval + unit, *places)

    steps = (least + (most - least) * number / (_TICKS - 1) for number in range(_TICKS))
    is_mean = first.measure == "mean"
    ticks = [(place(at), f"{at:g}" if is_mean else f"{at:.0%}") for at in steps]
    return Chart(list(map(line, rows)), ticks)


def describe_difference(row: ShareRow) -> tuple[str, str]:
    """Return a row's difference in words, such as "8.0 points lower", and its interval."""
    assert row.difference
    gap, low, high, _ = row.difference
    size, interval = _figures(row.own, abs(gap), low, high, sign="+")
    unit = "" if row.own.measure == "mean" else " points"
    return f"{size}{unit} {'higher' if gap > 0 else 'lower'}", interval


def _figures(own: Share, value: float, low: float, high: float, sign: str = "") -> tuple[str, str]:
    """Write a figure, and its interval with the ends rounded outwards. An exact figure has none."""
    least, most = own.scale
    is_mean = own.measure == "mean"
    factor, decimals = (1, max(2 - floor(log10(most - least)), 0)) if is_mean else (100, 1)
    steps = 10**decimals
    ends = floor(low * factor * steps + 1e-6) / steps, ceil(high * factor * steps - 1e-6) / steps
    interval = " to ".join(f"{end:{sign}.{decimals}f}" for end in ends) if high - low > 1e-9 else ""
    return f"{value * factor:.{decimals}f}".replace("-", "−"), interval.replace("-", "−")
