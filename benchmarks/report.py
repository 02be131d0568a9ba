from collections.abc import Iterable, Sequence
from pathlib import Path

from matplotlib.figure import Figure

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    print()
    _line(header)
    _line(["---", *["--:"] * (len(header) - 1)])
    for row in rows:
        _line(row)


def _line(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def save(figure: Figure, name: str) -> None:
    IMAGES.mkdir(exist_ok=True)
    figure.savefig(IMAGES / f"{name}.png", dpi=100)
