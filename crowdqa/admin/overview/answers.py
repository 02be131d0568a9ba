"""The overview's cards about the results: what they are, how sure, and what gets confused."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any, NamedTuple

from ...kinds import Question
from ...models import QuestionSummary
from ...services.results import leaderboards
from ...services.samples import drawing, independence
from ...services.tasks.task_filter import about
from ..pages import charts, checks
from .facts import Facts, Shown

_CONFIDENCE = ("< 60", *(f"{100 * edge:.0f}+" for edge in QuestionSummary.CONFIDENCE_EDGES))
_DIFFICULTY = ("easiest", "easier", "easy", "average", "hard", "harder", "hardest")
_MOST_RESULTS = 8


class Count(NamedTuple):
    caption: str
    tasks: int
    url: str


class Cell(NamedTuple):
    said: str
    labels: int
    shade: int  # This runs from 0 to 4, with the cell's share of its row.
    url: str


def accuracy(facts: Facts) -> Shown:
    """Give each question's accuracy, with how many checks to offer the user."""
    if not (facts.has_begun and facts.accuracies):
        return None

    def offered(card: checks.Card) -> int:
        may_check = independence.may_check(facts.user, card.found.question.id, "task")
        own = drawing.checkable(facts.project, card.found.question).filter(may_check)
        return own[: card.size].count()

    return {"accuracies": [(card, offered(card)) for card in facts.accuracies]}


def models(facts: Facts) -> Shown:
    if not (facts.has_begun and facts.comparisons):
        return None
    return {"comparisons": facts.comparisons, "unmeasured": facts.unmeasured}


def questions(facts: Facts) -> Shown:
    """Give a row to each question. A lone choice needs none, since the other cards are about it."""
    form = facts.project.form
    if not facts.has_begun or (len(form) == 1 and all(one.inferred for one in form)):
        return None

    def links(question: Question) -> dict[str, str]:
        return {
            "answers": facts.tasks_url({about("not_said", question): ""}),
            "results": facts.tasks_url({about("not_result", question): ""}),
            "settled": facts.tasks_url({about("state", question): "closed"}),
            "doubts": facts.tasks_url({about("review", question): "any"}),
            "disputes": facts.tasks_url({about("disagreement", question): "workers"}),
        }

    return {"questions": [(row, links(row.question)) for row in facts.by_question]}


def results(facts: Facts) -> Shown:
    if not (facts.has_begun and any(one.allowed for one in facts.project.form.inferred)):
        return None
    shown = []
    for row in facts.by_question:
        question, commonest = row.question, row.named.most_common(_MOST_RESULTS)
        if commonest and question.allowed and not question.retired:
            # A short list keeps its order, so that a scale reads as one and no bar jumps about.
            if max(len(question.allowed), len(row.named)) <= _MOST_RESULTS:
                in_order = dict.fromkeys([*question.allowed, *row.named])
                commonest = [(one, row.named[one]) for one in in_order if row.named[one]]
            captions, name = dict(question.options()), about("result", question)
            counts = [
                Count(captions.get(choice, choice), tasks, facts.tasks_url({name: choice}))
                for choice, tasks in commonest
            ]
            shown.append((question, counts, row.answered, len(row.named) - len(counts)))
    return {"results": shown} if shown else None


def leaderboard(facts: Facts) -> Shown:
    """List the best few items. Groups that were never compared with each other have no order."""
    boards = [
        (question, standings[:_MOST_RESULTS], max(len(standings) - _MOST_RESULTS, 0))
        for question, standings in leaderboards(facts.project)
        if len(standings) > 1 and len({one.group for one in standings}) == 1
    ]
    return {"leaderboards": boards} if facts.has_begun and boards else None


def confidence(facts: Facts) -> Shown:
    def bars(question: Question, summary: QuestionSummary) -> list[charts.Bar]:
        not_gold = {about("not_rests_on", question): "gold"}
        urls = _bins(facts, "confidence", question, summary.CONFIDENCE_EDGES, not_gold)
        return charts.bars(_CONFIDENCE, summary.confidence, urls)

    drawn = [
        (question, bars(question, summary))
        for question, summary in facts.summaries
        if any(summary.confidence) and question.id not in facts.unmeasured
    ]
    return {"confidence": drawn} if drawn else None


def difficulty(facts: Facts) -> Shown:
    def bars(question: Question, summary: QuestionSummary) -> list[charts.Bar]:
        urls = _bins(facts, "difficulty", question, summary.DIFFICULTY_EDGES, {})
        return charts.bars(_DIFFICULTY, summary.difficulty, urls)

    # With every task in one bar, the labels have yet to tell any apart.
    drawn = [
        (question, bars(question, summary))
        for question, summary in facts.summaries
        if sum(map(bool, summary.difficulty)) > 1
    ]
    return {"difficulty": drawn} if drawn else None


def _bins(
    facts: Facts, subject: str, question: Question, edges: Sequence[float], also: Mapping[str, str]
) -> list[str]:
    """Return the address of the tasks in each bin of a histogram."""
    names = about(f"min_{subject}", question), about(f"below_{subject}", question)

    def url(*bounds: float | None) -> str:
        given = {name: edge for name, edge in zip(names, bounds, strict=True) if edge is not None}
        return facts.tasks_url({**given, **also})

    return list(map(url, (None, *edges), (*edges, None)))


def confusion(facts: Facts) -> Shown:
    tables = [
        (question, _confusion(facts, question, summary.confusion))
        for question, summary in facts.summaries
        if _has_dissent(summary.confusion.get("counts", []))
    ]
    return {"confusion": tables} if tables else None


def _has_dissent(counts: list[list[int]]) -> bool:
    return any(sum(row) > row[at] for at, row in enumerate(counts))


def _confusion(
    facts: Facts, question: Question, table: dict[str, Any]
) -> list[tuple[str, list[Cell]]]:
    def cell(result: str, said: str, count: int, total: int) -> Cell:
        url = facts.tasks_url({about("result", question): result, about("said", question): said})
        return Cell(said, count, ceil(4 * (count / max(total, 1)) ** 0.7), url)

    names = table["choices"]
    return [
        (result, [cell(result, *pair, sum(row)) for pair in zip(names, row, strict=True)])
        for result, row in zip(names, table["counts"], strict=True)
    ]
