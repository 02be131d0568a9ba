"""Labelling as a named worker, from a program of your own."""

from collections.abc import Callable
from typing import Any

from .connection import Connection
from .errors import ApiError, Problem
from .rows import named, plain
from .schemas import Value, WorkersTask

# A label, or for several questions a dict of each one's value by its name.
Answer = Value | dict[str, Value]


class Worker:
    """A worker who is given tasks as a person would be, and whose labels count as theirs."""

    def __init__(self, connection: Connection, path: str, name: str) -> None:
        self._connection, self._path, self.name = connection, f"{path}/assignments/batch", name
        # If the site gave no task last time, this says why, such as "waiting" or "finished".
        self.reason: str | None = None

    def label(self, answer: Callable[[WorkersTask], Answer], count: int = 20) -> int:
        """Take up to `count` tasks, store what `answer` says of each, and return their number."""
        taken = self._post(count=count)
        self.reason, held, answers = taken["reason"], taken["assignments"], []
        try:
            for lease in held:
                said = named(plain(answer(lease["task"])))
                answers.append(
                    {"id": lease["id"], "answers" if isinstance(said, dict) else "label": said}
                )
        finally:
            # If `answer` fails, the answers that it has given so far are not lost.
            results = self._post(count=0, answers=answers)["results"] if answers else []
        refused = {
            lease["task"]["id"]: result
            for lease, result in zip(held, results, strict=True)
            if result["status"] != 200
        }
        if refused:
            problems = [Problem(f"Task {key!r}: {one['detail']}") for key, one in refused.items()]
            raise ApiError(max(one["status"] for one in refused.values()), problems)
        return len(results)

    def _post(self, **body: Any) -> Any:
        body["worker"] = self.name
        return self._connection.send("POST", self._path, repeatable=True, json=body)
