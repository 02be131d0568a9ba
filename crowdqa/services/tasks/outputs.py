"""A list of items and their outputs, from which the job makes the pairs that workers compare."""

from collections.abc import Sequence

from django.db import transaction

from ...db.bulk import upsert
from ...db.paging import paged
from ...formats.outputs import OutputRecord
from ...models import Output, Project
from ...models.validation import MAX_TEXT_LENGTH, validate_line, validate_storable
from ..errors import ConflictError, InvalidError, checking
from ..forms import choices
from ..ledger import changes
from . import made_pairs

# The memory needed to choose pairs grows with the square of this.
MOST_ITEMS = 2000


@transaction.atomic
def add(*, project: Project, records: Sequence[OutputRecord]) -> int:
    """Store all of the outputs or none, and return how many were new.

    If an output is sent again with another text, later pairs use the new text, and its deleted
    pairs may be made again.
    """
    choices.hold_for_import(project=project)
    if all(question.retired for question in project.form.ranking):
        raise ConflictError("Outputs are compared in pairs, and the project asks no pair question.")
    rows = {}
    for index, record in enumerate(records):
        _check(record, index)
        digest = made_pairs.digest(record.prompt)
        rows[record.item, digest] = (project.pk, record.item, digest, record.prompt, record.output)
    if project.deleted_pairs.exists():
        stored = paged(project.outputs.all(), ("item", "prompt_digest", "text"))
        changed = {row[:2] for row in stored if row[:2] in rows and rows[row[:2]][-1] != row[2]}
        made_pairs.allow_again(project=project, outputs=changed)
    before = project.outputs.count()
    names = ("project", "item", "prompt_digest", "prompt", "text")
    upsert(Output, names, rows.values(), unique=names[:3], update=names[4:])
    if project.outputs.values("item").distinct().count() > MOST_ITEMS:
        raise InvalidError("item", f"A project can compare {MOST_ITEMS:,} items at most.")
    changes.everything_changed(project_id=project.pk)
    return project.outputs.count() - before


def _check(record: OutputRecord, index: int) -> None:
    with checking("item", index):
        validate_line(record.item)
    if not record.output.strip():
        raise InvalidError("output", "This can't be blank.", index)
    for name, text in (("output", record.output), ("prompt", record.prompt)):
        with checking(name, index):
            validate_storable(text)
        if len(text) > MAX_TEXT_LENGTH:
            raise InvalidError(
                name, f"This can have {MAX_TEXT_LENGTH:,} characters at most.", index
            )
