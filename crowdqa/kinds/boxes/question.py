"""Boxes on the task's picture, in pixels from the top left of the picture as it is shown."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field
from typing_extensions import TypedDict

from inference.kinds.protocol import Estimator
from inference.kinds.regions.shapes import Box, matched_boxes

from ..comparison import Comparison
from ..regions import Regions
from .cells import BoxCells

_LARGEST, _DECIMALS = 10_000_000, 4


class BoxValue(TypedDict):
    """A box, in pixels from the top left of the picture as it is shown."""

    x: float
    y: float
    width: float
    height: float
    label: str


class Boxes(Regions[Box]):
    kind, caption = "boxes", "Boxes on the picture"
    value_type = list[BoxValue]
    cell_format = BoxCells()
    drawn_on, starts_from_suggestion = "picture", True
    shape, noun = Box, "box"

    min_iou: float = Field(
        0.5,
        ge=0.1,
        le=0.95,
        title="Least overlap",
        description="How much two boxes must overlap to count as the same, as the area that they "
        "share over the area that they cover.",
    )

    def region(self, given: Mapping[str, Any], label: str) -> Box:
        x, y, width, height = (_pixels(given, key) for key in Box._fields[:4])
        if width <= 0 or height <= 0:
            raise ValueError(f"It has no area, since it is {width} wide and {height} high.")
        # Tools let a box stick out a little, so only one that is wholly outside is refused.
        if x + width <= 0 or y + height <= 0:
            raise ValueError(f"At x {x} and y {y}, it is outside the picture.")
        return Box(x, y, width, height, label)

    def reply_schema(self) -> dict[str, Any]:
        return {}  # Each model has its own scale for a picture, so none is asked for boxes.

    @property
    def right_means(self) -> str:
        return (
            "A label is right if it has every box that a reviewer would draw, and no other. Two "
            "boxes are the same if they have the same label and their intersection is at least "
            f"{self.min_iou:.10g} of their union. Each box is matched only once."
        )

    def part_matches(self, part: Box, true_part: Box) -> bool:
        return bool(matched_boxes([part], [true_part], self.min_iou))

    def compare(self, answer: str, truth: str) -> Comparison:
        given, true = self.parts(answer), self.parts(truth)
        partners = matched_boxes(given, true, self.min_iou)
        found = set(partners.values())
        return Comparison(
            tuple(box for at, box in enumerate(given) if at in partners),
            tuple(box for at, box in enumerate(true) if at not in found),
            tuple(box for at, box in enumerate(given) if at not in partners),
        )

    def estimator(self) -> Estimator:
        from inference.kinds.regions import boxes, estimator  # They are slow to import.

        return estimator.Regions(boxes.BoxGeometry(self.choices, self.min_iou))


def _pixels(given: Mapping[str, Any], key: str) -> float:
    number = given[key]
    if isinstance(number, bool) or not isinstance(number, int | float):
        raise ValueError(f"Its {key} must be a number of pixels, not {repr(number)[:60]}.")
    if not abs(number) <= _LARGEST:
        raise ValueError(f"Its {key} must be a number of pixels up to {_LARGEST:,}.")
    number = round(float(number), _DECIMALS)
    return int(number) if number.is_integer() else number
