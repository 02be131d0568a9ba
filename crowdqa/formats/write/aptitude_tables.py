"""Build the result tables of a test, for `crowdqa score` and the site's exports."""

from collections.abc import Iterator, Sequence

from inference.aptitude import Estimate, Item
from inference.arrays import NONE

from .tables import rounded

Row = tuple[object, ...]

SCORE_COLUMNS = (
    "worker",
    "answered",
    "score",
    "estimated_score",
    "ability",
    "ability_sd",
    "ability_low",
    "ability_high",
    "percentile",
)
QUESTION_COLUMNS = (
    "task",
    "key",
    "key_source",
    "confidence",
    "responses",
    "solved",
    "difficulty",
    "difficulty_sd",
    "discrimination",
    "correlation",
    "flagged",
    "suggested",
    "suggested_confidence",
)
DISTRACTOR_COLUMNS = ("task", "option", "is_key", "picks", "share", "ability", "correlation")


def score_row(worker: str, estimate: Estimate) -> Row:
    ability = estimate.ability, estimate.sd, estimate.low, estimate.high
    numbers = map(rounded, (estimate.score, *ability, estimate.percentile))
    return (worker, estimate.answered, estimate.right, *numbers)


def question_row(task: str, choices: Sequence[str], item: Item) -> Row:
    """Return a question's row. `choices` holds the names of its choices, in order."""
    question, flagged = item.question, item.suggested != NONE
    if question.key == NONE:
        return unanswered_row(task)
    key = item.choices[question.key]
    traits = question.difficulty, question.difficulty_sd, question.discrimination
    return (
        task,
        choices[question.key],
        "given" if item.given else "inferred",
        rounded(question.confidence),
        question.responses,
        rounded(key.share),
        *(rounded(trait) if question.responses else None for trait in traits),
        rounded(key.correlation),
        flagged,
        choices[item.suggested] if flagged else None,
        rounded(item.suggested_confidence),
    )


def unanswered_row(task: str) -> Row:
    """Return the row of a question that has neither responses nor a key."""
    return tuple(map({"task": task, "responses": 0, "flagged": False}.get, QUESTION_COLUMNS))


def distractor_rows(task: str, choices: Sequence[str], item: Item) -> Iterator[Row]:
    """Yield a row for each of a question's choices that has a name."""
    for position, (name, option) in enumerate(zip(choices, item.choices, strict=False)):
        numbers = map(rounded, (option.share, option.ability, option.correlation))
        yield (task, name, position == item.question.key, option.picks, *numbers)
