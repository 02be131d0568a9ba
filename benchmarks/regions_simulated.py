"""Simulated crowds that mark spans or draw boxes, and the plain vote that they are held against."""

from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from crowdqa.kinds import KINDS, Question
from inference.kinds.protocol import Task
from inference.kinds.regions.shapes import Box, Span, matched_boxes

LABELS = ["a", "b", "c"]
_SHARES = [0.7, 0.25, 0.05]
_WORDS, _NAMES = 300, 60
Regions = list[dict[str, Any]]


class Crowd(NamedTuple):
    """How simulated workers err. Each worker's rates are these times a factor of their own."""

    misses: float
    inventions: float  # For each true region.
    wrong_labels: float
    wrong_edges: float  # A span is a word off this often. A box's edges are off by half as much.
    # Each true region has this chance of a lure beside it, which this share of the workers mark.
    lures: tuple[float, float] = (0.0, 0.0)
    spammers: int = 0  # These workers mark at random.
    workers: int = 12
    spread: float = 0.3  # The standard deviation of the log of a worker's factor.


CROWDS = {
    "careful": Crowd(0.04, 0.03, 0.03, 0.08),
    "careful and all alike": Crowd(0.04, 0.03, 0.03, 0.08, spread=0.0),
    "careful, with lures": Crowd(0.04, 0.02, 0.03, 0.08, lures=(0.4, 0.25)),
    "hasty": Crowd(0.35, 0.05, 0.1, 0.15),
    "a quarter spammers": Crowd(0.1, 0.05, 0.05, 0.1, spammers=3),
}


class Marked(NamedTuple):
    """Tasks with a crowd's answers, and the truth of each."""

    question: Question
    tasks: dict[int, Task]
    truth: list[Regions]

    def f1(self, labels: Sequence[Regions | None], start: int = 0) -> float:
        """Return the F1 in percent of a label for each task, from the task `start` on."""
        scored = [(key, label or []) for key, label in enumerate(labels) if key >= start]
        matched = sum(sum(self.are_right(key, label)) for key, label in scored)
        return 200 * matched / sum(len(label) + len(self.truth[key]) for key, label in scored)

    def are_right(self, key: int, regions: Regions) -> list[bool]:
        """Return whether the truth of a task has each of these regions."""
        if self.question.kind == "boxes":
            sides = (
                [Box(*map(one.__getitem__, Box._fields)) for one in side]
                for side in (regions, self.truth[key])
            )
            partners = matched_boxes(next(sides), next(sides), 0.5)
            return [at in partners for at in range(len(regions))]
        own, true = (
            [
                Span(*map(one.__getitem__, Span._fields)).trimmed(self.tasks[key].text)
                for one in side
            ]
            for side in (regions, self.truth[key])
        )
        return list(map(set(true).__contains__, own))

    def is_right(self, key: int, label: Regions) -> bool:
        return len(label) == len(self.truth[key]) and all(self.are_right(key, label))

    def thinned(self, labels: int) -> "Marked":
        """Return the set with at most this many of each task's answers, drawn at random."""
        rng, tasks = np.random.default_rng(0), {}
        for key, task in self.tasks.items():
            kept = rng.permutation(list(task.answers))[:labels].tolist()
            tasks[key] = task._replace(answers={worker: task.answers[worker] for worker in kept})
        return self._replace(tasks=tasks)

    def fitted(self) -> list[Regions]:
        estimator = self.question.estimator()
        estimator.fit(self.tasks)
        return [one.label for one in estimator.results(list(self.tasks))]

    def voted(self, share: float = 0.5) -> list[Regions]:
        return [vote(list(task.answers.values()), share) for task in self.tasks.values()]


def vote(answers: Sequence[Regions], share: float = 0.5) -> Regions:
    """Return the regions that more than this share of the answers mark."""
    return [merged(group) for group in grouped(answers) if len(group) > share * len(answers)]


def grouped(answers: Sequence[Regions], least: float = 0.5) -> list[dict[int, Any]]:
    """Return groups of the same region, in which each is found under its answer's position.

    Spans must have the same edges. A box joins the group with whose median its IoU is `least`.
    """
    if any("start" in region for answer in answers for region in answer):
        by_edges: dict[tuple[int, int], dict[int, Any]] = {}
        for number, answer in enumerate(answers):
            for span in (Span(**region) for region in answer):
                by_edges.setdefault(span[:2], {})[number] = span
        return list(by_edges.values())
    groups: list[dict[int, Any]] = []
    for number, answer in enumerate(answers):
        boxes = [Box(**region) for region in answer]
        blank = [box._replace(label="") for box in boxes]
        partners = matched_boxes(blank, [_median([*one.values()], "") for one in groups], least)
        for at, box in enumerate(boxes):
            if at in partners:
                groups[partners[at]][number] = box
            else:
                groups.append({number: box})
    return groups


def merged(group: dict[int, Any]) -> dict[str, Any]:
    """Return a group's median place, with its commonest label."""
    label = Counter(one.label for one in group.values()).most_common()[0][0]
    return dict(_median([*group.values()], label)._asdict())


def simulate(
    kind: str, crowd: Crowd, *, tasks: int, labels: int, regions: float = 3, seed: int = 0
) -> Marked:
    """Draw tasks that have about this many regions each, and this many answers to each of them.

    `kind` is spans, boxes, or passages, which are long spans with vague edges.
    """
    rng = np.random.default_rng(seed)
    factors = np.exp(rng.normal(0, crowd.spread, crowd.workers))
    scene_of: Any = {"spans": _Text, "passages": _Passages, "boxes": _Picture}[kind]
    given, truths = {}, []
    for key in range(tasks):
        scene = scene_of(rng, regions)
        truth = scene.apart([scene.anywhere() for _ in range(rng.poisson(regions))])
        lures = [scene.anywhere() for _ in range(rng.binomial(len(truth), crowd.lures[0]))]
        answers = {}
        for worker in rng.permutation(crowd.workers)[:labels].tolist():
            misses, inventions, wrong_labels, wrong_edges = np.multiply(crowd[:4], factors[worker])
            if worker < crowd.spammers:
                misses, inventions = 1.0, 1.0
            seen = [one for one in truth if rng.random() > misses]
            seen += [one for one in lures if rng.random() < crowd.lures[1]]
            marks = [
                scene.misplaced(one, wrong_edges)._replace(
                    label=LABELS[rng.integers(3)]
                    if rng.random() < wrong_labels * 1.5
                    else one.label
                )
                for one in seen
            ]
            marks += [scene.anywhere() for _ in range(rng.poisson(inventions * regions))]
            answers[worker] = scene.value(scene.apart(marks))
        truths.append(scene.value(truth))
        given[key] = Task(answers, text=scene.text_with(truth))
    return Marked(question_of("boxes" if kind == "boxes" else "spans", LABELS), given, truths)


def question_of(kind: str, choices: Sequence[str]) -> Question:
    return KINDS[kind].model_validate({"id": 0, "name": "label", "choices": choices})


def predictions_of(marked: Marked, errors: float, seed: int) -> list[Regions]:
    """Return a simulated model's answer to each task, in which this share of the truth is spoiled.

    A third of those regions are missed, and the rest are moved by half their length or more.
    """
    rng, answers = np.random.default_rng([seed, 2]), []
    for task, truth in zip(marked.tasks.values(), marked.truth, strict=True):
        answer: Regions = []
        for region, luck in zip(truth, rng.random(len(truth)).tolist(), strict=True):
            if luck >= errors:
                answer.append(region)
            elif luck >= errors / 3 and "x" in region:
                answer.append(region | {"x": region["x"] + region["width"] * rng.uniform(0.5, 2)})
            elif luck >= errors / 3:
                shift = round((region["end"] - region["start"]) * rng.uniform(0.5, 2)) + 1
                start, end = region["start"] + shift, region["end"] + shift
                is_free = all(end <= one["start"] or start >= one["end"] for one in truth + answer)
                if is_free and end <= len(task.text):
                    answer.append(region | {"start": start, "end": end})
        answers.append(answer)
    return answers


class _Text:
    """Words of five letters. A span is counted in words until it is made into a value."""

    def __init__(self, rng: np.random.Generator, regions: float) -> None:
        self._rng, self._length = rng, round(8 * regions) + 4

    def anywhere(self) -> Any:
        start, label = int(self._rng.integers(1, self._length - 4)), self._rng.choice(3, p=_SHARES)
        return Span(start, start + int(self._rng.integers(1, 4)), LABELS[label])

    def misplaced(self, span: Span, chance: float) -> Any:
        if self._rng.random() > chance:
            return span
        start, end = np.add(span[:2], [(-1, 0), (1, 0), (0, -1), (0, 1)][self._rng.integers(4)])
        return Span(int(start), int(end), span.label) if start < end else span

    def apart(self, spans: list[Any]) -> list[Any]:
        kept, taken = [], set[int]()
        for span in spans:
            if taken.isdisjoint(words := range(span.start, span.end)):
                kept.append(span)
                taken.update(words)
        return kept

    def value(self, spans: list[Any]) -> Regions:
        return [
            Span(6 * start, 6 * end - 1, label)._asdict() for start, end, label in sorted(spans)
        ]

    def text_with(self, truth: list[Any]) -> str:
        """Return a text in which half of the marked words are names, which hint at no label."""
        words = [f"w{number:04}" for number in self._rng.integers(_WORDS, size=self._length)]
        for at in (at for span in truth for at in range(span.start, span.end)):
            if self._rng.random() < 0.5:
                words[at] = f"N{self._rng.integers(_NAMES):04}"
        return " ".join(words)


class _Passages(_Text):
    """Spans of 5 to 13 words. Each edge errs by itself, three times as often, by up to 3 words."""

    def __init__(self, rng: np.random.Generator, regions: float) -> None:
        super().__init__(rng, 5 * regions)

    def anywhere(self) -> Any:
        span = super().anywhere()
        end = min(span.start + int(self._rng.integers(5, 14)), self._length - 3)
        return span._replace(end=end)

    def misplaced(self, span: Span, chance: float) -> Any:
        off = self._rng.integers(-3, 4, 2) * (self._rng.random(2) < 3 * chance)
        start, end = np.add(span[:2], off).clip(0).tolist()
        return Span(start, end, span.label) if start < end else span


class _Picture:
    """A square that is crowded enough for many of its objects to overlap."""

    def __init__(self, rng: np.random.Generator, regions: float) -> None:
        self._rng, self._side = rng, 130 * regions**0.5

    def anywhere(self) -> Any:
        x, y = self._rng.uniform(50, 50 + self._side, 2).tolist()
        width, height = (60 * np.exp(self._rng.normal(0, 0.4, 2))).tolist()
        return Box(x, y, width, height, LABELS[self._rng.choice(3, p=_SHARES)])

    def misplaced(self, box: Box, error: float) -> Any:
        off = (self._rng.standard_t(5, 4) * error / 2).clip(-0.4, 0.4) * [*box[2:4], *box[2:4]]
        x, y, width, height = np.add(box[:4], [*off[:2], *(off[2:] - off[:2])]).tolist()
        return Box(max(x, 0), max(y, 0), width, height, box.label)

    def apart(self, boxes: list[Any]) -> list[Any]:
        return boxes

    def value(self, boxes: list[Any]) -> Regions:
        return [box._asdict() for box in boxes]

    def text_with(self, truth: list[Any]) -> str:
        return ""


def _median(group: Sequence[Any], label: str) -> Any:
    if isinstance(group[0], Span):
        return group[0]._replace(label=label)
    x, y, width, height = map(median, zip(*(box[:4] for box in group), strict=True))
    return Box(x, y, width, height, label)
