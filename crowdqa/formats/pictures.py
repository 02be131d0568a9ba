"""Measuring a picture, and scaling it down, as it looks in a browser."""

from io import BytesIO

import numpy as np
from PIL import ExifTags, Image, ImageOps

_ON_ITS_SIDE = (5, 6, 7, 8)  # These are the EXIF orientations that swap the width and the height.
_NEVER_TURNED = "WEBP"  # Chromium ignores the orientation in this format.


def shown_size(data: bytes) -> tuple[int, int] | None:
    """Return a picture's width and height once it is upright, or None if it can't be read."""
    try:
        with Image.open(BytesIO(data)) as picture:
            width, height = picture.size
            orientation = picture.getexif().get(ExifTags.Base.Orientation)
            is_turned = orientation in _ON_ITS_SIDE and picture.format != _NEVER_TURNED
    except Exception:  # A damaged file can make Pillow's decoders raise anything.
        return None
    return (height, width) if is_turned else (width, height)


def thumbnail(stored: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Return an upright RGBA copy that fits within this size."""
    picture = stored if stored.format == _NEVER_TURNED else ImageOps.exif_transpose(stored)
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
