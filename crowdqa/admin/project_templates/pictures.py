"""Templates for labelling pictures."""

from collections.abc import Iterable, Sequence
from functools import partial

from ...formats import TaskRecord
from .scenes import THINGS, scene
from .template import ProjectTemplate, Samples

PICTURES = "A zip of pictures, or a table with a column of their URLs."
_ONE_THING = (
    ("Boat",),
    ("House", ""),
    ("", "Balloon"),
    ("", "", "Tree"),
    ("Balloon", "", ""),
    ("", "House"),
    ("Tree", ""),
    ("", "Boat"),
)
_SEVERAL_THINGS = (
    ("House", "Tree", "Boat"),
    ("Balloon", "", "House"),
    ("Tree", "Tree"),
    ("Boat", "Balloon", "Boat"),
    ("Tree", "House", "Balloon", "Boat"),
    ("", "House"),
    ("Balloon", "Tree", ""),
    ("House", "House", "Tree"),
)


def _scenes(contents: Iterable[Sequence[str]]) -> Samples:
    return Samples(
        [TaskRecord(f"sample-{n}", media=scene(things)) for n, things in enumerate(contents, 1)]
    )


several_things = partial(_scenes, _SEVERAL_THINGS)

CLASSIFY = ProjectTemplate(
    "classify-images",
    "Classify images",
    "Give each picture one category.",
    [{"name": "label", "prompt": "What does the picture show?", "choices": list(THINGS)}],
    partial(_scenes, _ONE_THING),
    PICTURES,
    sketch="picture",
    in_builder=False,
)
TAG = ProjectTemplate(
    "tag-images",
    "Tag images",
    "Tick everything that a picture shows.",
    [{"name": "tags", "kind": "multi", "prompt": "What is in it?", "choices": list(THINGS)}],
    several_things,
    PICTURES,
    sketch="picture-tags",
    in_builder=False,
)
