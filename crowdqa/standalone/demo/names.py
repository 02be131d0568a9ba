"""A project that marks the names in made-up news, and leaves some sentences for the visitor."""

from collections.abc import Iterator
from random import Random
from string import Formatter
from typing import Any

from ...formats import TaskRecord
from ...services import projects
from ...services.reports import progress
from ...services.samples import accuracy
from ...services.tasks import tasks
from ...templatetags.crowdqa import percent_down
from .people import People

Span = dict[str, Any]

_GIVEN_NAMES = ("Mira", "Tomás", "Yuki", "Amal", "Piet", "Zoë", "Kwame", "Ingrid", "Ravi", "Lena")
_FAMILY_NAMES = ("Okonjo", "Ferreira", "Tanabe", "Haddad", "de Wit", "Marsh", "Novak", "Rao")
_FIRMS = ("Brightwell", "Larkspur", "Northgate", "Quillon", "Copperleaf", "Oakmere", "Tern")
_TRADES = ("Labs", "Press", "Bank", "Energy", "Games", "Foods")
_NAMES = {
    "Person": [f"{given} {family}" for given in _GIVEN_NAMES for family in _FAMILY_NAMES],
    "Organisation": [f"{firm} {trade}" for firm in _FIRMS for trade in _TRADES],
    "Place": ["Lisbon", "Oslo", "Nairobi", "São Paulo", "Lyon", "Osaka", "Cape Town", "New Delhi"],
}
_SENTENCES = (
    "{Person} will lead the new office of {Organisation} in {Place}.",
    "{Organisation} said on Friday that {Person} is stepping down.",
    "After ten years in {Place}, {Person} has joined {Organisation}.",
    "A storm closed the airport in {Place} for two days.",
    "“We had a good spring,” said {Person}, who founded {Organisation}.",
    "{Organisation} is moving 200 jobs to {Place}.",
    "The prize went to {Person}, a teacher from {Place}.",
    "Shares in {Organisation} rose a little, and then stayed flat.",
)
_INSTRUCTIONS = """\
Mark the **whole name** of every person, organisation and place.

> **Example.** In "Lena Marsh has joined Tern Foods", mark *Lena Marsh* and *Tern Foods*.
"""


class Names:
    def __init__(self, size: int = 80, checks: int = 30, left_for_visitor: int = 20) -> None:
        self._checks, self._left, random = checks, left_for_visitor, Random(0)
        question = {"name": "names", "kind": "spans", "prompt": "Mark every name."}
        self.project = projects.create(
            slug=projects.free_slug("demo-names"),
            name="Demo: mark names in the news",
            instructions=_INSTRUCTIONS,
            questions=[{**question, "choices": list(_NAMES)}],
            price="0.05",
        )
        made = {f"news-{n}": _sentence(random) for n in range(1, size + left_for_visitor + 1)}
        self._texts = {key: text for key, (text, _) in made.items()}
        tasks.add(project=self.project, records=[TaskRecord(*row) for row in self._texts.items()])
        self.truth = {key: spans for key, (_, spans) in list(made.items())[:size]}

    def simulate(self, people: People) -> Iterator[str]:
        """Label and check all but the visitor's tasks, and yield a sentence about each stage."""
        people.label(self._answer)
        labels = progress.of(people.project).labels
        yield f"Workers gave {labels} labels to {len(self.truth)} sentences."
        people.check(self._checks)
        found = accuracy.of(people.project, people.question)
        if found.precision and found.recall:
            yield (
                f"By {found.checks} random checks, the merged spans have a precision of "
                f"{percent_down(found.precision.value)} and a recall of "
                f"{percent_down(found.recall.value)}."
            )
        yield f"They left {self._left} more sentences for you, at the address after Label above."

    def _answer(self, key: str, care: float, random: Random) -> list[Span]:
        """Return the right spans, less those that the worker misses, cuts short or mislabels."""
        marked = []
        for span in self.truth[key]:
            slip = "" if random.random() < care else random.choice(("miss", "miss", "cut", "label"))
            if slip == "cut":
                first_word = self._texts[key][span["start"] : span["end"]].split()[0]
                marked.append(span | {"end": span["start"] + len(first_word)})
            elif slip == "label":
                marked.append(span | {"label": random.choice(list(_NAMES))})
            elif slip != "miss":
                marked.append(span)
        return marked


def _sentence(random: Random) -> tuple[str, list[Span]]:
    """Return a made-up sentence, and the spans of its names."""
    text, spans = "", []
    for words, label, *_ in Formatter().parse(random.choice(_SENTENCES)):
        text += words
        if label:
            name = random.choice(_NAMES[label])
            spans.append({"start": len(text), "end": len(text) + len(name), "label": label})
            text += name
    return text, spans
