"""Simulated workers and reviewers, who use the same services as real ones."""

import time
from collections.abc import Callable, Mapping
from random import Random
from typing import Any

from django.contrib.auth import get_user_model

from ...models import Assignment, Project, SampleItem
from ...services.people import workers
from ...services.reports import progress
from ...services.review import certificates, certifications, checking, decisions, queue
from ...services.samples import drawing
from ...services.work import answers, assignments

# This is how much care each worker takes, from 0 for one who guesses to 1 for one who never slips.
CROWD = {"Ada": 0.96, "Ben": 0.93, "Cleo": 0.9, "Dev": 0.86, "Eli": 0.8, "Fay": 0.6, "Gus": 0.05}
_SECONDS_BETWEEN_ROUNDS = 0.1


def _pause(project: Project) -> None:
    time.sleep(_SECONDS_BETWEEN_ROUNDS)


def _account(name: str) -> Any:
    return get_user_model().objects.get_or_create(username=name, defaults={"is_active": False})[0]


class People:
    """Those who work on a project of one question. `truth` has the right answers, by task.

    They leave other tasks alone, such as any that the visitor adds. `pause` gives the background
    job time to take in their answers.
    """

    def __init__(
        self, project: Project, truth: Mapping[str, Any], pause: Callable[[Project], None] = _pause
    ) -> None:
        self._pk, self._truth, self._pause = project.pk, truth, pause
        self.question = project.form.main
        # Nobody may check a task that they decided in Review, so it takes two reviewers.
        self._reviewer, self._checker = map(_account, ("Simulated reviewer", "Simulated checker"))

    @property
    def project(self) -> Project:
        """The project as it is now, since the visitor may change it at any time."""
        return Project.objects.select_related("ledger", "model_state").get(pk=self._pk)

    def label(self, answer: Callable[[str, float, Random], Any]) -> None:
        """Have the workers take turns, until the site has nothing more for any of them.

        `answer` is given a task's id and the worker's care, and returns what the worker says.
        """
        random = Random(0)
        self.settle()
        while True:
            is_settled = not progress.of(self.project).lag_seconds
            if not sum(self._turn(name, answer, random) for name in CROWD) and is_settled:
                return
            self._pause(self.project)

    def _turn(self, name: str, answer: Callable[[str, float, Random], Any], random: Random) -> bool:
        worker = workers.named(project=self.project, name=f"Simulated {name}")
        held = assignments.assign(worker=worker, among=list(self._truth))
        if not isinstance(held, Assignment):
            return False
        said = answer(held.task.key, CROWD[name], random)
        seconds = round(random.uniform(1, 3) + 5 * CROWD[name], 1)
        answers.store(assignment=held, answers={self.question.id: said}, seconds=seconds)
        return True

    def review(self) -> None:
        """Decide every result that is in doubt."""
        project = self.project
        doubted = queue.waiting(project).values("pk")
        for task in project.tasks.filter(pk__in=doubted, key__in=self._truth):
            right = {self.question.id: self._truth[task.key]}
            decisions.decide(task=task, user=self._reviewer, answers=right)
        self.settle()

    def check(self, size: int) -> None:
        """Answer this many random checks."""
        project = self.project
        drawing.ask(project=project, user=self._checker, size=size)
        for item in drawing.waiting(project, self.question):
            checking.answer(item=item, choice=self._right(item), user=self._checker)
        self.settle()

    def certify(self, accuracy: float) -> None:
        """Check the tasks that a certification asks for, and issue its certificate."""
        begun = certifications.start(project=self.project, accuracy=accuracy, risk=0.05)
        while items := certifications.wanted(
            begun, certifications.progress(begun), self._checker
        ).own:
            certifications.answer(item=items[0], choice=self._right(items[0]), user=self._checker)
        certificates.issue(certification=begun)
        self.settle()

    def settle(self) -> None:
        """Wait until the results have caught up."""
        while progress.of(project := self.project).lag_seconds:
            self._pause(project)

    def _right(self, item: SampleItem) -> Any:
        """Return the right answer to a check, or the empty one that says "I can't tell"."""
        return self._truth.get(item.task.key, "") if item.task else ""
