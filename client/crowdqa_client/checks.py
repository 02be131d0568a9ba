"""Answering random tasks blind, to measure a project's accuracy or to certify it."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any, cast

from .connection import Connection
from .errors import CrowdqaError
from .rows import named, plain
from .schemas import AccuracyRecord, CertificationRecord, Value, Waiting, WorkersTask


class Checks:
    """Random tasks that wait for your answer. Loop over it, and `answer` each task in turn."""

    def __init__(self, connection: Connection, path: str, size: int, **population: Any) -> None:
        self._connection, self._path, self._population = connection, path, population
        self._state: Waiting = self._post("checks", size=size)

    def __len__(self) -> int:
        return self._state["waiting"]

    def __iter__(self) -> Iterator[WorkersTask]:
        while task := self._state["next"]:
            before = self._state
            yield task
            _insist_on_answer(self._state is not before, task)

    def answer(self, task: WorkersTask, label: Value) -> None:
        """Give a task's true label, without looking at its result, or None if you can't tell."""
        self._state = self._post("checks/answers", task=task["id"], label=named(plain(label)))

    def accuracy(self) -> AccuracyRecord:
        """Return the accuracy that all the checks so far have measured, with its interval."""
        found = self._connection.get(f"{self._path}/accuracy", **self._population)
        return cast(AccuracyRecord, found)

    def _post(self, route: str, **body: Any) -> Any:
        path = f"{self._path}/{route}"
        return self._connection.send("POST", path, repeatable=True, json=self._population | body)


class Certification:
    """An attempt to certify an accuracy. Loop over it, `answer` each task, and then `issue` it."""

    def __init__(self, connection: Connection, path: str, record: CertificationRecord) -> None:
        self._connection, self._path = connection, f"{path}/certifications/{record['id']}"
        self.record = record

    @property
    def state(self) -> str:
        """One of `checking`, `ready`, `failed`, `issued` and `abandoned`, as last seen."""
        return self.record["state"]

    def __iter__(self) -> Iterator[WorkersTask]:
        while self.state == "checking" and self.record["next"]:
            before = self.record
            yield (task := before["next"][0])
            _insist_on_answer(self.record is not before, task)

    def answer(self, task: WorkersTask, label: Value) -> None:
        """Give a task's true label, without looking at its result. None counts as wrong."""
        self._post("answers", json={"task": task["id"], "label": named(plain(label))})

    def issue(self) -> None:
        """Issue the certificate, once the state is `ready`."""
        self._post("issue")

    def abandon(self) -> None:
        """Give up. The answers stay as gold, and the next attempt is tested harder."""
        self._post("abandon")

    def certificate(self) -> dict[str, Any]:
        """Return the certificate that was issued."""
        return dict(self._connection.get(f"{self._path}/files/certificate.json"))

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Save the certificate, the labels that it covers and its card, for `crowdqa verify`."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        return [
            self._connection.download(f"{self._path}/files/{name}", Path(folder, name))
            for name in ("certificate.json", "certified.csv", "card.md")
        ]

    def _post(self, route: str, **request: Any) -> None:
        path = f"{self._path}/{route}"
        self.record = self._connection.send("POST", path, repeatable=True, **request)


def _insist_on_answer(is_answered: bool, task: WorkersTask) -> None:
    if not is_answered:
        raise CrowdqaError(
            f"Answer task {task['id']!r} before taking the next, to keep the sample random. "
            "If you can't tell, answer None."
        )
