"""Hold tasks, workers and labels in flat arrays that are cheap both to sweep and to edit."""

import numpy as np

from ..arrays import LABEL, MESSAGE_FIELDS, NONE, TASK, WORKER, Floats, Ints, Records, with_room
from .model import Model

_PRESUMED_GUESS = 0.5


class Store:
    """The engine's arrays. Tasks and workers are numbered from 0, and a task's labels are adjacent.

    Every edit keeps each worker's totals equal to the sums of their labels' messages.
    """

    def __init__(self, model: Model, classes: int) -> None:
        self.model = model
        self.classes = classes
        self.labels: Records = np.zeros(0, LABEL)
        self._tasks: Records = np.zeros(0, TASK)
        self._workers: Records = np.zeros(0, WORKER)
        # Each worker's expected number of guesses of each shared class, followed by their sum.
        self._habits: Floats = np.zeros((0, classes + 1))
        self._task_count = self._worker_count = self._labels_end = 0
        self.label_count = 0

    @property
    def tasks(self) -> Records:
        return self._tasks[: self._task_count]

    @property
    def workers(self) -> Records:
        return self._workers[: self._worker_count]

    @property
    def habits(self) -> Floats:
        return self._habits[: self._worker_count]

    def add_tasks(self, count: int, choices: Ints | int = 0) -> Ints:
        """Add tasks, and return their numbers.

        `choices` is how many choices of their own they have, or 0 if they use the shared classes.
        """
        own = np.broadcast_to(choices, count)
        sizes = np.where(own == 0, self.classes, own)
        if (sizes < 2).any():
            raise ValueError("A task needs at least two choices.")
        added = np.arange(self._task_count, self._task_count + count)
        self._task_count += count
        self._tasks = with_room(self._tasks, self._task_count)
        self._tasks["choices"][added] = sizes
        self._tasks["shared"][added] = own == 0
        self._tasks["gold"][added] = NONE
        self.reset_posterior(added)
        return added

    def add_workers(self, count: int) -> Ints:
        added = np.arange(self._worker_count, self._worker_count + count)
        self._worker_count += count
        self._workers = with_room(self._workers, self._worker_count)
        self._habits = with_room(self._habits, self._worker_count)
        return added

    def reset_posterior(self, tasks: Ints | int) -> None:
        for field, prior in (
            ("top", NONE),
            ("margin", 0.0),
            ("unnamed", 1.0),
            ("difficulty", 0.0),
            ("difficulty_var", self.model.difficulty_sd**2),
            ("discrimination", 1.0),
            ("discrimination_var", 1 / self.model.discrimination_shape),
        ):
            self._tasks[field][tasks] = prior

    def load(self, task: Ints, worker: Ints, choice: Ints) -> None:
        """Add all the labels at once. Their order makes no difference to any result."""
        if self._labels_end:
            raise ValueError("Labels can be loaded in bulk only once, before any others.")
        self._check(task, worker, choice)
        order = self._order(task, worker)
        # The spare room costs no memory until it is used, and it saves copying all the labels when
        # the first new one is added.
        self.labels = np.zeros(2 * len(task), LABEL)
        self.labels["worker"][: len(task)] = worker[order]
        self.labels["choice"][: len(task)] = choice[order]
        self._labels_end = self.label_count = len(task)
        counts = np.bincount(task, minlength=self._task_count)
        self.tasks["count"] = self.tasks["capacity"] = counts
        self.tasks["start"] = np.cumsum(counts) - counts
        self.workers["labels"] = np.bincount(worker, minlength=self._worker_count)
        self._presume_habits(task, worker, choice)

    def _order(self, task: Ints, worker: Ints) -> Ints | slice:
        """Return the index that sorts labels by task, and then by worker."""
        pair = task.astype(np.int64) * self._worker_count + worker
        if (pair[1:] > pair[:-1]).all():
            return slice(None)
        order = np.argsort(pair)
        if (np.diff(pair[order]) == 0).any():
            raise ValueError("A worker has two labels on one task.")
        return order

    def _presume_habits(self, task: Ints, worker: Ints, choice: Ints) -> None:
        """Start by treating each label as partly a guess.

        Otherwise workers who always give the same answer would begin as the experts, if there were
        many of them.
        """
        self.labels["guessed"][: len(task)] = _PRESUMED_GUESS
        self.workers["guessed"] = _PRESUMED_GUESS * self.workers["labels"]
        # Presume lured guesses in the prior's proportion, or every worker would start as immune to
        # lures.
        lured = np.float32(_PRESUMED_GUESS * self.model.lure / (1 - self.model.lure))
        self.labels["lured"][: len(task)] = lured
        self.workers["lured"] = float(lured) * self.workers["labels"]
        cell = (worker * (self.classes + 1) + choice)[(self.tasks["shared"] == 1)[task]]
        self.habits[:] = _PRESUMED_GUESS * np.bincount(cell, minlength=self.habits.size).reshape(
            self.habits.shape
        )
        self.habits[:, -1] = self.habits.sum(axis=1)

    def labels_of(self, task: int) -> Records:
        start = self._tasks["start"][task]
        return self.labels[start : start + self._tasks["count"][task]]

    def unload(self, tasks: Ints | slice = slice(None)) -> tuple[Ints, Ints, Ints]:
        """Return the task, worker and choice of each label, numbering tasks by place in `tasks`."""
        task, at = self._places(tasks)
        return (
            task,
            self.labels["worker"][at].astype(np.int64),
            self.labels["choice"][at].astype(np.int64),
        )

    def forget_messages(self) -> None:
        """Go back to how a fit starts. The labels, the gold and any head starts stay."""
        labels = self.labels[self._places(slice(None))[1]]
        for field in MESSAGE_FIELDS:
            self.workers[field] -= np.bincount(labels["worker"], labels[field], self._worker_count)
        self.reset_posterior(np.arange(self._task_count))
        columns, self._labels_end = self.unload(), 0
        self.load(*columns)

    def _places(self, tasks: Ints | slice) -> tuple[Ints, Ints]:
        """Return each label's task, by its place in `tasks`, and its own place in `labels`."""
        counts, starts = self.tasks["count"][tasks], self.tasks["start"][tasks]
        task = np.repeat(np.arange(len(counts)), counts)
        return task, np.arange(len(task)) + (starts - np.cumsum(counts) + counts)[task]

    def put(self, task: int, worker: int, choice: int) -> None:
        """Add a label, replacing any that the worker already has on the task."""
        self._check(np.array([task]), np.array([worker]), np.array([choice]))
        self.drop(task, worker)
        label = np.zeros(1, LABEL)
        label["worker"], label["choice"] = worker, choice
        self.append(task, label)
        self._workers["labels"][worker] += 1

    def append(self, task: int, labels: Records) -> None:
        """Store labels whose messages are already counted in their workers' totals."""
        row = self._tasks[task]
        count = row["count"] + len(labels)
        if count > row["capacity"]:
            present = self.labels_of(task)
            row["start"], row["capacity"] = self._labels_end, 2 * count
            self._labels_end += 2 * int(count)
            self.labels = with_room(self.labels, self._labels_end)
            self.labels_of(task)[:] = present
        self.labels[row["start"] + row["count"] : row["start"] + count] = labels
        row["count"] = count
        self.label_count += len(labels)

    def drop(self, task: int, worker: int) -> None:
        """Remove the worker's label on the task, if there is one, and take back its message."""
        block = self.labels_of(task)
        for position in np.flatnonzero(block["worker"] == worker):
            label, totals = block[position], self._workers[worker]
            for field in MESSAGE_FIELDS:
                totals[field] -= label[field]
            totals["labels"] -= 1
            if self._tasks["shared"][task]:
                self._habits[worker, [label["choice"], -1]] -= label["guessed"]
            block[position] = block[-1]
            self._tasks["count"][task] -= 1
            self.label_count -= 1
            if len(block) == 1:
                self.reset_posterior(task)

    def _check(self, task: Ints, worker: Ints, choice: Ints) -> None:
        # These checks are needed because the compiled kernels don't check bounds.
        if not len(task) == len(worker) == len(choice):
            raise ValueError("Tasks, workers and choices differ in length.")
        if ((task < 0) | (task >= self._task_count)).any():
            raise ValueError("A label names a task that was never added.")
        if ((worker < 0) | (worker >= self._worker_count)).any():
            raise ValueError("A label names a worker who was never added.")
        if ((choice < 0) | (choice >= self._tasks["choices"][task])).any():
            raise ValueError("A label is not one of its task's choices.")
