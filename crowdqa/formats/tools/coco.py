"""COCO's JSON for object detection, which lists pictures, boxes and categories apart."""

from typing import Any

from ..cells import as_object, as_objects
from ..errors import FormatError, Notes, quoted
from ..media import SIZE_COLUMNS
from ..table import Item
from .regions import are_numbers, box_around, name_annotators, note_rotation, turned


def writes(document: Any) -> bool:
    return all(isinstance(as_object(document).get(key), list) for key in ("images", "categories"))


def records(document: dict[str, Any], notes: Notes) -> list[Item]:
    """Return a record for each picture. Its row is its place in the list of pictures."""
    names = {str(one.get("id")): one.get("name") for one in as_objects(document["categories"])}
    pictures: dict[str, Item] = {}
    for row, picture in enumerate(as_objects(document["images"]), 1):
        if (key := str(picture.get("id"))) in pictures:
            raise FormatError(f"Two of the images have the id {quoted(key)}.")
        # Only crowdqa's own export names the task, and may have the same picture in several.
        name = picture.get("file_name") or key
        record: dict[str, Any] = {
            "task": str(picture.get("task") or name),
            "image": picture.get("coco_url") or ("task" in picture and name) or None,
            **dict(zip(SIZE_COLUMNS, map(picture.get, ("width", "height")), strict=True)),
            "label": [] if "annotations" in document else None,
        }
        pictures[key] = row, {key: value for key, value in record.items() if value is not None}
    for number, one in enumerate(as_objects(document.get("annotations")), 1):
        image, category, box = (
            str(one.get("image_id")),
            str(one.get("category_id")),
            one.get("bbox"),
        )
        if image not in pictures or category not in names:
            what = f"category {quoted(category)}" if image in pictures else f"image {quoted(image)}"
            raise FormatError(f"Annotation {number} is of the {what}, which the file lacks.")
        if not (isinstance(box, list) and len(box) == 4 and are_numbers(box)):
            raise FormatError(f"Annotation {number} has no bbox of four numbers.")
        row, record = pictures[image]
        if one.get("iscrowd"):
            message = f"Annotation {number}, in row {row}, marks a crowd and not one object."
            notes.add("crowds", f"{message} It was left out.")
            continue
        region = dict(zip(("x", "y", "width", "height"), box, strict=True), label=names[category])
        degrees = as_object(one.get("attributes")).get("rotation")  # CVAT writes this.
        if degrees and are_numbers([degrees]):
            centre = box[0] + box[2] / 2, box[1] + box[3] / 2
            region = box_around(turned(box, degrees, centre), names[category])
            note_rotation(row, names[category], degrees, notes)
        record["label"].append(region)
    for key in ("segmentation", "keypoints"):
        if count := sum(bool(one.get(key)) for one in as_objects(document.get("annotations"))):
            notes.add(
                "columns", f"The {key} of {count:,} annotations was left out. Boxes are read."
            )
    name_annotators(found := list(pictures.values()), "picture", notes)
    return found
