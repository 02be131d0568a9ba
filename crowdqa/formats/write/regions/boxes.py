"""Write boxes as COCO and as YOLO."""

import json
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import Any

from ....kinds import Question
from ...errors import Notes, quoted
from .marked import Files, Marked, as_bytes, json_list


def coco(tasks: Iterable[Marked], question: Question, notes: Notes) -> Files:
    numbers = {label: number for number, label in enumerate(question.allowed, 1)}

    def document() -> Iterator[bytes]:
        with TemporaryFile() as waiting:  # The boxes are listed after all the pictures.

            def pictures() -> Iterator[dict[str, Any]]:
                for number, task in enumerate(tasks, 1):
                    for boxes in task.answers.values():
                        waiting.writelines(
                            as_bytes(_annotation(box, number, numbers)) + b"\n" for box in boxes
                        )
                    yield _image(task, number, notes)

            categories = [{"id": number, "name": label} for label, number in numbers.items()]
            yield b'{"info": {}, "licenses": [], "categories": %b,\n"images": ' % as_bytes(
                categories
            )
            yield from json_list(pictures())
            yield b',\n"annotations": '
            waiting.seek(0)
            yield from json_list({"id": n} | json.loads(line) for n, line in enumerate(waiting, 1))
            yield b"}\n"

    yield "annotations.json", document()


def _image(task: Marked, number: int, notes: Notes) -> dict[str, Any]:
    size = task.size(notes, "it has no width and height") or ()
    is_linked = "://" in task.url and not task.picture
    name = task.file_name if task.picture or is_linked else task.link
    about = {"id": number, "file_name": name, "task": task.key}
    return (
        about
        | dict(zip(("width", "height"), size, strict=False))
        | ({"coco_url": task.url} if is_linked else {})
    )


def _annotation(box: dict[str, Any], image: int, numbers: dict[str, int]) -> dict[str, Any]:
    return {
        "image_id": image,
        "category_id": numbers[box["label"]],
        "bbox": [box["x"], box["y"], box["width"], box["height"]],
        "area": round(box["width"] * box["height"], 4),
        "iscrowd": 0,
    }


def yolo(tasks: Iterable[Marked], question: Question, notes: Notes) -> Files:
    numbers, links = {label: number for number, label in enumerate(question.allowed)}, []
    # JSON is also YAML, and quotes any name safely.
    names = json.dumps(list(numbers), ensure_ascii=False)
    yield "data.yaml", [f"train: images\nval: images\nnames: {names}\n".encode()]
    yield "classes.txt", [f"{label}\n".encode() for label in numbers]
    for task in tasks:
        if size := task.size(notes, "its boxes are left out"):
            lines = [
                f"{numbers[box['label']]} {shares}\n".encode()
                for boxes in task.answers.values()
                for box in boxes
                if (shares := _shares(box, size, task, notes))
            ]
            yield f"labels/{PurePosixPath(task.file_name).stem}.txt", lines
            links += [] if task.picture else [f"images/{task.file_name}\t{task.link}\n".encode()]
    if links:
        yield "links.txt", links


def _shares(box: dict[str, Any], size: tuple[float, float], task: Marked, notes: Notes) -> str:
    """Return a box's centre and size as shares of its picture, within which YOLO needs it."""
    sides = [(box["x"], box["x"] + box["width"]), (box["y"], box["y"] + box["height"])]
    cut = [(max(low, 0), min(high, most)) for (low, high), most in zip(sides, size, strict=True)]
    is_inside = all(low < high for low, high in cut)
    # Less than a pixel is only the rounding of another tool.
    if not is_inside or any(
        a[0] < b[0] - 1 or a[1] > b[1] + 1 for a, b in zip(sides, cut, strict=True)
    ):
        where = f"In task {quoted(task.key)}, the box at x {box['x']} and y {box['y']}"
        fate = "cut at the edge" if is_inside else "left out"
        notes.add("boxes past the edge", f"{where} reaches outside the picture, and is {fate}.")
    centres = [(low + high) / 2 / most for (low, high), most in zip(cut, size, strict=True)]
    lengths = [(high - low) / most for (low, high), most in zip(cut, size, strict=True)]
    return " ".join(f"{share:.8f}" for share in (*centres, *lengths)) if is_inside else ""
