"""A question's shares, means and win rates, corrected by the project's random checks."""

from collections import Counter
from functools import partial
from typing import Any, NamedTuple

from inference.analysis.shares import Observation, tabulate

from ...formats.write.share_rows import ShareRow, compared
from ...kinds import Question, not_a_choice, tree
from ...models import Project
from .. import branch_results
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
    depth: int | None = None,
) -> Report:
    """Estimate the shares of all tasks, and of those that have each value in the column `by`.

    If `largest` is given, only that many groups get rows. Otherwise too many groups are refused.
    With a `depth`, the shares are those of the branches at that depth of the question's tree.
    """
    if not question.inferred:
        raise InvalidError("question", f"{question.name!r} is not inferred, so it has no shares.")
    if by and by not in (columns := project.ledger.extra_columns):
        cause = not_a_choice(by, columns, "columns") if columns else "The tasks have no columns."
        raise InvalidError("by", cause)
    if against and not by:
        raise InvalidError("against", "It names a value of the column `by`, so give that too.")
    branch_results.check_depth([question], depth)
    observed = observations.of(project, question, by)
    tasks = list(observed.values())
    if depth and depth < question.levels:
        labels = branch_results.labels(project, question, depth)
        tasks = [_rolled_up(question, depth, task, labels.get(pk)) for pk, task in observed.items()]
        question = question.rolled_up(depth)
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


def _rolled_up(question: Question, depth: int, task: Observation, label: str | None) -> Observation:
    """Return an observation at one depth of the tree. `label` is the task's result at that depth.

    The result that a sample froze is only renamed, since it must not depend on any later check.
    """

    def rolled(answer: Any, cell: str | None = None) -> Any:
        if answer is None:
            return None
        cell = cell or question.renamed(answer.cell, lambda name: tree.ancestor(name, depth))
        return answer._replace(cell=cell)

    return task._replace(
        result=rolled(task.result, None if task.truth else label),
        before=rolled(task.before),
        truth=rolled(task.truth),
    )
