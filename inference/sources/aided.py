"""Sources beside any kind's estimator that holds every task, as for the consensus of a file."""

from collections.abc import Mapping

import numpy as np

from ..kinds.protocol import Estimator, Result, Task
from ..kinds.scales import Prediction
from ..routing.policy import DEFAULTS
from .blend import Blend
from .report import Report, report
from .table import Said, Table

_AT_ONCE = 2000


def aided_results(
    estimator: Estimator,
    tasks: Mapping[int, Task],
    predictions: Mapping[int, Mapping[int, Prediction]],
) -> tuple[dict[int, Result], Report]:
    """The results that predictions have a part in. The estimator has been fitted to `tasks`."""
    said = {
        key: Said(predictions[key], tasks[key].answers, gold=tasks[key].gold)
        for key in sorted(predictions)
    }
    sources = sorted({source for given in predictions.values() for source in given})
    table = Table.of(estimator.scale, sources, said)
    blend, results = Blend.fit(table, DEFAULTS.confidence), dict[int, Result]()
    for rows in np.array_split(np.arange(len(table)), 1 + len(table) // _AT_ONCE):
        part = table.take(rows)
        details = [result.details for result in estimator.results(part.ids.tolist())]
        posterior, aided, _ = blend.combine(part, part.posteriors(details))
        ids = part.ids[aided].tolist()
        results.update(zip(ids, estimator.restate(ids, posterior[aided])[0], strict=True))
    return results, report(blend, table)
