"""The geometry of small SVG charts. Numbers leave as text, so that no locale rewrites them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

# The plot's corners, in a view box of 360 by 170.
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 346, 16, 140


class Bar(NamedTuple):
    name: str
    tasks: int
    url: str  # The address of those tasks.
    x: str
    y: str
    width: str
    height: str
    middle: str


class Lines(NamedTuple):
    series: list[str]  # Each text has the points of one polyline.
    x_ticks: list[tuple[str, str]]  # Each tick has a position and a text.
    y_ticks: list[tuple[str, str]]


def bars(names: Sequence[str], counts: Sequence[int], urls: Sequence[str]) -> list[Bar]:
    """Lay out a histogram, of which some count must be above 0."""
    step, drawn = 360 / len(counts), []
    for at, (name, count, url) in enumerate(zip(names, counts, urls, strict=True)):
        height = (_BOTTOM - _TOP - 4) * count / max(counts)
        shape = at * step + 3, _BOTTOM - height, step - 6, height, (at + 0.5) * step
        drawn.append(Bar(name, count, url, *(f"{value:.1f}" for value in shape)))
    return drawn


def lines(
    series: Sequence[Sequence[tuple[float, float]]],
    y_range: tuple[float, float],
    y_text: Callable[[float], str],
) -> Lines:
    """Lay out a line chart whose x axis counts labels from 0."""
    x_most = max((x for points in series for x, _ in points), default=0) or 1
    low, high = y_range

    def across(x: float) -> str:
        return f"{_LEFT + (_RIGHT - _LEFT) * x / x_most:.1f}"

    def up(y: float) -> str:
        return f"{_BOTTOM - (_BOTTOM - _TOP) * (y - low) / ((high - low) or 1):.1f}"

    return Lines(
        [" ".join(f"{across(x)},{up(y)}" for x, y in points) for points in series],
        [(across(x), short(x)) for x in sorted({0, x_most // 2, x_most})],
        [(up(y), y_text(y)) for y in (low, (low + high) / 2, high)],
    )


def short(number: float) -> str:
    if number >= 1e6:
        return f"{number / 1e6:.1f}M"
    return f"{number / 1000:.0f}k" if number >= 10_000 else f"{number:,.0f}"
