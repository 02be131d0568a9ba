"""The overview's cards, in the order in which they are shown."""

from collections.abc import Callable

from . import activity, advice, answers, tiles
from .facts import Facts, Shown

Card = Callable[[Facts], Shown]

# The keys are the parts of overview.html. A card's template is overview/NAME.html, by the name of
# its function.
CARDS: dict[str, tuple[Card, ...]] = {
    "top": (advice.warnings, advice.samples, advice.next_step, advice.preparing),
    "tiles": (tiles.closed, tiles.spent, tiles.saved, tiles.to_finish, tiles.agreement),
    "wide": (answers.accuracy, answers.models, answers.questions, activity.paused),
    "panels": (
        activity.learner,
        answers.leaderboard,
        answers.results,
        activity.standing,
        activity.latest,
        answers.confidence,
        answers.difficulty,
        activity.history,
        answers.confusion,
    ),
}


def shown(facts: Facts) -> dict[str, list[tuple[str, dict[str, object]]]]:
    """Return the template and the context of each card that has something to say, by part."""
    return {
        part: [
            (f"admin/crowdqa/overview/{card.__name__}.html", context)
            for card in cards
            if (context := card(facts)) is not None
        ]
        for part, cards in CARDS.items()
    }
