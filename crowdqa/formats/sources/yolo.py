"""Read a YOLO data set: pictures, a text file of boxes for each, and the names of the classes."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from ..errors import FormatError, Notes, listed, prefixed_errors, quoted
from ..media import Media, shown_size
from ..table import Item, Table
from ..tools.regions import BOXES, box_around, without_upload_prefix
from .decoding import decode
from .files import check_bytes
from .nested import records_table
from .zips import Entry

_CLASS_FILES = (".yaml", ".yml", "classes.txt", ".names")
_OTHER_FILES = ("notes.json", "obj.data", "train.txt", "val.txt", "test.txt", "links.txt")


def own_files(entries: list[Entry]) -> list[Entry]:
    """Return the files of a zip or folder that are YOLO's, or none if it is no such data set."""
    classes = [entry for entry in entries if entry.name.lower().endswith(_CLASS_FILES)]
    boxes = list(filter(_has_boxes, entries))
    if not (boxes and (classes or any("labels" in _path(entry).parts[:-1] for entry in boxes))):
        return []
    return [*classes, *boxes, *(entry for entry in entries if _path(entry).name in _OTHER_FILES)]


def yolo_table(files: list[Entry], media: list[Media], notes: Notes) -> Table:
    check_bytes(sum(entry.size for entry in files))
    table = Table("YOLO", stated={"label": BOXES})
    return records_table(_records(files, media, notes), table, notes)


def _path(entry: Entry) -> PurePosixPath:
    return PurePosixPath(entry.name)


def _has_boxes(entry: Entry) -> bool:
    name = _path(entry).name.lower()
    is_other = name in _OTHER_FILES or name.endswith(_CLASS_FILES) or name.startswith("readme")
    return (
        name.endswith(".txt")
        and not is_other
        and entry.read(9).lstrip(b"\xef\xbb\xbf \r\n")[:1] in b"0123456789"
    )


def _records(files: list[Entry], media: list[Media], notes: Notes) -> Iterator[Item]:
    settings, pictures = _settings(files), defaultdict(list)
    for file in media:
        for name in {_place(file.name), PurePosixPath(file.name).stem}:
            pictures[name].append(file)
    if not (names := settings.get("names")):
        notes.add("columns", "No data.yaml or classes.txt names the classes, so they go by number.")
    unused = dict.fromkeys(file.name for file in media)
    for number, entry in enumerate(filter(_has_boxes, files), 1):
        stem = _path(entry).stem
        found = (
            pictures[_place(entry.name)] or pictures[stem] or pictures[without_upload_prefix(stem)]
        )
        if len(found) != 1 or not (size := shown_size(found[0].read())):
            raise FormatError(
                f"{quoted(entry.name)} has {'several pictures' if found[1:] else 'no picture'} of "
                "the same name. YOLO gives boxes as shares of a picture's size, so put each "
                "picture in the folder 'images' beside 'labels'."
            )
        with prefixed_errors(f"In {quoted(entry.name)}: "):
            boxes = []
            for line, text in enumerate(decode(entry.read(), None)[0].splitlines(), 1):
                if text.strip():
                    box, is_exact = _box(line, text, names, size, "kpt_shape" in settings)
                    boxes.append(box)
                    if not is_exact:
                        place = f"Line {line} of {quoted(entry.name)} is no plain upright box."
                        notes.add("rotated boxes", f"{place} The box around it was read.")
        unused.pop(found[0].name, None)
        yield number, {"task": found[0].name, "label": boxes}
    if unused:
        message = f"{listed(unused, 5)} came with no file of boxes, and so with no answer."
        notes.add(
            "unlabelled tasks", f"{message} An empty file says that there is nothing to mark."
        )


def _place(name: str) -> str:
    """Return a file's path without what tells a picture from its boxes."""
    parts = PurePosixPath(name).with_suffix("").parts
    return "/" + "/".join(part for part in parts if part not in ("images", "labels"))


def _settings(files: list[Entry]) -> dict[str, Any]:
    """Return what data.yaml says, or else a list of classes. `names` has them by their numbers."""
    import yaml

    for entry in (one for end in _CLASS_FILES for one in files if one.name.lower().endswith(end)):
        text = decode(entry.read(), None)[0]
        try:
            is_yaml = entry.name.lower().endswith(_CLASS_FILES[:2])
            found = yaml.safe_load(text) if is_yaml else {"names": text.strip().splitlines()}
        except (yaml.YAMLError, RecursionError, ValueError):
            raise FormatError(f"{quoted(entry.name)} is not valid YAML.") from None
        if isinstance(found, dict) and isinstance(names := found.get("names"), list | dict):
            pairs = names.items() if isinstance(names, dict) else enumerate(names)
            plain = {str(n): str(v).strip() for n, v in pairs if not isinstance(v, list | dict)}
            return found | {"names": plain}
    return {}


def _box(
    line: int, text: str, names: dict[str, str] | None, size: tuple[int, int], has_points: bool
) -> tuple[dict[str, Any], bool]:
    """Return the box on one line, and whether it is all that the line says."""
    name, *fields = text.split()
    try:
        numbers = list(map(float, fields))
    except ValueError:
        numbers = []
    if len(numbers) < 4 or not name.isdigit() or not all(-1 <= n <= 2 for n in numbers):
        raise FormatError(
            f"Line {line} is {quoted(text)}. Give a class's number, and then the box's centre, "
            "width and height as shares from 0 to 1."
        )
    if names and name not in names:
        raise FormatError(f"Line {line} has the class {name}, but only {len(names)} have names.")
    if len(numbers) < 6 or has_points:  # A fifth number is a model's confidence.
        x, y, width, height = numbers[:4]
        numbers = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
    corners = [
        (x * size[0], y * size[1]) for x, y in zip(numbers[::2], numbers[1::2], strict=False)
    ]
    is_upright = all(len({round(at, 2) for at in axis}) <= 2 for axis in zip(*corners, strict=True))
    return box_around(corners, names[name] if names else name), is_upright and not has_points
