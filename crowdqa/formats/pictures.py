"""Scaling a picture down, as it looks in a browser."""

import numpy as np
from PIL import Image, ImageOps

from .media import NEVER_TURNED


def thumbnail(stored: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Return an upright RGBA copy that fits within this size."""
    picture = stored if stored.format == NEVER_TURNED else ImageOps.exif_transpose(stored)
    if picture.mode.startswith("I"):
        picture = _in_eight_bits(picture)
    picture = picture.convert("RGBA")
    picture.thumbnail(size)
    return picture


def _in_eight_bits(grey: Image.Image) -> Image.Image:
    """Scale 16-bit greys down. Pillow's own conversion makes every level above 255 white."""
    levels = np.asarray(grey)
    picture = Image.fromarray((levels >> 8).astype(np.uint8))
    if (clear := grey.info.get("transparency")) is not None:
        picture.putalpha(Image.fromarray(levels != clear))
    return picture
