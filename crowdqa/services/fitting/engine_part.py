"""The main question, where it takes one choice. The engine fits it, with all that only it can use.

Its state is stored in each task's Consensus, each worker's Skill and the project's ModelState.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np
from django.db.models import F

from inference.analysis.agreement import krippendorff_alpha
from inference.aptitude import Item, analyse
from inference.arrays import NONE, Floats, Ints
from inference.engine.crowd import start_from_test
from inference.kinds import protocol
from inference.kinds.scales import Scale
from inference.routing import snapshot
from inference.routing.beliefs import TaskBeliefs, expected_accuracy
from inference.routing.policy import NO_GAIN, typical_gain

from ...db.bulk import batched, upsert
from ...db.lookups import OneOf
from ...models import Gold, Project, Skill, Task
from ..routing import source_gains, stored_model
from . import closing, review_reasons
from .parts import Batch, Doubt, Finding, InferringPart, TaskRow


class EnginePart(InferringPart):
    def __init__(self, project: Project, *, whole: bool) -> None:
        self.project, self.question, self.whole = project, project.form.main, whole
        self.engine = stored_model.empty_engine(project)
        # From database ids to the engine's numbers.
        self.tasks: dict[int, int] = {}
        self.workers: dict[int, int] = {}
        self._ids_of_workers: list[int] = []  # the way back, made when it is needed
        self.choices: list[list[str]] = []
        self.rows: list[TaskRow] = []
        # In a test, the analysis of the tasks that `doubts` was last asked about.
        self.items: list[Item] = []
        self._loaded = [np.zeros((0, 3), np.int64)]
        if whole:
            self._add_workers(project.workers.order_by("name").values_list("pk", flat=True))
        else:
            snapshot.restore_crowd(self.engine, project.model_state.crowd)

    def load(self, batch: Batch) -> None:
        self._add_tasks(batch.tasks)
        self._loaded.append(np.array(self._labels(batch), np.int64).reshape(-1, 3))

    def finish_loading(self) -> None:
        store = self.engine.store
        store.load(*np.concatenate(self._loaded).T)
        self._loaded.clear()
        tested = self.project.workers.exclude(tested_ability=None)
        for pk, ability, sd in tested.values_list("pk", "tested_ability", "tested_ability_sd"):
            if pk in self.workers and ability is not None and sd is not None:
                start_from_test(store.workers, self.workers[pk], ability, sd)

    def fit(self, heartbeat: Callable[[], None]) -> None:
        self.finish_loading()
        self.engine.fit(on_sweep=lambda _: heartbeat())
        # Calibrate on unbiased gold only; `fit()` used all of it.
        fair = np.array([row.gold_source in Gold.CALIBRATING for row in self.rows], np.bool_)
        self.engine.crowd.recalibrate(self.engine.model, self.engine.store, fair)

    def sync(self, batch: Batch) -> None:
        new = [task for task in batch.tasks if task.pk not in self.tasks]
        self._add_tasks(new)
        if not self.whole:
            self._restore([task.pk for task in new])
        wanted: dict[int, dict[int, int]] = {self.tasks[task.pk]: {} for task in batch.tasks}
        for task, worker, choice in self._labels(batch):
            wanted[task][worker] = choice
        for row in batch.tasks:
            self._edit(self.tasks[row.pk], wanted[self.tasks[row.pk]], row)

    def absorb(self) -> list[int]:
        return list(self._worker_ids()[self.engine.absorb()].tolist())

    def findings(self, task_ids: list[int]) -> list[Finding]:
        engine, policy, tasks = (
            self.engine,
            stored_model.policy(self.project),
            self.numbers(task_ids),
        )
        rows, known = engine.store.tasks[tasks], TaskBeliefs.of(engine, tasks)
        answer, confidence = engine.consensus(tasks)
        posterior, worker_ids = engine.posterior(tasks).round(6), self._worker_ids()
        need, beliefs = self._needs(tasks, known), snapshot.pack_beliefs(known)
        states = snapshot.pack_tasks(engine, tasks, worker_ids)
        closure = policy.closures(engine, tasks) if self.project.traits.closes_tasks else 0 * tasks

        def finding(row: int, task: int) -> Finding:
            choices, labels, said = self.choices[task], int(known.labels[row]), answer[row] != NONE
            return Finding(
                label=choices[answer[row]] if said else "",
                confidence=float(confidence[row]) if said else None,
                labels=labels,
                closed=closing.reason(closure[row], gold=rows["gold"][row] != NONE),
                details={
                    "posterior": dict(zip(choices, posterior[row].tolist(), strict=False))
                    if said
                    else {},
                    "difficulty": float(known.difficulty[row]) if labels else None,
                    "difficulty_sd": float(rows["difficulty_var"][row] ** 0.5) if labels else None,
                },
                need=float(need[row]),
                belief=beliefs[row] if labels else b"",
                state=states[row] if labels else b"",
            )

        return [finding(row, task) for row, task in enumerate(tasks.tolist())]

    @cached_property
    def scale(self) -> Scale:
        return source_gains.scale_of(self.question)

    def value(self, task_id: int, cell: str) -> str | None:
        return cell if cell in self.choices[self.tasks[task_id]] else None

    def is_answered(self, task_id: int) -> bool:
        row = self.engine.store.tasks[self.tasks[task_id]]
        return bool(row["count"] or row["gold"] != NONE)

    def said(self, task_id: int) -> protocol.Task:
        store, task = self.engine.store, self.tasks[task_id]
        choices, labels, gold = self.choices[task], store.labels_of(task), store.tasks["gold"][task]
        if len(self._ids_of_workers) < len(self.workers):
            self._ids_of_workers = list(self.workers)
        given = zip(labels["worker"].tolist(), labels["choice"].tolist(), strict=True)
        return protocol.Task(
            {self._ids_of_workers[worker]: choices[choice] for worker, choice in given},
            gold=None if gold == NONE else choices[gold],
            choices=() if store.tasks["shared"][task] else choices,
        )

    def restate(self, task_ids: list[int], own: list[Finding], posterior: Floats) -> list[Finding]:
        tasks, shares = self.numbers(task_ids), posterior[:, 0]
        known = TaskBeliefs.of(self.engine, tasks).aided_by(shares, np.ones(len(tasks), np.bool_))
        need, beliefs = self._needs(tasks, known), snapshot.pack_beliefs(known)

        def finding(row: int, choices: list[str]) -> Finding:
            named = dict(zip(choices, shares[row].round(6).tolist(), strict=False))
            return own[row]._replace(
                label=choices[shares[row].argmax()],
                confidence=float(shares[row].max()),
                details=own[row].details | {"posterior": named},
                need=float(need[row]),
                belief=beliefs[row],
            )

        return [finding(row, self.choices[task]) for row, task in enumerate(tasks.tolist())]

    def doubts(self, task_ids: list[int], closed: list[str], stuck: Sequence[bool]) -> list[Doubt]:
        tasks, in_test = self.numbers(task_ids), self.project.traits.scores_people
        self.items = analyse(self.engine, tasks) if in_test else []
        held = [(self.choices[task], self.rows[task]) for task in tasks.tolist()]
        return review_reasons.from_engine(
            self.project, self.engine, tasks, held, closed, stuck, self.items
        )

    def skills(self) -> dict[int, protocol.Skill]:
        rows, accuracy = self.engine.store.workers, expected_accuracy(self.engine).tolist()
        columns = zip(
            self.workers, rows["labels"].tolist(), accuracy, rows["merit"].tolist(), strict=True
        )
        return {
            pk: protocol.Skill(labels, right, None, merit) for pk, labels, right, merit in columns
        }

    def store_skills(self) -> None:
        engine = self.engine
        ability, variance = engine.abilities()
        accuracy, counts = expected_accuracy(engine), engine.store.workers["labels"]
        names = ("worker", "ability", "ability_sd", "accuracy", "labels", "state")
        estimates = (part.tolist() for part in (ability, np.sqrt(variance), accuracy, counts))
        columns = zip(self.workers, *estimates, strict=True)
        rows = ((*row, snapshot.pack_worker(engine, number)) for number, row in enumerate(columns))
        upsert(Skill, names, rows, unique=names[:1], update=names[1:])

    def crowd(self) -> bytes:
        return snapshot.pack_crowd(self.engine.crowd)

    def alpha(self) -> float | None:
        return krippendorff_alpha(*self.comparable_labels())

    def comparable_labels(self) -> tuple[Ints, Ints]:
        """Each one's task and choice. Where the project has choices, only those that use them."""
        task, _, choice = self.engine.store.unload()
        if not self.engine.store.classes:
            return task, choice
        shared = self.engine.store.tasks["shared"][task] == 1
        return task[shared], choice[shared]

    def numbers(self, task_ids: Iterable[int]) -> Ints:
        return np.array([self.tasks[pk] for pk in task_ids], np.int64)

    def _needs(self, tasks: Ints, known: TaskBeliefs) -> Floats:
        blank, rows = stored_model.empty_engine(self.project), self.engine.store.tasks[tasks]
        blank.crowd = crowd = self.engine.crowd
        fresh = blank.store.add_tasks(len(tasks), np.where(rows["shared"], 0, rows["choices"]))
        at_first = typical_gain(crowd, TaskBeliefs.of(blank, fresh)).clip(NO_GAIN)
        left = typical_gain(crowd, known) / at_first
        return stored_model.policy(self.project).need(known.labels, left, np.random.default_rng())

    def _worker_ids(self) -> Ints:
        return np.fromiter(self.workers, np.int64)

    def _edit(self, task: int, wanted: dict[int, int], row: TaskRow) -> None:
        self.engine.replace_labels(task, wanted)
        self.engine.set_gold(task, self._position(task, row.gold))
        self.rows[task] = row

    def _labels(self, batch: Batch) -> list[tuple[int, int, int]]:
        rows = batch.answers(self.question)
        self._add_workers({worker for _, worker, _ in rows})
        return [
            (self.tasks[task], self.workers[worker], position)
            for task, worker, choice in rows
            if (position := self._position(self.tasks[task], choice)) != NONE
        ]

    def _position(self, task: int, choice: str | None) -> int:
        """NONE also for a choice that was added after this job read the settings."""
        choices = self.choices[task]
        return choices.index(choice) if choice and choice in choices else NONE

    def _add_tasks(self, tasks: list[TaskRow]) -> None:
        store = self.engine.store
        numbers = store.add_tasks(
            len(tasks), stored_model.sizes(self.project, (t.choices for t in tasks))
        )
        for number, row in zip(numbers.tolist(), tasks, strict=True):
            self.tasks[row.pk] = number
            self.choices.append(self.project.choices_for(row.choices))
            self.rows.append(row)
            if row.gold:
                store.tasks["gold"][number] = self._position(number, row.gold)

    def _add_workers(self, ids: Iterable[int], *, known: bool = False) -> None:
        """With `known`, the stored tasks name these workers, so their state must exist."""
        new = [pk for pk in ids if pk not in self.workers]
        self.workers.update(zip(new, self.engine.store.add_workers(len(new)).tolist(), strict=True))
        for batch in batched([] if self.whole else new):
            skills = dict(Skill.objects.filter(pk__in=batch).values_list("pk", "state"))
            for pk in batch:
                if known or pk in skills:
                    snapshot.restore_worker(self.engine, self.workers[pk], skills.get(pk, b""))

    def _restore(self, task_ids: list[int]) -> None:
        stored = Task.objects.filter(OneOf(F("id"), task_ids)).values_list(
            "pk", "consensus__labels", "consensus__state"
        )
        # With several questions, a task's labels may all have passed over this one.
        plain = self.project.form.is_plain
        states = {
            pk: snapshot.unpack_task(state or b"")
            for pk, labels, state in stored
            if state or (plain and labels != 0)
        }
        self._add_workers(
            {pk for _, labels in states.values() for pk in labels["worker"].tolist()}, known=True
        )
        for pk, (posterior, labels) in states.items():
            labels["worker"] = [self.workers[worker] for worker in labels["worker"].tolist()]
            snapshot.restore_task(self.engine, self.tasks[pk], posterior, labels)
