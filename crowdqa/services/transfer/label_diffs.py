"""What imported labels would do to the stored ones. Previews and imports both ask here."""

from collections.abc import Collection, Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from django.db.models import F

from ...db.bulk import WIDE_BATCH, batched
from ...db.lookups import OneOf
from ...formats import Labels
from ...kinds import Cells, Form
from ...models import FormerLabel, Label


class Outcome(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    KEPT = "kept"  # it differs, and what a person answered, decided or set aside stays so
    REFUSED = "refused"


# One label's answers: the main question's cell, and the others' by id and in order.
Said = tuple[str, tuple[tuple[str, str], ...]]


class Diff(NamedTuple):
    place: int
    outcome: Outcome
    old: Said | None
    new: Said  # with the stored answers to questions that the label says nothing of


def cells_of(form: Form, said: Said) -> Cells:
    return form.cells(said[0], dict(said[1]))


def _said(main: str, others: Mapping[str, str] | None) -> Said:
    return main, tuple(sorted(others.items())) if others else ()


def _given(form: Form, labels: Labels) -> list[Said]:
    """Answers to unknown questions are left out. They are refused elsewhere."""
    if not labels.answers:
        return [(label, ()) for label in labels.label]
    ids = {question.name: str(question.id) for question in form if not question.main}
    return [
        _said(
            answers.get(form.main.name, label),
            {ids[name]: cell for name, cell in answers.items() if name in ids},
        )
        for label, answers in zip(labels.label, labels.answers, strict=True)
    ]


def _over(new: Said, old: Said | None) -> Said:
    if old is None or (new[0] and not old[1]):
        return new
    return _said(new[0] or old[0], dict(old[1]) | dict(new[1]))


def compare(
    labels: Labels,
    *,
    form: Form,
    task_ids: Mapping[str, int],
    worker_ids: Mapping[str, int],
    overwrite: bool,
    relabelled: Collection[str] = (),
) -> Iterator[Diff]:
    """Of a worker's repeated answers to a question, the last counts.

    The ids are of the tasks and workers that exist. The labels of the tasks `relabelled` are taken
    to be set aside already. Labels that only repeat those set aside on a task are from an old
    sheet, and come back only with `overwrite`.
    """
    given, by_task = _given(form, labels), dict[str, dict[int | str, int]]()
    for index, (key, name) in enumerate(zip(labels.task, labels.worker, strict=True)):
        places, worker = by_task.setdefault(key, {}), worker_ids.get(name, name)
        if worker in places:
            given[index] = _over(given[index], given[places[worker]])
        places[worker] = index
    columns = ("task", "worker", "choice", "other_answers")
    for keys in batched(by_task, WIDE_BATCH):
        among = OneOf(F("task"), [task_ids[key] for key in keys if key in task_ids])
        rows = Label.objects.filter(among).values_list(*columns, "price")
        stored: dict[object, tuple[Said, bool]] = {
            row[:2]: (_said(row[2], row[3]), row[4] is not None) for row in rows
        }
        set_aside = FormerLabel.objects.filter(among).values_list(*columns)
        former: set[object] = {(*row[:2], _said(row[2], row[3])) for row in set_aside}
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
