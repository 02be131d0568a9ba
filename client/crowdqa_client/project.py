"""One project, from its tasks to its results."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sized
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast
from urllib.parse import quote

from . import batches, records, schemas
from .checks import Certification, Checks
from .connection import Connection
from .errors import ApiError, Problem
from .rows import Row, Rows, read
from .tables import Results, Table
from .workers import Worker

# Each maps a column of the input to its name on the site, or to None to leave it out.
Columns = Mapping[str, str | None] | None
# While a project has one of these statuses, more results will come without anything being changed.
_UNDER_WAY = ("running", "ending")
_FORMATS_WITH_FILES = ("csv.zip", "jsonl.zip", "xlsx.zip", "parquet.zip")
_FIRST_POLL, _SLOWEST_POLL = 0.05, 2.0


class Project:
    """A project on a site. Get one from `Client.create_project` or `Client.project`."""

    def __init__(self, connection: Connection, slug: str) -> None:
        self._connection, self.slug = connection, slug
        self._path = f"/projects/{quote(slug, safe='')}"

    def __repr__(self) -> str:
        return f"<crowdqa project {self.slug!r}>"

    def settings(self) -> dict[str, Any]:
        """Return all the project's settings, with its questions."""
        return dict(self._connection.get(self._path))

    def update(self, **settings: Any) -> dict[str, Any]:
        """Change some settings, and return them all."""
        # Swapping two choices' names twice would undo it.
        body = records.settings(settings)
        return dict(self._connection.send("PATCH", self._path, repeatable=False, json=body))

    def add_tasks(self, rows: Rows, *, columns: Columns = None) -> schemas.TasksAdded:
        """Add tasks. Each has an `id`, and a `text` or the URL of an `image`, `audio` or `video`.

        Other columns become the tasks' own, and come back with the results. A task that is on the
        site already is not added again. `columns` renames some, as in `{"ticket": "id"}`.
        """
        tasks = records.noting_blanks(records.tasks(read(rows, columns)), self.settings)
        counts = self._add("tasks", rows, tasks)
        return {"created": counts["created"], "updated": counts["updated"], "kept": counts["kept"]}

    def add_gold(self, rows: Rows, *, columns: Columns = None) -> schemas.TasksAdded:
        """Give tasks their known answers. Each row has a `task` and its `label`.

        For several questions, give a column for each, under its name.
        """
        counts = self._add("gold", rows, records.gold(read(rows, columns), self._questions()))
        return {"created": counts["created"], "updated": counts["updated"], "kept": counts["kept"]}

    def add_labels(self, rows: Rows, *, columns: Columns = None) -> schemas.LabelsAdded:
        """Add labels that people gave elsewhere. Each row has a `task`, a `worker` and a `label`.

        For several questions, give a column for each, under its name.
        """
        counts = self._add("labels", rows, records.labels(read(rows, columns), self._questions()))
        return {"created": counts["created"], "changed": counts["changed"]}

    def add_predictions(
        self, rows: Rows, *, model: str | None = None, columns: Columns = None
    ) -> schemas.PredictionsAdded:
        """Add a model's predictions. Each row has a `task`, and a `label` or `probabilities`.

        A row may also have a `confidence` and a `question`. Name the model in `model`, or in a
        column of that name.
        """
        counts = self._add("predictions", rows, records.predictions(read(rows, columns), model))
        return {"created": counts["created"], "changed": counts["changed"]}

    def add_vectors(self, rows: Rows, *, columns: Columns = None) -> int:
        """Give the learner your own vectors, and return how many were stored.

        Each row has a `task` and a `vector`. Other columns are left out.
        """
        return self._add("vectors", rows, records.vectors(read(rows, columns)))["stored"]

    def upload(
        self, path: str | PathLike[str], *, mapping: Mapping[str, Any] | None = None, **options: Any
    ) -> schemas.Import:
        """Import any file that the site can read, and wait until it is in.

        `options` are those of `crowdqa import`, such as `expect="gold"`. If the file is ambiguous,
        the error's `body["ways"]` has the options or the mapping for each way to read it.
        """
        form = {"mapping": json.dumps(mapping)} if mapping else {}
        with Path(path).open("rb") as file:
            request = {"params": options, "data": form, "files": {"file": (Path(path).name, file)}}
            first = self._connection.send(
                "POST", f"{self._path}/imports", repeatable=False, **request
            )
        with self._connection.progress("Importing", "%", total=100) as bar:

            def ended() -> Any:
                found = self._connection.get(f"{self._path}/imports/{first['id']}")
                bar.update(round(100 * found["progress"]) - bar.n)
                return found["state"] != "queued" and found

            done = first if first["state"] != "queued" else _poll(ended, None, "the import")
        if done["state"] != "done":
            raise ApiError(422, [Problem(done["message"], "file")], done)
        return cast(schemas.Import, done)

    def invite(self, worker: str) -> str:
        """Return a personal link with which this person can label. It replaces any they had."""
        path, body = f"{self._path}/worker-links", {"worker": worker}
        return str(self._connection.send("POST", path, repeatable=True, json=body)["url"])

    def worker(self, name: str) -> Worker:
        """Return a worker as whom your own program can label."""
        return Worker(self._connection, self._path, name)

    def progress(self) -> schemas.Progress:
        """Return the project's status, counts and cost."""
        return cast(schemas.Progress, self._connection.get(f"{self._path}/progress"))

    def learner(self) -> dict[str, Any]:
        """Return what the learner reads, how well it has learned, and how much work is left."""
        return dict(self._connection.get(f"{self._path}/learner"))

    def wait(self, timeout: float | None = 600) -> schemas.Progress:
        """Wait until the results have caught up with all that was added, or raise TimeoutError."""

        def caught_up() -> Any:
            # A fit can bring a training, and a training brings another fit.
            if self.progress()["lag_seconds"] or self.learner()["busy"]:
                return None
            found = self.progress()
            return not found["lag_seconds"] and found

        return cast(schemas.Progress, _poll(caught_up, timeout, "the results to catch up"))

    def watch(self, timeout: float | None = None) -> schemas.Progress:
        """Show the tasks closing, until the project is finished or can't go on without you.

        The `status` that is returned says which it is, such as "finished" or "budget spent".
        """
        with self._connection.progress("Closed", " tasks") as bar:

            def at_rest() -> Any:
                found = self.progress()
                bar.total = found["tasks"]
                bar.update(found["tasks"] - found["open"] - bar.n)
                return found["status"] not in _UNDER_WAY and not found["lag_seconds"] and found

            return cast(schemas.Progress, _poll(at_rest, timeout, "the project to finish"))

    def finish(self) -> schemas.Finished:
        """Hand out no more work, and close every task that has a label."""
        done = self._connection.send("POST", f"{self._path}/finish", repeatable=False)
        return cast(schemas.Finished, done)

    def results(self, filter: str = "", **conditions: Any) -> Results:
        """Return each task's result, with its text and its own columns.

        `filter` is a query string as the data browser shows it, such as `extra.lang=fr`. Conditions
        can also be given by name, as in `min_confidence=0.9` or `closed_only=True`.
        """
        classes = {
            name: question["choices"]
            for question in self.settings()["questions"]
            if question["kind"] == "choice"
            for name in (f"{question['name']}_label", *["label"][: question["main"]])
        }
        wanted = {"filter": filter, "content": True, "limit": 5000, **conditions}
        return Results(self._connection.pages(f"{self._path}/consensus", **wanted), classes)

    def table(self, name: str, **conditions: Any) -> Table[Row]:
        """Return one of the exported tables, such as "labels", "predictions" or "workers"."""
        with TemporaryDirectory() as folder:
            file = self.export(Path(folder, "rows.jsonl"), name, **conditions)
            with file.open("rb") as lines:
                return Table(map(json.loads, lines))

    def export(
        self, path: str | PathLike[str], table: str = "consensus", format: str = "", **options: Any
    ) -> Path:
        """Save a table in a file. Its format is the file's extension, unless `format` gives one.

        A name such as `results.csv.zip` gives the results together with the tasks' uploaded files.
        For the whole project, give a `.zip` file and the table "archive".
        """
        ending = "".join(Path(path).suffixes[-2:]).lstrip(".").lower()
        format = format or (ending if ending in _FORMATS_WITH_FILES else ending.split(".")[-1])
        if not format or (format == "zip" and table != "archive"):
            raise ValueError(
                f"The name {Path(path).name!r} doesn't say which format to use. End it with one, "
                "as in 'results.csv' or 'results.csv.zip', or give `format`."
            )
        name = quote(f"{table}.{format}", safe="")
        return self._connection.download(f"{self._path}/{name}", Path(path), **options)

    def checks(self, size: int = 50, *, question: str = "", filter: str = "") -> Checks:
        """Draw random tasks for you to answer, so that the accuracy can be measured."""
        return Checks(self._connection, self._path, size, question=question, filter=filter)

    def accuracy(self, *, question: str = "", filter: str = "") -> schemas.AccuracyRecord:
        """Return the accuracy that random checks have measured. It is None until there are any."""
        found = self._connection.get(f"{self._path}/accuracy", question=question, filter=filter)
        return cast(schemas.AccuracyRecord, found)

    def shares(self, *, question: str = "", by: str = "", **options: Any) -> Table[schemas.Share]:
        """Return each label's true share with its interval, perhaps for each value of a column."""
        path = f"{self._path}/shares"
        return Table(self._connection.get(path, question=question, by=by, **options))

    def certify(self, accuracy: float = 0.95, risk: float = 0.05, **options: Any) -> Certification:
        """Freeze the results, and begin to certify that this share of them is right."""
        self.wait()  # The site won't freeze results that have yet to take in the latest changes.
        path, body = f"{self._path}/certifications", {"accuracy": accuracy, "risk": risk, **options}
        record = self._connection.send("POST", path, repeatable=False, json=body)
        return Certification(self._connection, self._path, record)

    def certifications(self) -> list[Certification]:
        """Return the project's certifications, oldest first, whether or not they were issued."""
        records = self._connection.pages(f"{self._path}/certifications")
        return [Certification(self._connection, self._path, record) for record in records]

    def _add(self, route: str, given: Rows, rows: Iterable[Row]) -> Counter[str]:
        total = len(given) if isinstance(given, Sized) else None
        return batches.send(self._connection, f"{self._path}/{route}", rows, total)

    def _questions(self) -> list[str]:
        return [question["name"] for question in self.settings()["questions"]]


def _poll(outcome: Callable[[], Any], timeout: float | None, what: str) -> Any:
    """Call `outcome` less and less often, until it returns something."""
    started, pause = time.monotonic(), _FIRST_POLL
    while not (found := outcome()):
        if timeout is not None and time.monotonic() - started >= timeout:
            raise TimeoutError(f"Gave up after {timeout:g} seconds of waiting for {what}.")
        time.sleep(pause)
        pause = min(1.3 * pause, _SLOWEST_POLL)
    return found
