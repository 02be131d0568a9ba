"""Write spans and boxes in the formats of other tools.

A writer takes the marked tasks once, and yields the files that it makes. It adds a note for
whatever its format can't hold.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ....kinds import Question
from ...errors import Notes
from ..streamed_zip import zip_chunks
from . import boxes, label_studio, spans
from .marked import Files, Marked, Picture, with_pictures


class RegionFormat(NamedTuple):
    caption: str
    suffix: str
    kinds: tuple[str, ...]
    has_workers: bool  # Whether it can hold several workers' answers to one task.
    write: Callable[[Iterable[Marked], Question, Notes], Files]


REGION_FORMATS = {
    "conll": RegionFormat("CoNLL with BIO tags", ".conll", ("spans",), False, spans.conll),
    "huggingface": RegionFormat(
        "Hugging Face tokens and tags", ".parquet", ("spans",), True, spans.hugging_face
    ),
    "doccano": RegionFormat("doccano", ".jsonl", ("spans",), True, spans.doccano),
    "prodigy": RegionFormat("Prodigy", ".jsonl", ("spans",), True, spans.prodigy),
    "coco": RegionFormat("COCO", ".json", ("boxes",), False, boxes.coco),
    "yolo": RegionFormat("YOLO", ".zip", ("boxes",), False, boxes.yolo),
    "label-studio": RegionFormat(
        "Label Studio", ".json", ("spans", "boxes"), True, label_studio.tasks
    ),
}


def region_chunks(
    name: str, tasks: Iterable[Marked], question: Question, notes: Notes, *, zipped: bool = False
) -> Iterator[bytes]:
    """Yield the tasks in the named format. A zip also has the pictures that are not only links."""
    chosen, pictures = REGION_FORMATS[name], dict[str, Picture]()
    files = chosen.write(with_pictures(tasks, pictures), question, notes)
    if not (zipped or chosen.suffix == ".zip"):
        return (chunk for _, chunks in files for chunk in chunks)

    def entries() -> Files:
        yield from files
        yield from ((path, picture.chunks()) for path, picture in pictures.items())

    return zip_chunks(entries())


__all__ = ["REGION_FORMATS", "Marked", "Picture", "region_chunks"]
