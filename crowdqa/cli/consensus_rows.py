"""Build the rows that `crowdqa aggregate` writes for single-choice questions."""

from collections.abc import Sequence

import numpy as np

from inference.arrays import NONE, Bools, Floats, Ints
from inference.estimators.base import Results
from inference.kinds.names import MOST_LISTED, worth_listing

from ..formats.write.columns import ByColumn, Column, NumbersByName
from ..formats.write.tables import CONSENSUS_COLUMNS, all_rounded

_CELLS_IN_A_BATCH = 30_000
# These are the cells after the key, for a task that has neither labels nor gold.
_NO_RESULT = (None, None, 0, None, None, None)


def consensus_rows(
    results: Results, keys: list[str], extras: Sequence[list[str | None]]
) -> ByColumn:
    """Return a row for each key, with the cells of CONSENSUS_COLUMNS and then those of `extras`."""
    size = max(_CELLS_IN_A_BATCH // (len(CONSENSUS_COLUMNS) + results.width + len(extras)), 1)
    tasks = results.numbers(keys)
    tasks = np.where(results.is_blank[tasks], NONE, tasks)
    parts = (slice(start, start + size) for start in range(0, len(keys), size))
    return ByColumn(
        [keys[part], *_columns(results, tasks[part]), *(extra[part] for extra in extras)]
        for part in parts
    )


def _columns(results: Results, tasks: Ints) -> list[Column]:
    fitted = tasks != NONE
    columns = _result_columns(results, tasks[fitted])
    return [_with_gaps(one, fitted, gap) for one, gap in zip(columns, _NO_RESULT, strict=True)]


def _result_columns(results: Results, tasks: Ints) -> list[Column]:
    found = results.columns(tasks)
    difficulty: list[Column] = [[None] * len(tasks)] * 2
    if found.traits.size:
        labelled = found.labels > 0
        traits = all_rounded(found.traits[labelled, :2]).T.tolist()
        difficulty = [_with_gaps(values, labelled, None) for values in traits]
    confidence = all_rounded(found.confidence).tolist()
    posterior = _posteriors(found.choices, all_rounded(found.posterior))
    return [found.label, confidence, found.labels.tolist(), *difficulty, posterior]


def _posteriors(choices: list[list[str]], shares: Floats) -> Column:
    """Return each task's probabilities by name. Of many choices, only likely ones are kept."""
    if shares.shape[1] > MOST_LISTED:
        return [
            {names[at]: float(row[at]) for at in worth_listing(row[: len(names)])}
            for names, row in zip(choices, shares, strict=True)
        ]
    first = choices[0] if choices else []
    if choices.count(first) == len(choices) and len(set(first)) == len(first):
        return NumbersByName(first, shares[:, : len(first)])
    rows = zip(choices, shares.tolist(), strict=True)
    return [dict(zip(names, row, strict=False)) for names, row in rows]


def _with_gaps(values: Column, filled: Bools, gap: object) -> Column:
    if filled.all():
        return values
    remaining = iter(values)
    return [next(remaining) if is_filled else gap for is_filled in filled.tolist()]
