"""Read and write a certificate's two files, and verify its claim from those files alone."""

import csv
import io
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from enum import StrEnum
from functools import partial
from hashlib import sha256
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from inference.certification.attempts import restarts_of, risk_after
from inference.certification.run import FIRST_METHOD, METHOD, Outcome, Run, Verdict

from ..kinds.tolerance import agrees
from .batches import in_lists
from .formulas import escape, unescape

ASSUMPTIONS = (
    "A label is right if it is what a reviewer would answer without seeing it.",
    "Gold from a requester or a blind check is taken as right, and so is a person's correction of "
    "a label after the results were frozen.",
    "A reviewer's answer doesn't depend on when the task is drawn, or on how the checks are going.",
    "The seed was drawn at random, after the results were frozen.",
    "The claim is about these tasks and this question, not about other tasks of their kind.",
)
_LONGEST_CELL = 2**24


class Status(StrEnum):
    UNCHECKED = "unchecked"
    GOLD = "gold"
    CONFIRMED = "confirmed"
    CORRECTED = "corrected"
    UNCLEAR = "unclear"
    AMENDED = "amended"  # It was not checked, but a person corrected it after the freeze.
    DOUBTED = "doubted"  # Its gold was removed after the freeze, or changed in review.


_OF_OUTCOME = {
    Outcome.RIGHT: Status.CONFIRMED,
    Outcome.CORRECTED: Status.CORRECTED,
    Outcome.UNCLEAR: Status.UNCLEAR,
}
OUTCOMES = {status: found for found, status in _OF_OUTCOME.items()}


class Row(NamedTuple):
    """One row of the certified export. The export is sorted by task id."""

    task: str
    label: str
    status: Status
    frozen_label: str
    confidence: float


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Counts(_Part):
    tasks: int
    unchecked: int
    gold: int
    confirmed: int
    corrected: int
    unclear: int
    amended: int = 0
    doubted: int = 0
    most_wrong: int = Field(description="How many wrong labels the accuracy allows.")

    @property
    def checked(self) -> int:
        return self.confirmed + self.corrected + self.unclear


class Attempt(_Part):
    """An earlier certification of the same question, which was issued or abandoned."""

    frozen_at: datetime
    accuracy: float
    risk: float
    tasks: int
    checked: int | None = Field(description="Null if that was not recorded.")
    issued: bool


class Certificate(_Part):
    format: Literal[1, 2] = 1
    claim: str
    project: str
    question: str
    right: str = Field(description="When a label counts as right.")
    tolerance: float | None = Field(ge=0, description="Of a number. Other labels must be equal.")
    verdicts: dict[str, bool] = Field(
        default={},
        description="Whether the frozen label was right, for each task where the question's kind "
        "judged otherwise than equality or the tolerance would. It is left out if there is none.",
    )
    accuracy: float = Field(gt=0, le=1)
    risk: float = Field(gt=0, lt=1)
    assumptions: list[str]
    method: str
    seed: int
    counts: Counts
    left_out: int = Field(description="Tasks that had no answer, and are not in the export.")
    set_aside: int = Field(
        default=0,
        description="Tasks that are not in the export because the issuer could not check them, "
        "having labelled or decided them.",
    )
    reviewers: dict[str, int] = Field(description="How many tasks each one checked.")
    abandoned: int = Field(description="Attempts on this question that were given up before.")
    attempts: list[Attempt] = Field(default=[], description="All the earlier ones, oldest first.")
    frozen_at: datetime
    issued_at: datetime
    export_sha256: str
    fingerprint: str = Field(default="", description="The SHA-256 of all the other fields.")

    def as_text(self) -> str:
        """Return the content of certificate.json."""
        return self.model_dump_json(indent=2, exclude=self._unwritten()) + "\n"

    def true_fingerprint(self) -> str:
        fields = self.model_dump(mode="json", exclude={"fingerprint": True, **self._unwritten()})
        return sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()

    def _unwritten(self) -> dict[str, Any]:
        """Return the fields that are empty and that older certificates' fingerprints lack."""
        unwritten: dict[str, Any] = {} if self.verdicts else {"verdicts": True}
        newer = self.attempts, self.set_aside, self.counts.amended, self.counts.doubted
        if self.format == 1 and not any(newer):
            unwritten |= {"attempts": True, "set_aside": True, "counts": {"amended", "doubted"}}
        return unwritten

    @property
    def restarts(self) -> int:
        """Return the number of abandoned attempts that the risk covers besides this one."""
        return restarts_of(self.attempts, self.accuracy)

    @property
    def tested_risk(self) -> float:
        """Return the share of the risk at which this attempt was tested."""
        return self.risk if self.method == FIRST_METHOD else risk_after(self.restarts, self.risk)

    def outcome(self, task: str, frozen_label: str, answer: str) -> Outcome:
        """Return the outcome of a check as it was when issued, without the code of its kind."""
        if answer and task in self.verdicts:
            return Outcome.RIGHT if self.verdicts[task] else Outcome.CORRECTED
        return outcome(frozen_label, answer, partial(agrees, tolerance=self.tolerance))


def claim(accuracy: float, risk: float, tasks: int) -> str:
    return (
        f"At least {100 * accuracy:.10g}% of these {tasks:,} labels are right, "
        f"at a risk of {100 * risk:.10g}%."
    )


def outcome(frozen_label: str, answer: str, is_right: Callable[[str, str], bool]) -> Outcome:
    """Compare a reviewer's answer with the frozen label.

    An empty answer means that the reviewer could not tell.
    """
    if not answer:
        return Outcome.UNCLEAR
    return Outcome.RIGHT if is_right(frozen_label, answer) else Outcome.CORRECTED


def amended(row: Row, gold: str, *, is_check: bool, is_right: Callable[[str, str], bool]) -> Row:
    """Return a row as it must be exported, now that its task's gold is not the row's label.

    `gold` is empty if a gold row has lost it, and `is_check` says whether it is as good as a check.
    The export always takes the newer label. That can reveal an error that a check missed, but it
    never takes back an error that a check found, since whoever set it may have seen the result.
    """
    label = gold or row.label
    if row.status is Status.GOLD:
        return row._replace(label=label, status=Status.GOLD if is_check else Status.DOUBTED)
    if row.status is Status.UNCHECKED:
        status = Status.AMENDED
    elif row.status is not Status.UNCLEAR and not is_right(row.frozen_label, gold):
        status = Status.CORRECTED
    else:
        status = Status.CONFIRMED if row.status is Status.CONFIRMED else Status.UNCLEAR
    return row._replace(label=label, status=status)


def verdicts_of(rows: Iterable[Row], tolerance: float | None) -> dict[str, bool]:
    """Return the verdicts that a reader could not work out from the rows and the tolerance."""
    return {
        row.task: right
        for row in rows
        if row.status in (Status.CONFIRMED, Status.CORRECTED)
        and (right := row.status == Status.CONFIRMED)
        != agrees(row.frozen_label, row.label, tolerance)
    }


def status_of(found: Outcome) -> Status:
    return _OF_OUTCOME[found]


def counts_of(rows: Sequence[Row], run: Run) -> Counts:
    found = Counter(row.status for row in rows)
    by_status = {status.value: found[status] for status in Status}
    return Counts(tasks=len(rows), most_wrong=run.allowance, **by_status)


def export_bytes(rows: Iterable[Row]) -> bytes:
    """Return the certified export. Certificates hold its hash, so it must never change."""
    return b"".join(export_chunks(sorted(rows)))


def export_chunks(rows: Iterable[Row]) -> Iterator[bytes]:
    """Yield the bytes of `export_bytes` a part at a time, for rows that are already in order."""
    lines = ((*map(escape, row[:-1]), repr(row.confidence)) for row in rows)
    for batch in in_lists(chain([Row._fields], lines), len(Row._fields)):
        csv.writer(text := io.StringIO()).writerows(batch)
        yield text.getvalue().encode()


def read_export(data: bytes) -> list[Row]:
    """Parse a certified export, which a spreadsheet may have saved again.

    The order of rows and columns, the quoting, the line ends and any extra columns don't matter.
    """
    try:
        return sorted(_rows(data.decode("utf-8-sig")))
    except (csv.Error, ValueError) as error:
        raise ValueError(f"The export can't be read as the site wrote it: {error}") from None


def _rows(text: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    header = text.partition("\n")[0]
    delimiter = max(",;\t", key=header.count)
    records = csv.DictReader(io.StringIO(text, newline=""), restval="", delimiter=delimiter)
    if missing := [name for name in Row._fields if name not in (records.fieldnames or ())]:
        raise ValueError(f"it has no column {missing[0]!r}.")
    for record in records:
        task, label, status, frozen, confidence = (unescape(record[name]) for name in Row._fields)
        if task or label:
            yield Row(task, label, Status(status), frozen, float(confidence.replace(",", ".")))


def read_certificate(data: bytes) -> Certificate:
    try:
        return Certificate.model_validate(json.loads(data))
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (ValueError, RecursionError) as error:
        cause = f"it is not JSON ({error})"
    raise ValueError(f"This is not a certificate that this version can read: {cause}.")


def verify(certificate: Certificate, rows: Sequence[Row]) -> None:
    """Draw the sample again and repeat the test. Raise ValueError at the first fault."""
    if certificate.method not in (FIRST_METHOD, METHOD):
        raise ValueError(f"This version doesn't know the method {certificate.method!r}.")
    if certificate.fingerprint != certificate.true_fingerprint():
        raise ValueError("The certificate was altered: it doesn't match its own fingerprint.")
    if sha256(export_bytes(rows)).hexdigest() != certificate.export_sha256:
        raise ValueError("The export was altered, or belongs to another certificate.")
    if len({row.task for row in rows}) < len(rows):
        raise ValueError("The export has a task twice.")
    abandoned = sum(not attempt.issued for attempt in certificate.attempts)
    if certificate.method != FIRST_METHOD and certificate.abandoned != abandoned:
        raise ValueError("The certificate doesn't list all of its abandoned attempts.")
    open_rows = [row for row in rows if row.status not in (Status.GOLD, Status.DOUBTED)]
    doubted = sum(row.status is Status.DOUBTED for row in rows)
    run = Run(
        [row.frozen_label for row in open_rows],
        np.array([row.confidence for row in open_rows]),
        gold=len(rows) - len(open_rows) - doubted,
        doubted=doubted,
        accuracy=certificate.accuracy,
        risk=certificate.tested_risk,
        seed=certificate.seed,
    )
    for number, row in enumerate(open_rows):
        if found := _outcome_of(row, certificate):
            run.tell(number, found)
    if run.verdict is Verdict.CHECKING:
        task = open_rows[run.wanted[0]].task
        raise ValueError(f"The claim is not shown: task {task!r} is drawn, but was not checked.")
    if run.verdict is Verdict.FAILED:
        raise ValueError(
            f"The claim is not shown: the reviewers could not tell on too many tasks. "
            f"{run.unresolved:,} count as wrong, and the accuracy allows {run.allowance:,}."
        )
    counts = counts_of(rows, run)
    if certificate.counts != counts or sum(certificate.reviewers.values()) > counts.checked:
        raise ValueError("The certificate's counts are not those of the export.")
    if certificate.claim != claim(certificate.accuracy, certificate.risk, len(rows)):
        raise ValueError("The certificate's claim is not the one that was tested.")


def _outcome_of(row: Row, certificate: Certificate) -> Outcome | None:
    if row.status in (Status.CONFIRMED, Status.CORRECTED):
        fits = status_of(certificate.outcome(row.task, row.frozen_label, row.label)) == row.status
    elif row.status is Status.UNCLEAR:
        fits = True  # It counts as wrong whatever its label is.
    else:
        fits = (row.label == row.frozen_label) == (row.status is Status.UNCHECKED)
    if not fits:
        raise ValueError(f"The label of task {row.task!r} doesn't fit its status, {row.status}.")
    return OUTCOMES.get(row.status)
