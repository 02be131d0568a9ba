"""Grading real exams with no key, and finding the faults in a given one."""

import numpy as np

from inference.aptitude import APTITUDE, analyse, sittings_of
from inference.arrays import NONE, Ints
from inference.engine.encoding import Encoded, encode

from .data import DataSet
from .report import table

_FOLDS = 5


def run(sets: list[DataSet]) -> None:
    header = ["set", "people", "keys recovered", "R² of scores", "flagged in the published key"]
    table([*header, "planted faults found", "false flags beside them"], map(_row, sets))


def _row(one: DataSet) -> list[object]:
    data, engine = one.encoded, one.fit(APTITUDE)
    true = np.bincount(data.worker, data.choice == one.answers[data.task])
    scores = np.array([sitting.estimate().right for sitting in sittings_of(engine)])
    keyed = encode(one.columns, quiz=True, gold=one.truth)
    published = _suggestions(keyed, keyed.gold)
    flags = [
        f"{keyed.tasks[q]}: {keyed.name(q, published[q])} for {keyed.name(q, keyed.gold[q])}"
        for q in np.flatnonzero(published != NONE).tolist()
    ]
    found, false = _planted(keyed, published)
    return [
        one.name,
        len(data.workers),
        f"{(engine.consensus()[0] == one.answers).sum()} of {len(data.tasks)}",
        f"{1 - np.mean((scores - true) ** 2) / true.var():.3f}",
        "; ".join(flags) or "none",
        f"{found} of {len(data.tasks)}",
        false,
    ]


def _suggestions(data: Encoded, key: Ints) -> Ints:
    engine = data.engine(APTITUDE)
    engine.store.tasks["gold"] = key
    engine.fit()
    return np.array([item.suggested for item in analyse(engine)])


def _planted(data: Encoded, published: Ints) -> tuple[int, int]:
    """Give each question a wrong key once, a fifth at a time, and count what is flagged.

    A wrong key counts as found only if the true key is suggested.
    """
    rng = np.random.default_rng(0)
    wrong = (data.gold + rng.integers(1, data.sizes)) % data.sizes
    folds = rng.permutation(len(wrong)) % _FOLDS
    found = false = 0
    for planted in (folds == fold for fold in range(_FOLDS)):
        suggested = _suggestions(data, np.where(planted, wrong, data.gold))
        found += int((suggested == data.gold)[planted].sum())
        false += int(((suggested != NONE) & (published == NONE))[~planted].sum())
    return found, false
