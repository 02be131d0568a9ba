"""The versions of a project's guidelines.

The guidelines are its instructions, its choices' descriptions and examples, and its questions'
prompts and help.
"""

from collections.abc import Mapping
from datetime import datetime
from itertools import chain

from ...kinds import not_a_choice
from ...models import Guidelines, Project, Worker
from ...models.validation import MAX_INSTRUCTIONS_LENGTH
from ..errors import InvalidError


def follow_choices(*, project: Project, stored: Project | None, renames: Mapping[str, str]) -> None:
    """Give descriptions and examples their choices' new names. A removed choice's go with it."""
    for name in ("choice_descriptions", "choice_examples"):
        given, old_choices = getattr(project, name), stored.choices if stored else []
        if strays := [key for key in given if key not in (*project.choices, *old_choices)]:
            raise InvalidError(name, not_a_choice(strays[0], project.choices))
        # Of merged choices, the one that keeps its name keeps its own.
        in_order = sorted(given, key=lambda choice: choice not in renames)
        moved = {renames.get(choice, choice): given[choice] for choice in in_order}
        setattr(project, name, {c: moved[c] for c in project.choices if moved.get(c)})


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
    examples = chain.from_iterable(project.choice_examples.values())
    return {
        "instructions": len(project.instructions.replace("\r\n", "\n")),
        "consent": len(project.consent.replace("\r\n", "\n")),
        "choice_examples": sum(map(len, examples)),
    }


def differ(one: Project, other: Project) -> bool:
    """Return whether workers would read anything different in the two projects' guidelines."""
    return _as_read(one) != _as_read(other)


def _as_read(project: Project) -> tuple[object, ...]:
    """Leave out line endings and outer spaces, which a browser changes, and questions' names."""
    asked = {
        pk: (question["prompt"].split(), question["help"].split())
        for pk, question in _wording(project).items()
    }
    lines = project.instructions.strip().splitlines()
    return lines, project.choice_descriptions, project.choice_examples, asked


def _wording(project: Project) -> dict[str, dict[str, str]]:
    return {
        str(question.id): {"name": question.name, "prompt": question.prompt, "help": question.help}
        for question in project.form.asked
        if question.prompt or question.help
    }


def record(*, project: Project, stored: Project | None, author: str) -> None:
    """Store the project's present guidelines as its present version.

    `stored` is the project as it was. Earlier versions that lack the questions' wording get its
    wording, so that workers are shown only what has really changed.
    """
    if stored:
        project.guidelines.filter(questions__isnull=True).update(questions=_wording(stored))
    content = {name: getattr(project, name) for name in Guidelines.SETTINGS}
    project.guidelines.create(
        version=project.guidelines_version, questions=_wording(project), author=author, **content
    )


def unread(worker: Worker) -> tuple[Guidelines | None, Guidelines] | None:
    """Return the version that the worker last read, and the present one, if those differ."""
    project = worker.project
    if worker.guidelines_read is None:  # a newcomer reads them whole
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
    if "_versions" not in vars(project):  # once for a whole batch
        vars(project)["_versions"] = list(project.guidelines.values_list("version", "created_at"))
    return max(
        (number for number, since in vars(project)["_versions"] if since <= moment), default=1
    )
