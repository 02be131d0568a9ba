"""Issuing a certificate, and its files."""

from collections.abc import Generator, Iterable
from hashlib import sha256

from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from inference.certification.run import METHOD, Outcome, Verdict

from ...formats import certificate as files
from ...formats.certificate import Certificate
from ...models import Certification, Project
from .. import snapshots
from ..errors import ConflictError
from . import cards, certifications, frozen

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
        figures = list(cards.figures(project, certification.question))
    _issue(certification, figures)


@transaction.atomic
def _issue(certification: Certification, figures: list[tuple[str, str]]) -> None:
    certifications.lock(certification)
    run = certifications.close_deleted(certification=certification)
    if run.verdict is not Verdict.CERTIFIED:
        raise ConflictError("The checks so far don't show this accuracy.")
    project, state = certification.project, Certification.State
    question = project.form.by_id[certification.question]

    def outcome(_: str, label: str, answer: str) -> Outcome:
        return files.outcome(label, answer, question.agrees)

    rows = list(frozen.export_rows(certification, outcome))
    reviewers = certification.items.exclude(auditor="").values_list("auditor").order_by("auditor")
    made = Certificate(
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
        reviewers=dict(reviewers.annotate(Count("pk"))),
        abandoned=project.certifications.filter(
            question=question.id, state=state.ABANDONED
        ).count(),
        frozen_at=certification.created_at.replace(microsecond=0),
        issued_at=timezone.now().replace(microsecond=0),
        export_sha256=sha256(files.export_bytes(rows)).hexdigest(),
    )
    made.fingerprint = made.true_fingerprint()
    certification.certificate = made.as_text()
    certification.card = cards.markdown(project, question, made, figures)
    certification.state = state.ISSUED
    certification.save(update_fields=["certificate", "card", "state"])


def of(certification: Certification) -> Certificate:
    if certification.state != Certification.State.ISSUED:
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
