"""Reading the rows of an archive."""

import json
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

Row = dict[str, Any]


class Archive:
    def __init__(self, file: ZipFile) -> None:
        self.file = file
        self.head: Row = json.loads(file.read("project.json"))

    def rows(self, name: str) -> Iterator[Row]:
        with self.file.open(f"{name}.jsonl") as lines:
            yield from map(json.loads, lines)
