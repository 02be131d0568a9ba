"""Remembering how a project's files were mapped, so that the next one like them needs no work."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ...formats import Inspection, Mapping
from ...formats.options import READING
from ...models import Project

_MOST = 20
_UNUSED = ("extra", "ignore")


class Recalled(NamedTuple):
    mapping: Mapping
    file_name: str  # The file that it was made for.


def remember(*, project: Project, mapping: Mapping, file_name: str) -> None:
    """Store a mapping, in place of any that the project has for the same sort of file."""
    if not mapping.columns:
        return
    rows = list(project.saved_mappings.order_by("-pk"))
    same = [
        row
        for row in rows
        if row.mapping.get("holds") == mapping.holds
        and row.mapping["columns"].keys() == mapping.columns.keys()
    ]
    project.saved_mappings.filter(pk__in=[row.pk for row in (*same, *rows[_MOST - 1 :])]).delete()
    # Whether broken media may be left out is decided for each file.
    kept = _without_reasons(mapping).model_copy(update={"broken_media": None})
    questions = {question.name: question.id for question in project.form}
    project.saved_mappings.create(mapping=kept.as_json(), questions=questions, file_name=file_name)


def recall(
    project: Project, found: Inspection, holds: str | None, inspect: Callable[[Mapping], Inspection]
) -> Recalled | None:
    """Return the latest mapping that fits a file, unless it is just what was proposed anyway.

    `found` is the file as it reads with no help, and `holds` is what the user said that it holds.
    `inspect` reads it again, which is needed if it takes a setting to find its columns.
    """
    saved = [one for one in _saved(project) if holds in (None, one.mapping.holds)]
    fitting = [
        one._replace(mapping=fitted)
        for one in saved
        if (fitted := _fitted(one.mapping, found, is_stated=bool(holds)))
    ]
    if not fitting:
        return _by_settings(saved, found, inspect)
    # The same columns have held gold one week and predictions the next, so the user must say.
    if len({one.mapping.holds for one in fitting}) > 1:
        return None
    latest, proposed = fitting[0].mapping, _without_reasons(found.mapping)
    # A doubt about gold comes from this file's cells, so no earlier file can settle it.
    if "no_gold" in _options_for(found) and latest.having("gold"):
        return None
    return fitting[0] if found.error or proposed.updated(latest) != proposed else None


def _saved(project: Project) -> Iterator[Recalled]:
    """Yield the mappings, the latest first, with the names that their questions have now."""
    for row in project.saved_mappings.order_by("-pk"):
        mapping, asked = Mapping.parse(row.mapping), project.form.by_id
        names = {name: asked[pk].name for name, pk in row.questions.items() if pk in asked}
        names[""] = ""
        if all(one.question in names for one in mapping.columns.values()):
            columns = {
                n: replace(c, question=names[c.question]) for n, c in mapping.columns.items()
            }
            yield Recalled(mapping.model_copy(update={"columns": columns}), row.file_name)


def _fitted(saved: Mapping, found: Inspection, *, is_stated: bool) -> Mapping | None:
    """Return the part of a mapping that applies to this file, or None if it is for another sort."""
    proposed = found.mapping.columns
    # A sheet with a column for each worker or task has other such columns each time.
    free = (*_UNUSED, "label") if saved.layout in ("tasks-in-rows", "workers-in-rows") else _UNUSED
    needed = {*saved.key, *(name for name, one in saved.columns.items() if one.role not in free)}
    needed = needed or set(saved.having("label"))
    if not (needed and needed <= proposed.keys()):
        return None
    # A column that it has never seen may be what makes this another sort of file.
    unseen = [one for name, one in proposed.items() if name not in saved.columns]
    if not is_stated and any(found.error or one.role not in free for one in unseen):
        return None
    columns = {name: one for name, one in saved.columns.items() if name in proposed}
    # This file may have been saved in another way, and it has been made into a table already.
    source = {name: getattr(found.mapping, name) for name in READING}
    return saved.model_copy(update={"columns": columns, **source})


def _by_settings(
    saved: list[Recalled], found: Inspection, inspect: Callable[[Mapping], Inspection]
) -> Recalled | None:
    """Try the latest mapping that has a setting for which the file was refused."""
    wanted = _options_for(found).intersection(READING)
    one = next((one for one in saved if wanted & one.mapping.as_json().keys()), None)
    again = inspect(one.mapping) if one else None
    fits = one and again and again.dataset and [*again.mapping.columns] == [*one.mapping.columns]
    return one if fits else None


def _without_reasons(mapping: Mapping) -> Mapping:
    columns = {name: replace(one, reason="") for name, one in mapping.columns.items()}
    return mapping.model_copy(update={"columns": columns})


def _options_for(found: Inspection) -> set[str]:
    """Return the names of the options that may settle a file's refusal."""
    if not found.error:
        return set()
    return {*found.error.see, *(name for way in found.error.ways.values() for name in way)}
