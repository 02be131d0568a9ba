"""The versions of a project's guidelines.

The guidelines are its instructions, its choices' descriptions and examples, and its questions'
prompts and help.
"""

from datetime import datetime
from itertools import chain
from typing import Any

from ...models import Guidelines, Project, Worker
from ...models.validation import MAX_INSTRUCTIONS_LENGTH
from ..errors import InvalidError


def check_lengths(*, project: Project, stored: Project | None) -> None:
    """Refuse a text that is too long for workers' pages.

    One that was stored before there was a limit may stay, and may be edited so long as it doesn't
    grow.
    """
    before = _lengths(stored) if stored else {}
    for name, length in _lengths(project).items():
        if length > max(MAX_INSTRUCTIONS_LENGTH, before.get(name, 0)):
            raise InvalidError(
                name,
                f"This has {length:,} characters, and the limit is {MAX_INSTRUCTIONS_LENGTH:,}. "
                "Link to a longer document or to pictures instead.",
            )


def _lengths(project: Project) -> dict[str, int]:
    """Count each text's characters, with a browser's line ending as one."""
    lists = (getattr(question, "examples", {}).values() for question in project.form)
    examples = chain.from_iterable(chain.from_iterable(lists))
    return {
        "instructions": len(project.instructions.replace("\r\n", "\n")),
        "consent": len(project.consent.replace("\r\n", "\n")),
        "choice_examples": sum(map(len, examples)),
    }


def differ(one: Project, other: Project) -> bool:
    """Return whether workers would read anything different in the two projects' guidelines."""
    return _as_read(one) != _as_read(other)


def _as_read(project: Project) -> tuple[object, ...]:
    """Return the guidelines in a form that can be compared.

    It leaves out questions' names, and the line endings and outer spaces that a browser changes.
    """
    asked = {
        pk: (own["prompt"].split(), own["help"].split(), own["descriptions"], own["examples"])
        for pk, own in _wording(project).items()
    }
    return project.instructions.strip().splitlines(), asked


def _wording(project: Project) -> dict[str, dict[str, Any]]:
    """Return what workers read about each question, as `Guidelines.questions` holds it."""
    found = {}
    for question in project.form.asked:
        guides = {name: getattr(question, name, {}) for name in ("descriptions", "examples")}
        own = {"prompt": question.prompt, "help": question.help, **guides}
        if any(own.values()):
            found[str(question.id)] = {"name": question.name, **own}
    return found


def record(*, project: Project, author: str) -> None:
    """Store the project's present guidelines as its present version."""
    project.guidelines.create(
        version=project.guidelines_version,
        instructions=project.instructions,
        questions=_wording(project),
        author=author,
    )


def unread(worker: Worker) -> tuple[Guidelines | None, Guidelines] | None:
    """Return the version that the worker last read, and the present one, if those differ."""
    project = worker.project
    # A newcomer reads them in full, so there are no changes to show.
    if worker.guidelines_read is None:
        mark_read(worker=worker, version=project.guidelines_version)
    elif worker.guidelines_read < project.guidelines_version:
        wanted = (worker.guidelines_read, project.guidelines_version)
        found = {row.version: row for row in project.guidelines.filter(version__in=wanted)}
        return found.get(wanted[0]), found[wanted[1]]
    return None


def mark_read(*, worker: Worker, version: int) -> None:
    version = min(version, worker.project.guidelines_version)
    worker.alone().exclude(guidelines_read__gte=version).update(guidelines_read=version)


def version_at(project: Project, moment: datetime) -> int:
    if project.guidelines_version == 1:
        return 1
    if "_versions" not in vars(project):  # They are read only once for a whole batch of labels.
        vars(project)["_versions"] = list(project.guidelines.values_list("version", "created_at"))
    return max(
        (number for number, since in vars(project)["_versions"] if since <= moment), default=1
    )
