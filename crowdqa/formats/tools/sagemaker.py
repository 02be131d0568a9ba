"""SageMaker Ground Truth's worker responses, which have a numbered folder for each task."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from ..cells import as_object
from ..mapping import Column
from ..table import Item, Table


def writes(record: dict[str, Any]) -> bool:
    return record.keys() >= {"answerContent", "workerId"}


def flatten(items: Iterator[Item], table: Table) -> Iterator[Item]:
    table.tool, path = "SageMaker Ground Truth responses", PurePosixPath(table.name)
    roles = {"folder": "task", "workerId": "worker", "timeSpentInSeconds": "seconds"}
    for number, response in items:
        answers = as_object(response.get("answerContent"))
        table.stated |= {name: Column(roles.get(name, "label")) for name in (*roles, *answers)}
        own = {name: response.get(name) for name in roles}
        yield number, answers | own | {"folder": path.parent.name or path.stem or "task"}
