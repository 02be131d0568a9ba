"""What spans and boxes are held against on real crowds: plain votes, and crowd-kit."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from inference.kinds.protocol import Task

from .peers import run_peer
from .regions_simulated import Marked, Regions, grouped, merged

_PACKAGES = ("crowd-kit==1.4.2",)
# A vote keeps what more than one of these shares of the answers mark.
_SHARES = (0.2, 0.25, 0.3, 0.333, 0.4, 0.499, 0.5)
_OVERLAPS = (0.5, 0.35, 0.2)  # Boxes are grouped at each of these IoUs, and the best is taken.
_OUTSIDE = "O"
Tokens = list[tuple[int, int]]


def votes(marked: Marked, token: str) -> tuple[float, float]:
    """Return the F1 of the majority, and of the best vote that hindsight can choose.

    `token` is the pattern of a text's tokens. Spans are voted on both whole and token by token,
    and their majority is that of the tokens. The majority's ties go whichever way scores better.
    """
    tasks = marked.tasks.values()
    scores, majorities = list[float](), list[float]()
    for least in _OVERLAPS[:1] if token else _OVERLAPS:
        groups = [
            [(len(one), merged(one)) for one in grouped([*task.answers.values()], least)]
            for task in tasks
        ]
        scores += [
            marked.f1(
                [
                    [region for marks, region in own if marks > share * len(task.answers)]
                    for task, own in zip(tasks, groups, strict=True)
                ]
            )
            for share in _SHARES
        ]
        majorities += scores[-2:]
    if token:
        tagged = [_tagged(task, token) for task in tasks]
        ballots = [(at, list(map(_ballot, zip(*tags, strict=True)))) for at, tags in tagged]
        scores += [
            marked.f1(
                [
                    _spans(tokens, [tag if part > share else _OUTSIDE for tag, part in own])
                    for tokens, own in ballots
                ]
            )
            for share in _SHARES
        ]
        majorities = scores[-2:]
    return max(majorities), max(scores)


def dawid_skene_on_tokens(marked: Marked, token: str) -> list[Regions]:
    tagged, rows = [_tagged(task, token) for task in marked.tasks.values()], []
    for (key, task), (_, tags) in zip(marked.tasks.items(), tagged, strict=True):
        for worker, own in zip(task.answers, tags, strict=True):
            rows += [(f"{key} {at}", worker, tag) for at, tag in enumerate(own)]
    found = _dawid_skene(rows)
    return [
        _spans(tokens, [found[f"{key} {at}"] for at in range(len(tokens))])
        for key, (tokens, _) in enumerate(tagged)
    ]


def dawid_skene_on_regions(marked: Marked) -> list[Regions]:
    """Take each group of the same region as a yes-or-no task."""
    groups, rows = [grouped([*task.answers.values()]) for task in marked.tasks.values()], []
    for (key, task), own in zip(marked.tasks.items(), groups, strict=True):
        for at, group in enumerate(own):
            rows += [(f"{key} {at}", w, int(n in group)) for n, w in enumerate(task.answers)]
    found = _dawid_skene(rows)
    return [
        [merged(group) for at, group in enumerate(own) if found[f"{key} {at}"]]
        for key, own in enumerate(groups)
    ]


def vote_on_masks(marked: Marked) -> list[Regions]:
    """Merge boxes as masks, which have no labels. So the question must have only one."""
    (label,) = marked.question.allowed or []
    given = json.dumps([task.answers for task in marked.tasks.values()])
    found = json.loads(run_peer("peer_regions.py", _PACKAGES, given=given))
    return [[box | {"label": label} for box in boxes] for boxes in found]


def _dawid_skene(rows: Sequence[tuple[str, int, object]]) -> Any:
    columns = dict(zip(("task", "worker", "label"), zip(*rows, strict=True), strict=True))
    return json.loads(run_peer("peer_kinds.py", _PACKAGES, "DawidSkene", given=json.dumps(columns)))


def _tagged(task: Task, token: str) -> tuple[Tokens, list[list[str]]]:
    """Return the places of a task's tokens, and each answer as their BIO tags."""
    tokens = [found.span() for found in re.finditer(token, task.text)]
    return tokens, [list(_tags(tokens, answer)) for answer in task.answers.values()]


def _tags(tokens: Tokens, answer: Regions) -> Iterator[str]:
    before = None
    for start, end in tokens:
        span = next((one for one in answer if one["start"] < end and start < one["end"]), None)
        yield f"{'I' if span is before else 'B'}-{span['label']}" if span else _OUTSIDE
        before = span


def _ballot(tags: Sequence[str]) -> tuple[str, float]:
    """Return a token's commonest tag in a span, and the share of answers that have it in any."""
    if not (inside := [tag for tag in tags if tag != _OUTSIDE]):
        return _OUTSIDE, 0.0
    return Counter(inside).most_common()[0][0], len(inside) / len(tags)


def _spans(tokens: Tokens, tags: Sequence[str]) -> Regions:
    spans: Regions = []
    for (start, end), tag, before in zip(tokens, tags, [_OUTSIDE, *tags], strict=False):
        if tag.startswith("I") and tag[2:] == before[2:]:
            spans[-1]["end"] = end
        elif tag != _OUTSIDE:
            spans.append({"start": start, "end": end, "label": tag[2:]})
    return spans
