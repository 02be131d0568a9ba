"""Encode the names of tasks, workers and choices as the engine's numbers.

Names are sorted, so the order of the rows never affects a result.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ..arrays import NONE, Ints
from .ep import Engine
from .model import Model

COLUMNS = ("task", "worker", "label")
# Once a question has this many answers for each choice of the widest question, all of its choices
# have probably been seen.
_ANSWERS_TO_SEE_ALL = 10


class _Unseen:
    """A placeholder for a choice that nobody picked. Without a rival, a vote is no evidence."""


UNSEEN = _Unseen()


class Order(NamedTuple):
    """Names in the order in which they first appeared, with the number that each was given."""

    names: list[Any]
    numbers: Ints


@dataclass
class Encoded:
    tasks: list[Any]
    workers: list[Any]
    classes: list[Any]  # The choices of all the tasks that are not in `own_choices`.
    own_choices: dict[int, list[Any]]
    task: Ints
    worker: Ints
    choice: Ints
    gold: Ints
    task_order: Order

    @property
    def sizes(self) -> Ints:
        """Return each task's number of own choices, or 0 if it uses the shared classes."""
        sizes = np.zeros(len(self.tasks), np.int64)
        sizes[list(self.own_choices)] = [len(choices) for choices in self.own_choices.values()]
        return sizes

    @cached_property
    def named(self) -> Ints:
        """Return how many of each task's choices have names. The unseen ones come after those."""
        named = np.full(len(self.tasks), len(self._named_classes))
        named[list(self.own_choices)] = [len(_named(own)) for own in self.own_choices.values()]
        return named

    def choices(self, task: int) -> list[Any]:
        return self.own_choices.get(task, self.classes)

    def named_choices(self, tasks: Sequence[int]) -> list[list[Any]]:
        """Return each task's choices without the unseen ones, which come last."""
        shared, own = self._named_classes, self.own_choices
        return [_named(own[task]) if task in own else shared for task in tasks]

    @cached_property
    def _named_classes(self) -> list[Any]:
        return _named(self.classes)

    def name(self, task: int, choice: int) -> Any:
        return None if choice == NONE else self.choices(task)[choice]

    def engine(self, model: Model) -> Engine:
        engine = Engine(model, len(self.classes))
        engine.store.add_tasks(len(self.tasks), self.sizes)
        engine.store.add_workers(len(self.workers))
        engine.store.tasks["gold"] = self.gold
        engine.store.load(self.task, self.worker, self.choice)
        return engine


def encode(
    data: Any,
    *,
    quiz: bool = False,
    gold: Mapping[Any, Any] | None = None,
    choices: Mapping[Any, Sequence[Any]] | None = None,
    possible: Sequence[tuple[Any, Any]] = (),
) -> Encoded:
    """Encode labels from a data frame, a mapping of columns, or a tuple of three columns.

    `possible` lists pairs of a task and a choice that need numbers even if no label names them.
    """
    columns, gold = _columns(data), dict(gold.items()) if gold is not None else {}
    tasks, task, order = _number(columns[0], "task", gold | dict(possible))
    workers, worker, _ = _number(columns[1], "worker")
    unsaid = dict.fromkeys([*gold.values(), *(name for _, name in possible)])
    names, label, _ = _number(columns[2], "label", unsaid)
    task_of = {key: i for i, key in enumerate(tasks)} if gold or choices or possible else {}
    name_of = {name: i for i, name in enumerate(names)}
    gold_label = np.full(len(tasks), NONE)
    gold_label[[task_of[key] for key in gold]] = [name_of[answer] for answer in gold.values()]
    last = _last_of_each(task * len(workers) + worker)
    task, worker, label = task[last], worker[last], label[last]

    # Gold is renumbered along with the labels, as if it came from one more worker.
    with_gold = np.flatnonzero(gold_label != NONE)
    more = np.array([(task_of[key], name_of[name]) for key, name in possible], np.int64)
    on = np.concatenate([task, more.reshape(-1, 2)[:, 0], with_gold])
    said = np.concatenate([label, more.reshape(-1, 2)[:, 1], gold_label[with_gold]])
    task = on[: len(task)]
    del last, label  # Free these early, as a million labels take 8 MB in each array.
    own_choices = _choices_seen(on, said, names) if quiz else {}
    own_choices.update(
        (task_of[key], list(own)) for key, own in (choices or {}).items() if key in task_of
    )
    own = np.isin(on, list(own_choices))
    shared = np.flatnonzero(np.bincount(said[~own]))
    classes = [names[i] for i in shared.tolist()] + [UNSEEN] * (len(shared) == 1)
    class_of = np.full(len(names), NONE)
    class_of[shared] = np.arange(len(shared))
    choice = class_of[said]
    choice[own] = [
        _position(own_choices[q], names[i], tasks[q])
        for q, i in zip(on[own].tolist(), said[own].tolist(), strict=True)
    ]
    gold_label[with_gold] = choice[len(task) + len(more) :]
    return Encoded(
        tasks, workers, classes, own_choices, task, worker, choice[: len(task)], gold_label, order
    )


def _named(choices: list[Any]) -> list[Any]:
    return [choice for choice in choices if choice is not UNSEEN]


def _columns(data: Any) -> list[Any]:
    if hasattr(data, "keys"):
        if missing := [name for name in COLUMNS if name not in data]:
            raise ValueError(
                f"The data has no column {', '.join(missing)}. It has {list(data.keys())}."
            )
        data = tuple(data[name] for name in COLUMNS)
    if not isinstance(data, tuple) or len(data) != len(COLUMNS):
        raise TypeError(
            "Give a data frame with task, worker and label, or a tuple of those three columns."
        )
    if len({len(column) for column in data}) > 1:
        raise ValueError("The task, worker and label columns differ in length.")
    return [column.tolist() if hasattr(column, "tolist") else column for column in data]


def _number(
    column: Sequence[Hashable], what: str, also: Mapping[Any, Any] | None = None
) -> tuple[list[Any], Ints, Order]:
    """Number the names in a column, together with those in `also`.

    Return the sorted names, the column as positions among them, and the order of first appearance.
    """
    # One pass numbers the names as they first appear. Only the distinct ones are then sorted.
    seen: dict[Any, int] = defaultdict(count().__next__)
    as_seen = np.fromiter(map(seen.__getitem__, column), np.int64, len(column))
    distinct = [*seen, *(name for name in also or () if name not in seen)]
    if set(map(type, distinct)) != {str} and any(map(_is_missing, distinct)):
        raise ValueError(f"A {what} is missing. Drop the rows that have none.")
    try:
        order = sorted(range(len(distinct)), key=distinct.__getitem__)
    except TypeError:
        order = sorted(range(len(distinct)), key=lambda at: repr(distinct[at]))
    position = np.empty(len(order), np.int64)
    position[order] = np.arange(len(order))
    return list(map(distinct.__getitem__, order)), position[as_seen], Order(distinct, position)


def _last_of_each(pair: Ints) -> Ints:
    """Return the row of each worker's last label on each task, sorted by `pair`."""
    order = np.argsort(pair)
    starts = np.flatnonzero(np.diff(pair[order], prepend=NONE))
    return np.maximum.reduceat(order, starts)


def _is_missing(name: Any) -> bool:
    try:
        return name is None or bool(name != name)
    except TypeError:  # pandas' NA refuses to be a boolean.
        return True


def _choices_seen(task: Ints, label: Ints, names: list[Any]) -> dict[int, list[Any]]:
    """Return each question's choices, judging from what people picked.

    A question that few people answered is padded with unseen choices, to match the widest.
    """
    choices: dict[int, list[Any]] = {}
    for pair in np.unique(task * len(names) + label).tolist():
        choices.setdefault(pair // len(names), []).append(names[pair % len(names)])
    widest, answers = max(map(len, choices.values()), default=0), np.bincount(task)
    for question, seen in choices.items():
        size = len(seen) if answers[question] >= _ANSWERS_TO_SEE_ALL * widest else widest
        seen += [UNSEEN] * (max(size, 2) - len(seen))
    return choices


def _position(choices: list[Any], label: Any, task: Any) -> int:
    try:
        return choices.index(label)
    except ValueError:
        raise ValueError(
            f"{label!r} is not one of the choices of task {task!r}: {choices}."
        ) from None
