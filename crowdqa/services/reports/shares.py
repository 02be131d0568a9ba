"""A question's shares, means and win rates, corrected by the project's random checks."""

from collections import Counter
from functools import partial
from typing import NamedTuple

from inference.analysis.shares import tabulate

from ...formats.write.share_rows import ShareRow, compared
from ...kinds import Question, not_a_choice
from ...models import Project
from ..errors import InvalidError
from ..samples import observations

MOST_GROUPS, MOST_MEASURES = 100, 200


class Report(NamedTuple):
    rows: list[ShareRow]
    tasks: int  # The number of tasks that have a result.
    groups_left_out: int


def of(
    project: Project,
    question: Question,
    *,
    by: str | None = None,
    against: str | None = None,
    level: float = 0.95,
    largest: int | None = None,
) -> Report:
    """Estimate the shares of all tasks, and of those that have each value in the column `by`.

    If `largest` is given, only that many groups get rows. Otherwise too many groups are refused.
    """
    if not question.inferred:
        raise InvalidError("question", f"{question.name!r} is not inferred, so it has no shares.")
    if by and by not in (columns := project.ledger.extra_columns):
        cause = not_a_choice(by, columns, "columns") if columns else "The tasks have no columns."
        raise InvalidError("by", cause)
    if against and not by:
        raise InvalidError("against", "It names a value of the column `by`, so give that too.")
    tasks = list(observations.of(project, question, by).values())
    sizes = Counter(str(task.group) for task in tasks if task.group is not None)
    groups = sorted(sizes, key=lambda group: (group != against, -sizes[group], group))
    if against and against not in sizes:
        raise InvalidError("against", not_a_choice(against, groups, f"values of {by}"))
    if largest is None and len(groups) > MOST_GROUPS:
        raise InvalidError(
            "by", f"{by!r} has {len(groups):,} values, and the most is {MOST_GROUPS}."
        )
    kept = set(groups[:largest])
    shares = tabulate(
        [
            task if task.group in kept or task.group is None else task._replace(group=None)
            for task in tasks
        ],
        partial(observations.amounts, question),
        question.measures,
        level=level,
        most_measures=MOST_MEASURES,
    )
    size = sum(not task.deleted for task in tasks)
    return Report(list(compared(shares, against or None)), size, len(groups) - len(kept))
