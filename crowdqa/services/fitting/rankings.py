"""Each pair question's leaderboard, and the tasks that would teach most about it."""

import random
from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from math import ceil, log2
from typing import Any

from django.db.models import Count, F

from inference.analysis.shares import sampled
from inference.kinds.checked_ranking import Contest, rank_contests
from inference.kinds.pairing import choose_pairs
from inference.kinds.ranking import MOST_ITEMS, Comparison, Ranking, Standing

from ...db.lookups import OneOf
from ...db.paging import paged
from ...formats import TaskRecord
from ...kinds import Pair
from ...models import Label, Output, Project
from ..samples import observations
from ..tasks import made_pairs, tasks
from .job_lock import JobLock

# A stock of unlabelled pairs is kept. It has at least `_LEAST_STOCK` pairs, or this share of all
# tasks. Fewer would be better chosen, but each batch takes a pass over every comparison.
_LEAST_STOCK, _STOCK_SHARE = 30, 0.05
# An item may be paired with this many of the items ranked just below it.
_NEIGHBOURS = 50
# Unless the question says otherwise, n items get at most this many times n·log₂n pairs.
_PAIRS_FACTOR = 10


def keep_up(lock: JobLock, project: Project, *, refitted: bool) -> None:
    paired = next((question for question in project.form.ranking if not question.retired), None)
    for question in project.form.ranking:
        wanted = _pairs_wanted(project, question) if question is paired else 0
        if not (refitted or wanted):
            continue
        ranking = _rank(lock, project, question)
        standings = ranking.standings() if ranking else []
        with lock.writing():
            project.summaries.filter(question=question.id).update(standings=standings)
        if ranking and wanted and not _is_clear(standings):
            tasks.add(project=project, records=_new_pairs(project, question, ranking, wanted))


def _rank(lock: JobLock, project: Project, question: Pair) -> Ranking | None:
    """Rank a question's items, or return None if there are none, or too many to rank."""
    items = {pk: question.items(extra) for pk, extra in paged(project.tasks.all(), ("id", "extra"))}
    pairs = {task: pair for task, pair in items.items() if pair}
    named = {item for pair in pairs.values() for item in pair}
    named.update(project.outputs.values_list("item", flat=True).distinct())
    if not 0 < len(named) <= MOST_ITEMS:
        return None
    answers = _answers(lock, project, question, pairs)
    observed = observations.of(project, question)
    in_sample = dict(zip(observed, sampled(list(observed.values())), strict=True))

    def outcome(answer: Any) -> str | None:
        is_known = answer and answer.cell in question.choices
        return question.outcome(answer.cell, swapped=False) if is_known else None

    def contest(task: int) -> Contest:
        own = Contest(*pairs[task], answers.get(task, ()))
        if not (seen := observed.get(task)):
            return own
        return own._replace(
            result=outcome(seen.before),
            confidence=seen.confidence,
            truth=outcome(seen.truth),
            stratum=seen.stratum,
            sampled=in_sample[task],
        )

    return rank_contests(map(contest, pairs), named)


def _answers(
    lock: JobLock, project: Project, question: Pair, pairs: Mapping[int, tuple[str, str]]
) -> dict[int, list[Comparison]]:
    """Return people's answers to each task, with the sides as they saw them."""
    heartbeat = lock.heartbeat()
    labels = Label.objects.counted().filter(project=project).annotate(cell=Label.cell_of(question))
    # A label that was not swapped may have been imported from a file that lists each pair in a
    # fixed order. So sides count as shown only for a worker who has some swapped labels, and the
    # worker's imported labels, which have no price, are judged apart from those given here.
    rows, shuffled = [], set()
    fields = ("task", "worker", "cell", "swapped", "price")
    for task, worker, cell, swapped, price in paged(labels, fields):
        if (pair := pairs.get(task)) and cell in question.choices:
            left, right = reversed(pair) if swapped else pair
            answer, origin = question.outcome(cell, swapped=swapped), (worker, price is None)
            rows.append(((worker, left, right, answer, task), origin))
            if swapped:
                shuffled.add(origin)
        heartbeat()
    answers = defaultdict(list)
    for row, origin in rows:
        answers[row[-1]].append(Comparison(*row, as_shown=origin in shuffled))
    return answers


def _is_clear(standings: list[Standing]) -> bool:
    """Return whether every item's rank is known."""
    return bool(standings) and all(one.rank_low == one.rank_high for one in standings)


def _pairs_wanted(project: Project, question: Pair) -> int:
    stock = max(_LEAST_STOCK, round(_STOCK_SHARE * project.ledger.tasks))
    in_stock = project.consensuses.filter(closed="", labels=0)[:stock].count()
    if project.finished_at or in_stock > stock // 2:
        return 0
    stored = project.summaries.filter(question=question.id).values_list("standings", flat=True)
    standings = [Standing(*one) for one in stored.first() or ()]
    items = project.outputs.values("item").distinct().count()
    if items < 2 or (len(standings) >= items and _is_clear(standings)):
        return 0
    sizes = (
        project.outputs.values("prompt_digest").annotate(n=Count("*")).values_list("n", flat=True)
    )
    possible = sum(size * (size - 1) // 2 for size in sizes)
    most = question.comparisons or _PAIRS_FACTOR * items * ceil(log2(items))
    left = min(most, possible - project.deleted_pairs.count()) - made_pairs.tasks(project).count()
    return max(min(stock - in_stock, left), 0)


def _new_pairs(project: Project, question: Pair, ranking: Ranking, count: int) -> list[TaskRecord]:
    """Make tasks that each compare two items on a prompt on which they haven't been compared."""
    outputs: dict[str, dict[str, int]] = defaultdict(dict)
    for pk, item, prompt in project.outputs.values_list("pk", "item", "prompt_digest"):
        outputs[item][prompt] = pk
    made = made_pairs.used_keys(project)
    order = [
        item
        for _, item in sorted(zip(-ranking.scores, ranking.items, strict=True))
        if item in outputs
    ]
    repeats, free = ceil(2 * count / len(order)), {}
    for place, one in enumerate(order):
        for other in order[place + 1 : place + 1 + _NEIGHBOURS]:
            shared = list(outputs[one].keys() & outputs[other].keys())
            random.shuffle(shared)
            unused = (prompt for prompt in shared if made_pairs.key(one, other, prompt) not in made)
            free[one, other] = list(islice(unused, repeats))
    among = [pair for pair, prompts in free.items() for _ in prompts]
    chosen = [
        (*random.sample(pair, 2), free[pair].pop())
        for pair in choose_pairs(ranking, count, among=among)
    ]
    ids = [outputs[item][prompt] for *pair, prompt in chosen for item in pair]
    rows = {
        (row.item, row.prompt_digest): row for row in Output.objects.filter(OneOf(F("id"), ids))
    }
    return [
        TaskRecord(
            made_pairs.key(one, other, prompt),
            text=rows[one, prompt].prompt,
            extra={
                question.left: rows[one, prompt].text,
                question.right: rows[other, prompt].text,
                question.left_item: one,
                question.right_item: other,
            },
        )
        for one, other, prompt in chosen
    ]
