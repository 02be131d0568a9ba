"""A project that sorts a shop's messages: a model first, then workers, checks and a certificate."""

from collections.abc import Iterator
from decimal import Decimal
from random import Random

from scipy.special import softmax

from ...formats import PredictionRecord, TaskRecord
from ...models import Project
from ...services import projects
from ...services.ledger import ending
from ...services.predictions import predictions, sources
from ...services.reports import progress, shares
from ...services.review import staleness
from ...services.tasks import tasks
from .people import People

_COMPLAINTS = {
    "Delivery": (
        "My {} was due on Monday, and it still hasn't come.",
        "The courier left the {} at the wrong house.",
        "Tracking for my {} has not moved in a week.",
        "Can the {} be sent to my office instead?",
        "I paid for next-day post, but the {} took five days.",
    ),
    "Billing": (
        "I was charged twice for one {}.",
        "The invoice for the {} has the wrong address.",
        "My discount code was not taken off the {}.",
        "Can I pay for the {} in three parts?",
        "The {} cost more at the checkout than on the page.",
    ),
    "Returns": (
        "How do I send back the {}? It was a gift.",
        "I posted the {} back two weeks ago. Has it arrived?",
        "I'd like to swap the {} for a larger one.",
        "The return label for my {} won't print.",
        "Is it too late to change my mind about the {}?",
    ),
    "Fault": (
        "The {} stopped working after three days.",
        "There is a crack down one side of the {}.",
        "My new {} makes a loud rattling noise.",
        "A screw was missing from the {}.",
        "The {} gets very hot, and then turns itself off.",
    ),
}
_GOODS = ("kettle", "desk lamp", "toaster", "fan", "radio", "blender", "heater", "printer")
_OPENINGS = ("", "", "Hello. ", "Hi there! ", "Good morning. ", "Sorry to bother you. ")
_ENDINGS = ("", "", " Thanks.", " Please help.", " What can you do?", " This is my second message.")
# Each channel has the weights of the topics above, so that there are shares to compare.
_CHANNELS = {"chat": (5, 2, 2, 1), "email": (2, 4, 2, 2)}
_INSTRUCTIONS = """\
Say **what the customer needs help with**. If a message fits two topics, choose the team that \
could settle it.

> **Example.** "I paid for next-day post, but it took five days" is about *Delivery*.
"""
# The simulated model's score for the right topic leads by this much, before noise of size 1.
_LEAD, _PRICE_OF_A_CALL = 2.4, Decimal("0.00002")
_CERTIFIED = 0.95


class Topics:
    def __init__(self, size: int = 500, checks: int = 100) -> None:
        """Make the project, with its tasks and the simulated model's predictions."""
        self._checks, random = checks, Random(0)
        self.project = projects.create(
            slug=projects.free_slug("demo"),
            name="Demo: sort a shop's messages",
            instructions=_INSTRUCTIONS,
            questions=[
                {"name": "topic", "prompt": "What is it about?", "choices": list(_COMPLAINTS)}
            ],
            budget=3 * size,
            price="0.02",
        )
        made = [_message(f"message-{number}", random) for number in range(1, size + 1)]
        tasks.add(project=self.project, records=[record for record, _ in made])
        self.truth = {record.key: topic for record, topic in made}
        self._model_right = self._predict(random)

    def _predict(self, random: Random) -> float:
        """Add the simulated model's predictions, and return the share of them that are right."""
        source = sources.named(project=self.project, name="topic-model-1", simulated=True)
        records, right = [], 0
        for key, topic in self.truth.items():
            scores = {one: random.gauss(_LEAD * (one == topic), 1) for one in _COMPLAINTS}
            chances = softmax([_LEAD * score for score in scores.values()]).tolist()
            probabilities = dict(zip(scores, chances, strict=True))
            records.append(PredictionRecord(key, source.name, probabilities=probabilities))
            right += scores[topic] == max(scores.values())
        predictions.add(project=self.project, records=records)
        sources.charge(source=source, amount=len(records) * _PRICE_OF_A_CALL)
        return right / len(records)

    def simulate(self, people: People) -> Iterator[str]:
        """Run the project to its end, and yield a sentence about each stage."""
        yield f"The model alone was right on {self._model_right:.0%} of {len(self.truth)} messages."
        people.label(self._answer)
        state = progress.of(people.project)
        yield f"Workers gave {state.labels} labels, or {state.labels / state.tasks:.1f} a message."
        # Otherwise what the checks show about the workers could open some tasks again.
        ending.finish(project=people.project)
        people.settle()
        people.review()
        people.check(self._checks)
        people.certify(_CERTIFIED)
        yield self._accuracy(people.project)
        yield self._shares(people)

    def _answer(self, key: str, care: float, random: Random) -> str:
        return self.truth[key] if random.random() < care else random.choice(list(_COMPLAINTS))

    def _accuracy(self, project: Project) -> str:
        [standing] = staleness.standings(project)
        results = project.estimates.values_list("task__key", "label")
        right = sum(self.truth.get(key) == label for key, label in results) / len(results)
        return (
            f"After a reviewer's checks, a certificate says that at least "
            f"{standing.certification.accuracy:.0%} of the results are right. "
            f"By the made-up answers, {right:.1%} are."
        )

    def _shares(self, people: People) -> str:
        rows = shares.of(people.project, people.question, by="channel").rows
        found = {row.own.group: row.own.share for row in rows if row.own.label == "Delivery"}
        return (
            f"Delivery is the topic of {found['chat']:.0%} of the chats and "
            f"{found['email']:.0%} of the emails. Data > Shares has the intervals."
        )


def _message(key: str, random: Random) -> tuple[TaskRecord, str]:
    """Return a made-up message, and its topic."""
    channel = random.choice(list(_CHANNELS))
    [topic] = random.choices(list(_COMPLAINTS), _CHANNELS[channel])
    complaint = random.choice(_COMPLAINTS[topic]).format(random.choice(_GOODS))
    text = random.choice(_OPENINGS) + complaint + random.choice(_ENDINGS)
    return TaskRecord(key, text, extra={"channel": channel}), topic
