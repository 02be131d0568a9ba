"""The data set card that goes with a certificate, in Markdown."""

import re
from collections.abc import Iterator
from decimal import Decimal

from ...formats.certificate import Certificate
from ...kinds import Question
from ...models import Project, Source
from ..ledger import money
from ..predictions import sources

_MARKUP = re.compile(r"([\\`*_\[\]<>|#&~!])")
# This matches the bracket before a link's target, unless the target is on the web.
_OTHER_LINK = re.compile(r"\](?=[(:](?! *https?://))")
_MOST_CHOICES = 50


def markdown(
    project: Project, question: Question, certificate: Certificate, table: list[tuple[str, str]]
) -> str:
    """Write the card. `table` holds the rows that `figures` gave."""
    counts = certificate.counts
    parts = [
        f"# {_text(project.name)}",
        f"**{certificate.claim}** {certificate.right}",
        f"Certified on {certificate.issued_at:%Y-%m-%d}, with the fingerprint "
        f"`{certificate.fingerprint}`. To recompute it, run "
        "`crowdqa verify certificate.json certified.csv` on the two files beside this one.",
        "## The question",
        *_question(question),
        "## Instructions",
        _quoted(project.instructions) or "Workers were given none.",
        "## How it was labelled",
        "| | |\n|---|---|\n" + "\n".join(f"| {name} | {value} |" for name, value in table),
        "## How it was checked",
        f"Of the {counts.tasks:,} tasks, {counts.gold:,} had gold. Reviewers answered "
        f"{counts.checked:,} more without seeing their labels: they confirmed "
        f"{counts.confirmed:,}, corrected {counts.corrected:,}, and could not tell on "
        f"{counts.unclear:,}. These were drawn where errors were expected, so the share "
        "corrected is not the data set's error rate.",
        "## Limits",
        "\n".join(f"- {limit}" for limit in _limits(certificate)),
    ]
    return "\n\n".join(parts) + "\n"


def _question(question: Question) -> Iterator[str]:
    yield f"{_text(question.title)} ({question.caption.lower()})"
    if choices := question.allowed:
        more = f" and {len(choices) - _MOST_CHOICES:,} more" if choices[_MOST_CHOICES:] else ""
        yield f"Choices: {', '.join(map(_text, choices[:_MOST_CHOICES]))}{more}."


def figures(project: Project, question_id: int) -> Iterator[tuple[str, str]]:
    """Yield the name and value of each row of the card's table on how the labelling went."""
    labels = project.labels.counted()
    predictions = project.predictions.counted().filter(question=question_id)
    models = Source.objects.filter(pk__in=predictions.values("source")).order_by("name")
    names = [_text(str(source)) for source in models]
    summaries = project.summaries.filter(question=question_id)
    alpha = summaries.values_list("alpha", flat=True).first()
    yield "Workers", f"{labels.values('worker').distinct().count():,}"
    yield "Their labels", f"{labels.count():,}"
    yield "Models", f"{len(names)}: {', '.join(names)}" if names else "0"
    yield "Their predictions", f"{predictions.count():,}"
    yield "Workers' agreement (Krippendorff's α)", "not known" if alpha is None else f"{alpha:.2f}"
    yield "Cost of workers", _amount(money.cost(project))
    yield "Cost of models", _amount(sources.cost(project))


def _limits(certificate: Certificate) -> Iterator[str]:
    yield (
        f"Up to {certificate.counts.most_wrong:,} labels may be wrong. They may all be of one "
        "class or one group of tasks, since the claim is about the whole."
    )
    if certificate.left_out:
        yield f"Tasks left out for having no answer: {certificate.left_out:,}."
    if certificate.set_aside:
        yield f"Tasks left out because the issuer had worked on them: {certificate.set_aside:,}."
    if certificate.counts.amended:
        yield f"Labels corrected after the freeze, with no check: {certificate.counts.amended:,}."
    if certificate.counts.doubted:
        yield f"Gold that was withdrawn, and counts as wrong: {certificate.counts.doubted:,}."
    if certificate.restarts:
        yield f"Earlier attempts, abandoned, that its risk also covers: {certificate.restarts:,}."
    yield from certificate.assumptions


def _amount(cost: Decimal) -> str:
    return f"{cost.normalize():,f}" if cost else "none recorded"


def _text(plain: str) -> str:
    return _MARKUP.sub(r"\\\1", " ".join(plain.split()))


def _quoted(markup: str) -> str:
    """Quote a requester's Markdown, so that its HTML and any link to a script stay text."""
    inert = _OTHER_LINK.sub("&#93;", markup.replace("<", "&lt;"))
    return "\n".join(f"> {line}".rstrip() for line in inert.strip().splitlines())
