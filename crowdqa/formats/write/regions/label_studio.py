"""Write spans or boxes as the JSON that Label Studio imports.

Its labelling config must call the control after the question, and its object "text" or "image".
"""

from collections.abc import Iterable, Iterator
from typing import Any

from ....kinds import Question
from ...errors import Notes
from .marked import Files, Marked, json_list


def tasks(marked: Iterable[Marked], question: Question, notes: Notes) -> Files:
    yield "tasks.json", json_list(_task(task, question, notes) for task in marked)


def _task(task: Marked, question: Question, notes: Notes) -> dict[str, Any]:
    data = {"id": task.key} | ({"text": task.text} if task.text else {})
    data |= {"image": task.link} if task.url or task.picture or not question.reads_text else {}
    size = None if question.reads_text else task.size(notes, "its boxes are left out")

    def results(regions: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        for number, region in enumerate(regions, 1):
            own = _rectangle(region, *size) if size else _span(region, task.text)
            yield {"id": f"r{number}", "from_name": question.name, **own}

    # Label Studio's `completed_by` can name only its own users, so the worker has another key.
    answers = task.answers.items() if size or question.reads_text else ()
    return {
        "data": data,
        "annotations": [{"worker": w, "result": list(results(own))} for w, own in answers],
    }


def _span(span: dict[str, Any], text: str) -> dict[str, Any]:
    start, end = span["start"], span["end"]
    value = {"start": start, "end": end, "text": text[start:end], "labels": [span["label"]]}
    return {"to_name": "text", "type": "labels", "value": value}


def _rectangle(box: dict[str, Any], width: float, height: float) -> dict[str, Any]:
    wholes = {"x": width, "y": height, "width": width, "height": height}
    value = {key: 100 * box[key] / whole for key, whole in wholes.items()}
    return {
        "to_name": "image",
        "type": "rectanglelabels",
        "original_width": width,
        "original_height": height,
        "image_rotation": 0,
        "value": value | {"rotation": 0, "rectanglelabels": [box["label"]]},
    }
