"""Issuing a certificate, and its files."""

from collections.abc import Generator, Iterable
from hashlib import sha256

from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from inference.certification.run import METHOD, Run, Verdict

from ...db import locks
from ...db.bulk import batched
from ...formats import certificate as files
from ...formats.certificate import Attempt, Certificate
from ...kinds import Question
from ...models import Certification, Project, SampleItem
from .. import snapshots
from ..errors import ConflictError
from . import cards, certifications, frozen, replays

# The content type of each file, by its name.
FILES = {
    "certificate.json": "application/json",
    "certified.csv": "text/csv; charset=utf-8",
    "card.md": "text/markdown; charset=utf-8",
}


def issue(*, certification: Certification) -> None:
    """Store the certificate and its card, or raise ConflictError if the checks fall short."""
    # These take a pass over all labels, so they are counted before anything is locked.
    with snapshots.reading(certification.project) as project:
        figures = list(cards.figures(project, certification.sample.question))
    _issue(certification, figures)


@transaction.atomic
def _issue(certification: Certification, figures: list[tuple[str, str]]) -> None:
    # Wait for the answers and the gold that are being stored, and let no more in until the end.
    locks.advisory(certification.project_id, shared=False)
    certifications.lock(certification)
    project, sample = certification.project, certification.sample
    question = project.form.by_id[sample.question]
    run = _settle(certification, question)
    rows = list(frozen.export_rows(certification, frozen.judge_of(sample, question)))
    reviewers = sample.items.exclude(reviewer="").values_list("reviewer").order_by("reviewer")
    attempts = list(map(_attempt, replays.ended(project, question.id)))
    made = Certificate(
        format=2,
        claim=files.claim(certification.accuracy, certification.risk, len(rows)),
        project=project.name,
        question=question.name,
        right=question.right_means,
        tolerance=question.tolerance,
        verdicts=files.verdicts_of(rows, question.tolerance),
        accuracy=certification.accuracy,
        risk=certification.risk,
        assumptions=list(files.ASSUMPTIONS),
        method=METHOD,
        seed=certification.seed,
        counts=files.counts_of(rows, run),
        left_out=certification.left_out,
        set_aside=certification.set_aside,
        reviewers=dict(reviewers.annotate(Count("pk"))),
        abandoned=sum(not attempt.issued for attempt in attempts),
        attempts=attempts,
        frozen_at=sample.created_at.replace(microsecond=0),
        issued_at=timezone.now().replace(microsecond=0),
        export_sha256=sha256(files.export_bytes(rows)).hexdigest(),
    )
    made.fingerprint = made.true_fingerprint()
    certification.certificate = made.as_text()
    certification.card = cards.markdown(project, question, made, figures)
    certifications.end(certification=certification, state=Certification.State.ISSUED)


def _settle(certification: Certification, question: Question) -> Run:
    """Fix what the export will say of changed gold and of lost tasks, and return the run."""
    amended = frozen.amendments(replays.settled(certification), question)
    with replays.replayed(certification, amended, keep=False) as (run, ids, _):
        if run.verdict is not Verdict.CERTIFIED:
            raise ConflictError("The checks so far don't show this accuracy.")
        for batch in batched([ids[number] for number in run.used]):
            SampleItem.objects.filter(pk__in=batch).update(drawn=True, answered=True)
    amended = frozen.amendments(certification.sample.items.all(), question)
    certification.amendments = {row.task: [row.label, row.status] for row in amended.values()}
    return run


def _attempt(one: Certification) -> Attempt:
    return Attempt(
        frozen_at=one.sample.created_at.replace(microsecond=0),
        accuracy=one.accuracy,
        risk=one.risk,
        tasks=one.sample.population,
        checked=of(one).counts.checked if one.issued else one.checked,
        issued=one.issued,
    )


def of(certification: Certification) -> Certificate:
    if not certification.issued:
        raise ConflictError("This certification has no certificate.")
    return Certificate.model_validate_json(certification.certificate)


def chunks(certification: Certification, name: str) -> Generator[bytes, None, None]:
    """Yield the content of one of FILES."""
    issued = of(certification)

    def read(_: Project) -> Iterable[bytes]:
        if name == "certified.csv":
            return files.export_chunks(frozen.export_rows(certification, issued.outcome))
        return [(certification.card if name == "card.md" else certification.certificate).encode()]

    return snapshots.stream(certification.project, read)
