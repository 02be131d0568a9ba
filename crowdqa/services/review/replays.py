"""Working out where a certification stands, by repeating its run from the seed and the answers."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from inference.certification.attempts import restarts_of, risk_after
from inference.certification.run import Outcome, Run

from ...formats.certificate import OUTCOMES, Row, Status, outcome
from ...models import Certification, Project, SampleItem
from . import frozen

_RUNS_KEPT = 4


class Replay(NamedTuple):
    run: Run
    ids: list[int]  # The ids of the sample's items, by their numbers in the run.
    numbers: dict[int, int]


# Replaying a large run takes seconds, so a process keeps its latest and adds the new answers.
_replays: dict[tuple[object, ...], Replay] = {}


def ended(project: Project, question_id: int) -> QuerySet[Certification]:
    """Return a question's certifications that were issued or abandoned, the oldest first."""
    rows = project.certifications.filter(sample__question=question_id)
    rows = rows.exclude(state=Certification.State.UNDER_WAY).select_related("sample")
    return rows.defer("amendments", "certificate", "card").order_by("pk")


def settled(certification: Certification) -> QuerySet[SampleItem]:
    """Return the items that need no answer: the answered, the gold, and those that are lost."""
    return certification.sample.items.filter(SampleItem.SETTLED)


@contextmanager
def replayed(
    certification: Certification, amended: Mapping[int, Row], *, keep: bool = True
) -> Iterator[Replay]:
    """Give the run of a certification that is under way, with every answer so far.

    `amended` comes from `frozen.amendments`. A task that was deleted or edited before it was
    checked can't be checked as it was frozen, so it counts as unclear if its turn comes.
    """
    project, sample = certification.project, certification.sample
    question = project.form.by_id[sample.question]
    doubted = sum(row.status is Status.DOUBTED for row in amended.values())
    key = certification.pk, sample.created_at, str(project.choice_edits[-1:]), doubted
    # While it is in use, it is not in the cache for another thread to find.
    replay = _replays.pop(key, None) or _fresh(certification, doubted)
    answers: dict[int, Outcome] = {}
    lost: dict[int, Outcome] = {}
    rows = settled(certification).filter(gold=False)
    fields = ("pk", "label", "answered", "answer", frozen.text_for(question))
    for pk, label, answered, answer, text in rows.values_list(*fields):
        number = replay.numbers[pk]
        if not answered:
            lost[number] = Outcome.UNCLEAR
        elif pk in amended:
            answers[number] = OUTCOMES[amended[pk].status]
        else:
            answers[number] = outcome(label, answer, frozen.rule_of(question, text))
    if not replay.run.outcomes.items() <= (answers | lost).items():  # An outcome has changed.
        replay = _fresh(certification, doubted)
    for number in answers.keys() - replay.run.outcomes.keys():
        replay.run.tell(number, answers[number])
    while (first := replay.run.first_wanted) is not None and first in lost:
        replay.run.tell(first, Outcome.UNCLEAR)
    yield replay
    if keep:
        _replays[key] = replay
    for old in list(_replays)[:-_RUNS_KEPT]:
        _replays.pop(old, None)


def _fresh(certification: Certification, doubted: int) -> Replay:
    sample = certification.sample
    found = sample.items.filter(gold=False).values_list("key", "pk", "label", "confidence")
    rows = sorted(found)  # Python sorts them, since each database orders text in its own way.
    restarts = restarts_of(ended(certification.project, sample.question), certification.accuracy)
    run = Run(
        [row[2] for row in rows],
        np.array([row[3] for row in rows]),
        gold=sample.population - len(rows) - doubted,
        doubted=doubted,
        accuracy=certification.accuracy,
        risk=risk_after(restarts, certification.risk),
        seed=certification.seed,
    )
    ids = [row[1] for row in rows]
    return Replay(run, ids, {pk: number for number, pk in enumerate(ids)})
