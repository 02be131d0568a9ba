"""Comparing imported labels with the stored ones, for both previews and imports."""

from collections.abc import Collection, Iterator, Mapping
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from django.db.models import F

from ...db.bulk import WIDE_BATCH, batched
from ...db.lookups import OneOf
from ...formats import Labels
from ...kinds import Form
from ...models import FormerLabel, Label
from ..tasks import marked_content


class Outcome(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    KEPT = "kept"  # It differs from what a person answered, decided or set aside, which stays.
    REFUSED = "refused"


# One label's answers, as pairs of a question's id and its cell, in the order of the ids. Unlike a
# dict it can be hashed, so work on it is done once for each distinct answer and not for each label.
Answers = tuple[tuple[int, str], ...]


class Diff(NamedTuple):
    place: int
    outcome: Outcome
    old: Answers | None
    new: Answers  # This includes the stored answers to questions that the label leaves out.


def _stored(answers: Mapping[str, str]) -> Answers:
    return tuple(sorted((int(question), cell) for question, cell in answers.items()))


def _given(form: Form, labels: Labels) -> list[Answers]:
    """Return each label's answers. Unknown questions are left out here, and refused elsewhere."""
    ids = {question.name: question.id for question in form}

    @cache
    def expanded(label: str, *named: tuple[str, str]) -> Answers:
        cells = {form.main.id: label} | {ids[name]: cell for name, cell in named if name in ids}
        return tuple(sorted(pair for pair in cells.items() if pair[1]))

    if not labels.answers:
        return list(map(expanded, labels.label))
    pairs = zip(labels.label, labels.answers, strict=True)
    return [expanded(label, *answers.items()) for label, answers in pairs]


def _over(new: Answers, old: Answers | None) -> Answers:
    """Return the new answers, with the old ones to any question that they leave out."""
    return new if old in (None, new) else tuple(sorted(dict((*(old or ()), *new)).items()))


def _is_outdated(form: Form, task_id: int, given: Answers, stored: dict[int, str]) -> bool:
    return any(
        marked_content.is_outdated(task_id, form.by_id[pk], cell, stored.get(pk, ""))
        for pk, cell in given
    )


def compare(
    labels: Labels,
    *,
    form: Form,
    task_ids: Mapping[str, int],
    worker_ids: Mapping[str, int],
    overwrite: bool,
    relabelled: Collection[str] = (),
) -> Iterator[Diff]:
    """Yield what each label would change. Of a worker's repeated answers, the last one counts.

    The ids are those of the tasks and workers that exist. The labels of the tasks in `relabelled`
    are taken to be set aside already. If a task's labels only repeat those that were set aside, or
    those from before an edit of its text, they come from an outdated file, and are stored only with
    `overwrite`.
    """
    given, by_task = _given(form, labels), dict[str, dict[int | str, int]]()
    for index, (key, name) in enumerate(zip(labels.task, labels.worker, strict=True)):
        places, worker = by_task.setdefault(key, {}), worker_ids.get(name, name)
        if worker in places:
            given[index] = _over(given[index], given[places[worker]])
        places[worker] = index
    columns = ("task", "worker", "answers")
    for keys in batched(by_task, WIDE_BATCH):
        among = OneOf(F("task"), [task_ids[key] for key in keys if key in task_ids])
        rows = Label.objects.filter(among).values_list(*columns, "price")
        stored: dict[object, tuple[Answers, bool]] = {
            row[:2]: (_stored(row[2]), row[3] is not None) for row in rows
        }
        set_aside = FormerLabel.objects.filter(among).values_list(*columns)
        former: set[object] = {(*row[:2], _stored(row[2])) for row in set_aside}
        with_past = {row[0] for row in rows} | {row[0] for row in set_aside}
        for key in keys:
            found, pk = [], task_ids.get(key)
            if pk not in with_past:
                yield from (Diff(at, Outcome.NEW, None, given[at]) for at in by_task[key].values())
                continue
            for worker, index in by_task[key].items():
                pair = pk, worker
                old, live = stored.get(pair, (None, False))
                aside = (*pair, given[index]) in former or (
                    key in relabelled and given[index] == old
                )
                old = None if key in relabelled else old
                if pk and old and form.reads_text and not aside:
                    aside = _is_outdated(form, pk, given[index], dict(old))
                found.append((index, old, _over(given[index], old), live, aside))
            is_old_sheet = all(aside or old == new for _, old, new, _, aside in found)
            for index, old, new, live, aside in found:
                overrules = live and old is not None and _over(old, new) != new
                outcome = Outcome.NEW if old is None else Outcome.CHANGED
                if old == new:
                    outcome = Outcome.UNCHANGED
                elif not overwrite and ((aside and is_old_sheet) or overrules):
                    outcome = Outcome.KEPT
                yield Diff(index, outcome, old, new)
