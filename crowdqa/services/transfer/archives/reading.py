"""Reading the rows of an archive."""

import json
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

Row = dict[str, Any]
# Only an archive that lacks some of its tasks' files has this entry.
LOST_FILES = "lost_files"


class Archive:
    def __init__(self, file: ZipFile) -> None:
        self.file = file
        self.head: Row = json.loads(file.read("project.json"))
        has_lost = f"{LOST_FILES}.jsonl" in file.namelist()
        lost = Archive.rows(self, LOST_FILES) if has_lost else ()
        self.lost_files = {row["file"] for row in lost}

    def rows(self, name: str) -> Iterator[Row]:
        with self.file.open(f"{name}.jsonl") as lines:
            yield from map(json.loads, lines)
