"""DARE for library users. docs/explanation/model.md has the maths and the citation."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import log
from typing import Any, Literal

import numpy as np

from ..engine.encoding import UNSEEN, Encoded
from ..engine.ep import MAX_SWEEPS, TOLERANCE
from ..engine.model import PAPER
from ..kinds.choice import Choice
from ..routing.beliefs import TaskBeliefs, WorkerBeliefs, predict_responses
from .base import Aggregator, InferredAnswers


@dataclass(frozen=True, slots=True)
class WorkerResult:
    ability: float
    ability_sd: float
    accuracy: float  # The expected accuracy on a task drawn at random.
    labels: int


@dataclass
class DARE(Aggregator):
    """Infers each task's answer and difficulty together with each worker's ability.

    `model` is "crowd", which adds habits, lures and calibrated confidence, or "paper" for DARE as
    published. With `quiz`, each task's labels are its own choices, not shared classes. `on_sweep`
    is told roughly what share of the fit is done.
    """

    model: Literal["crowd", "paper"] = "crowd"
    quiz: bool = field(default=False, kw_only=True)
    tol: float = field(default=TOLERANCE, kw_only=True)
    max_iter: int = field(default=MAX_SWEEPS, kw_only=True)
    on_sweep: Callable[[float], None] | None = field(default=None, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        if self.model not in ("crowd", "paper"):
            raise ValueError(f"The model must be 'crowd' or 'paper', not {self.model!r}.")
        if not 0 < self.tol < 1 or self.max_iter < 1:
            raise ValueError("tol must be between 0 and 1, and max_iter at least 1.")

    def _infer(self, data: Encoded) -> InferredAnswers:
        self._estimator = Choice.for_data(data, PAPER if self.model == "paper" else None)
        self.converged_, self.n_iter_ = self._estimator.fit_encoded(
            data, tol=self.tol, max_sweeps=self.max_iter, on_sweep=self._report
        )
        engine = self._estimator.engine
        tasks = engine.store.tasks
        traits = [
            tasks["difficulty"],
            tasks["difficulty_var"] ** 0.5,
            tasks["discrimination"],
            tasks["discrimination_var"] ** 0.5,
        ]
        choice, posterior = engine.consensus(blind=True)[0], engine.posterior(blind=True)
        for task in np.flatnonzero(choice >= data.named).tolist():
            choice[task] = posterior[task, : data.named[task]].argmax()
        return InferredAnswers(choice, posterior, np.stack(traits, axis=1))

    @property
    def _is_recalibrated(self) -> bool:
        """The published model is left as it was published."""
        return self.model != "paper"

    def _report(self, change: float) -> None:
        # Changes shrink geometrically, so their logarithm moves at a steady pace.
        if self.on_sweep:
            self.on_sweep(min(max(log(max(change, self.tol)) / log(self.tol), 0.0), 1.0))

    @property
    def workers_(self) -> dict[Any, WorkerResult]:
        skills = zip(self._data.workers, self._estimator.skills().values(), strict=True)
        return {
            name: WorkerResult(one.ability or 0.0, one.ability_sd or 0.0, one.accuracy, one.labels)
            for name, one in skills
        }

    def predict_response(self, task: Any, worker: Any) -> dict[Any, float]:
        """Predict the probability of each label if this worker were asked this task."""
        data = self._data
        question, person = data.tasks.index(task), data.workers.index(worker)
        chances = predict_responses(
            WorkerBeliefs.of(self._estimator.engine, np.array([person])),
            TaskBeliefs.of(self._estimator.engine, np.array([question])),
        )
        shares = zip(data.choices(question), chances[0, 0].tolist(), strict=False)
        return {choice: share for choice, share in shares if choice is not UNSEEN}
