"""Rolling results up to one depth of their questions' trees."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from django.db.models import F

from inference.analysis.branches import Habits
from inference.kinds.names import LEAST_LISTED_SHARE, MOST_LISTED

from ..db.bulk import batched
from ..db.lookups import OneOf
from ..db.paging import PAGE, paged
from ..formats.write.tables import rounded
from ..kinds import Question
from ..kinds.classes import Classes, Grounds
from ..models import Consensus, Label, Project, Task
from .errors import InvalidError
from .results import QuestionResult, in_order

Basis = Consensus.Basis


def check_depth(questions: Iterable[Question], depth: int | None) -> None:
    """Refuse to roll results up unless one of these questions has a tree."""
    if depth is not None and depth < 1:
        raise InvalidError("depth", "Give 1 for the top of the tree, or more.")
    if depth and all(question.levels == 1 for question in questions):
        raise InvalidError("depth", "The choices form no tree, as “Billing / Refund” would.")


def of_tasks(
    project: Project, depth: int, results: dict[int, list[QuestionResult]]
) -> dict[int, list[QuestionResult]]:
    """Return tasks' results at this depth. The keys are the tasks' ids."""
    stored = dict(project.summaries.values_list("question", "branches"))

    @cache
    def habits(question: int) -> Habits | None:
        learned = stored.get(question, {}).get(str(depth))
        return Habits(*learned) if learned else None

    @cache
    def cells(question: int) -> dict[int, dict[int, str]]:
        return _cells(project.form.by_id[question], list(results))

    # Most tasks share their questions, and a tree of 1,000 choices is slow to walk.
    @cache
    def shared(question: int) -> Question | None:
        return _at_depth(project.form.by_id[question], depth)

    def rolled(task: int, result: QuestionResult) -> QuestionResult:
        question, pk = result.question, result.question.id
        above = shared(pk) if question is project.form.by_id[pk] else _at_depth(question, depth)
        if not (result.label and above and isinstance(question, Classes)):
            return result
        return _rolled_up(result, question, above, depth, cells(pk).get(task, {}), habits(pk))

    return {task: [rolled(task, result) for result in own] for task, own in results.items()}


def labels(project: Project, question: Question, depth: int) -> dict[int, str]:
    """Return every task's result at this depth, by the task's id."""
    rows = project.estimates.filter(Task.shares_choices(question, "task__"), question=question.id)
    found, allowed = dict[int, str](), set(question.allowed)
    for page in batched(paged(rows.exclude(label=""), ("task", "label", "details", "basis")), PAGE):
        results = {
            task: [QuestionResult(question, label, details=own, rests_on=basis)]
            for task, label, details, basis in page
            for own in [details if allowed.issuperset(details.get("posterior") or ()) else {}]
        }
        found |= {task: one.label for task, [one] in of_tasks(project, depth, results).items()}
    return found


def _at_depth(question: Question, depth: int) -> Question | None:
    return question.rolled_up(depth) if question.levels > depth else None


def _cells(question: Question, task_ids: Sequence[int]) -> dict[int, dict[int, str]]:
    """Return the answers that count, by task and then by worker."""
    rows = Label.objects.counted().filter(OneOf(F("task"), list(task_ids)))
    answered = rows.annotate(cell=Label.cell_of(question)).exclude(cell=None)
    found = defaultdict[int, dict[int, str]](dict)
    for task, worker, cell in answered.values_list("task", "worker", "cell"):
        found[task][worker] = cell
    return found


def _rolled_up(
    result: QuestionResult,
    question: Classes,
    above: Question,
    depth: int,
    cells: dict[int, str],
    habits: Habits | None,
) -> QuestionResult:
    is_gold, known = result.rests_on == Basis.GOLD, question.level(depth).branch_of
    answers: dict[int, Any] = {
        worker: question.value(cell)
        for worker, cell in cells.items()
        if not is_gold and all(name in known for name in question.names(cell))
    }
    posterior, has_models = result.details.get("posterior") or {}, result.rests_on != Basis.PEOPLE
    grounds = Grounds(result.label, posterior, answers, habits, has_models)
    label, confidence, shares = question.roll_up(depth, grounds)
    if len(shares) > MOST_LISTED:
        least = min(LEAST_LISTED_SHARE, max(shares.values()))
        shares = {name: share for name, share in shares.items() if share >= least}
    shares = {name: rounded(share) or 0.0 for name, share in shares.items()}
    return result._replace(
        question=above,
        label=label,
        confidence=result.confidence if confidence is None else confidence,
        details={**result.details, "posterior": in_order(shares, above.allowed)},
        # Random checks have tested the confidence in single choices, and not in branches.
        confidence_checked=result.confidence_checked and is_gold,
    )
