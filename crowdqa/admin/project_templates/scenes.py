"""Simple landscapes, which are drawn here so that sample pictures need no network."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import cache, partial
from io import BytesIO

from PIL import Image, ImageDraw

from ...formats import Media

WIDTH, HEIGHT = 640, 400
# Pillow draws jagged edges, so a picture is drawn this many times too large and then reduced.
_SCALE = 2
_SHORE, _GROUND = 560, 520

Draw = ImageDraw.ImageDraw


def _house(draw: Draw, x: int) -> None:
    draw.rectangle((x - 115, _GROUND - 190, x + 115, _GROUND), "#f4e3c3")
    roof = [(x - 145, _GROUND - 190), (x, _GROUND - 320), (x + 145, _GROUND - 190)]
    draw.polygon(roof, "#c4533f")
    draw.rectangle((x - 80, _GROUND - 125, x - 20, _GROUND), "#7a5138")
    draw.rectangle((x + 15, _GROUND - 135, x + 85, _GROUND - 70), "#8fc7e8", "#7a5138", 6)


def _tree(draw: Draw, x: int) -> None:
    draw.rectangle((x - 18, _GROUND - 150, x + 18, _GROUND), "#7a5138")
    for across, up, radius in ((-60, 190, 75), (60, 190, 75), (0, 265, 90)):
        draw.circle((x + across, _GROUND - up), radius, "#3d8b55")


def _boat(draw: Draw, x: int) -> None:
    draw.polygon([(x - 140, 690), (x + 140, 690), (x + 95, 750), (x - 95, 750)], "#8a3f2e")
    draw.rectangle((x - 5, 450, x + 5, 690), "#4a3427")
    draw.polygon([(x + 12, 455), (x + 125, 672), (x + 12, 672)], "#fffdf6")
    draw.polygon([(x - 12, 510), (x - 100, 672), (x - 12, 672)], "#f2b84b")


def _balloon(draw: Draw, x: int) -> None:
    for side in (-1, 1):
        draw.line((x + 70 * side, 215, x + 22 * side, 310), "#4a3427", 4)
    draw.circle((x, 165), 95, "#e0564c")
    draw.ellipse((x - 42, 70, x + 42, 260), "#fbe9b7")
    draw.rectangle((x - 26, 305, x + 26, 345), "#7a5138")


THINGS: dict[str, Callable[[Draw, int], None]] = {
    "House": _house,
    "Tree": _tree,
    "Boat": _boat,
    "Balloon": _balloon,
}


@cache
def _png(things: tuple[str, ...]) -> bytes:
    width, height = WIDTH * _SCALE, HEIGHT * _SCALE
    image = Image.new("RGB", (width, height), "#cfe9f7")
    draw = ImageDraw.Draw(image)
    draw.ellipse((-300, 370, 800, 900), "#b4d9a0")
    draw.ellipse((500, 400, 1600, 900), "#a3d08f")
    draw.rectangle((0, 490, width, _SHORE), "#8cc37a")
    draw.rectangle((0, _SHORE, width, height), "#5ba7d1")
    for place, name in enumerate(things):
        if name:
            THINGS[name](draw, width * (2 * place + 1) // (2 * len(things)))
    file = BytesIO()
    image.reduce(_SCALE).save(file, "PNG")
    return file.getvalue()


def scene(things: Sequence[str]) -> Media:
    """Return a picture of these `THINGS`, from left to right. An empty name leaves a gap."""
    return Media("scene.png", "image", partial(_opened, tuple(things)))


def data_url(things: Sequence[str]) -> str:
    """Return the same picture as a URL that holds it."""
    return f"data:image/png;base64,{b64encode(_png(tuple(things))).decode()}"


def _opened(things: tuple[str, ...]) -> BytesIO:
    return BytesIO(_png(things))
