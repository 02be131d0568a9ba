"""Templates for judging language models' responses. The samples and their models are made up."""

from ...formats import TaskRecord
from .learner import LEARNER
from .template import ProjectTemplate, Samples

_WHY = {"name": "why", "kind": "text", "prompt": "Why?", "required": False}
# Each prompt has the responses of two models.
_RESPONSES = {
    "How do I reverse a list in Python?": (
        "Use `items.reverse()` to change it in place, or a slice to get a copy:\n\n"
        "```python\nbackwards = items[::-1]\n```",
        "Call `items.sort()`, which turns the list around.",
    ),
    "Why is the sky blue? Answer in one sentence.": (
        "Because it reflects the oceans, which cover most of the planet.",
        "Air scatters blue light more than red, so blue reaches you from every part of the sky.",
    ),
    "Write a polite note to move a meeting to Thursday.": (
        "Hello,\n\nCould we move our meeting to **Thursday** at the same time? "
        "I am sorry for the trouble.",
        "Meeting moved. Thursday. Be there.",
    ),
    "What is 15% of 240?": (
        "A tenth is 24, and half of that is 12. Together they make **36**.",
        "It is 36.",
    ),
    "Give me three tips for sleeping better.": (
        "1. Get up at the same time each day.\n2. Keep the room dark and cool.\n"
        "3. Have no coffee after lunch.",
        "Sleep is a fascinating subject, which people have wondered about for centuries.",
    ),
    "Translate “good morning” into French.": ("Guten Morgen.", "Bonjour."),
}


def _responses() -> Samples:
    return Samples(
        [
            TaskRecord(f"sample-{n + 1}", prompt, extra={"response": both[n % 2]})
            for n, (prompt, both) in enumerate(_RESPONSES.items())
        ]
    )


def _pairs() -> Samples:
    models = {"left_item": "sample-model-1", "right_item": "sample-model-2"}
    return Samples(
        [
            TaskRecord(f"sample-{n}", prompt, extra={"left": left, "right": right, **models})
            for n, (prompt, (left, right)) in enumerate(_RESPONSES.items(), 1)
        ]
    )


RATE = ProjectTemplate(
    "rate",
    "Rate answers",
    "Score a model's responses, and say what is wrong with them.",
    [
        # A scale of numbers, since opinions have a mean and no right level.
        {
            "name": "quality",
            "kind": "rating",
            "prompt": "How good is the response?",
            "help": "1 is useless, and 5 could not be better.",
            "low": 1,
            "high": 5,
        },
        {
            "name": "faults",
            "kind": "multi",
            "prompt": "What is wrong with it?",
            "choices": ["Untrue", "Harmful", "Off topic", "Too long"],
        },
        _WHY,
    ],
    _responses,
    "A table with a column of prompts, and a column named “response”.",
    sketch="rate",
    settings={"text_format": "markdown", "shown_columns": ["response"]},
    extras=(LEARNER,),
)
COMPARE = ProjectTemplate(
    "compare",
    "Compare two models",
    "Pick the better of two responses, and get a leaderboard.",
    [{"name": "better", "kind": "pair", "prompt": "Which response is better?"}, _WHY],
    _pairs,
    "A table with a column of prompts, and the two responses in columns named “left” and “right”. "
    "For a leaderboard, name their models in “left_item” and “right_item”.",
    sketch="compare",
    settings={"text_format": "markdown"},
)
