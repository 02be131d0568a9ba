"""Templates that start from people: labels that they have given, and a test of their ability."""

from ...formats import Labels, TaskRecord
from ...models.kinds import Kind
from . import texts
from .template import ProjectTemplate, Samples

# Each simulated worker is wrong on the reviews of these numbers.
_SLIPS = {"Simulated Ada": (6,), "Simulated Ben": (3, 11), "Simulated Cy": (1, 4, 6, 7, 9, 10)}
# Each question has its choices, and then the right one.
_QUIZ = {
    "Which number comes next: 2, 6, 18, 54?": (("108", "162", "216"), "162"),
    "Which word means the opposite of “scarce”?": (("plentiful", "rare", "costly"), "plentiful"),
    "A coat costs 80 after a fifth is taken off. What did it cost?": (("96", "100", "120"), "100"),
    "Which of these is not a tool?": (("chisel", "spanner", "plank"), "plank"),
    "If today is Friday, what day is it in ten days?": (("Sunday", "Monday", "Tuesday"), "Monday"),
    "Which is the largest?": (("2/3", "5/8", "3/5"), "2/3"),
    "A glove is to a hand as a sock is to what?": (("a shoe", "a foot", "a drawer"), "a foot"),
    "How many edges does a cube have?": (("6", "8", "12"), "12"),
}


def _labelled_reviews() -> Samples:
    labels = Labels()
    for worker, slips in _SLIPS.items():
        for number, tone in enumerate(texts.REVIEWS.values(), 1):
            labels.task.append(f"sample-{number}")
            labels.worker.append(worker)
            labels.label.append(texts.TONES[texts.TONES.index(tone) - (number in slips)])
            labels.row.append(len(labels))
            labels.seconds.append(None)
    return texts.reviews()._replace(labels=labels)


def _quiz() -> Samples:
    return Samples(
        [
            TaskRecord(f"sample-{number}", text, choices=choices, gold=right)
            for number, (text, (choices, right)) in enumerate(_QUIZ.items(), 1)
        ]
    )


COMBINE = ProjectTemplate(
    "combine",
    "Combine labels you have",
    "Find the best answer to each task, and who is reliable.",
    texts.CLASSIFY.questions,
    _labelled_reviews,
    "A table of who gave which label to which task, or an export of another labelling tool.",
    sketch="combine",
    choices_from_file=True,
    in_builder=False,
)
TEST = ProjectTemplate(
    "test",
    "Test people",
    "Score candidates with a short exam that adapts to them.",
    [{"name": "label"}],
    _quiz,
    "A table of questions: “text”, “choices” as in a|b|c, and the right one as “gold”.",
    sketch="test",
    settings={"kind": Kind.TEST},
    choices_from_file=True,
    in_builder=False,
)
