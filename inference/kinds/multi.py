"""Any number of picks from a list of options.

Two forms are fitted. The plain one, `two_coin`, learns who ticks too much or too little, and
discounts the errors that workers share. Its rival, `yes_no`, is DARE, which can find a few able
workers among many weak ones. Each option's probability is a weighted mean of the two forms'.
"""

from collections.abc import Mapping, Sequence
from math import erf
from typing import Any

import numpy as np

from ..arrays import Bools, Floats
from .messages import HABIT_STRENGTH, Beliefs, LeftOut, sums
from .picks import Picks
from .protocol import OnSweep, Task
from .scales import Options
from .two_coin import TwoCoin, agreed_on
from .two_forms import TwoForms, lead_of
from .yes_no import YesNoUnits

# DARE is several times slower than the plain form. So the forms are compared on the latest tasks
# whose answers have this many options in all, and DARE fits the rest only if it leads there.
_MOST_COMPARED = 200_000


class Multi(TwoForms):
    """An answer is a list of names, and an empty list says that none apply.

    Confidence is the probability that the whole list is right, and the detail `posterior` has each
    option's own. A worker's accuracy is on one option, and their bias is in extra picks on a task.
    """

    _averaged_skills = ("accuracy",)

    def __init__(self, options: Sequence[str], *, least: int = 0, most: int | None = None) -> None:
        self._picks, self.scale = Picks(options, least, most), Options(options)
        self._two_coin, self._units = TwoCoin(self._picks), YesNoUnits(self._picks)
        super().__init__(self._two_coin, self._units)
        self._tested: list[int] = []

    def start_from_tests(self, abilities: Mapping[int, tuple[float, float]]) -> None:
        """Give the head start in DARE. The plain form has no ability that a test could measure."""
        self._tested = list(abilities)
        self._units.start_from_tests(abilities)
        self._hold_tested()

    def _hold_tested(self) -> None:
        """Make sure that head starts are stored. Only the plain form's workers are."""
        if self.weight:
            self._two_coin.add_workers(self._tested)

    def fit(self, tasks: Mapping[int, Task], on_sweep: OnSweep = None) -> bool:
        latest = sorted(tasks, reverse=True)
        ticks = self._picks.size * np.cumsum([len(tasks[key].answers) for key in latest])
        compared = latest[: np.searchsorted(ticks, _MOST_COMPARED) + 1]
        converged = super().fit({key: tasks[key] for key in compared}, on_sweep)
        if len(compared) < len(tasks):
            fits = [form.fit_leaving_out(tasks, on_sweep) for form in self._forms(self._leads)]
            converged = all(fit.converged for fit in fits)
        self._hold_tested()
        return converged

    def _weight_at(self, leads: Floats) -> float:
        """Return the confidence level at which DARE's lead is significant, or 0 if it has none."""
        return max(erf(leads[0] / 2**0.5), 0.0)

    def _compare(self, plain: LeftOut, rival: LeftOut) -> list[float]:
        """Compare the forms mostly on the answers of able workers.

        Weak workers' answers are best predicted by the mistakes that they share, which says nothing
        about the truth. So each answer counts by its worker's diagnostic odds ratio. That is
        measured only on options about which the forms agree, so that it favours neither form.
        """
        ticks, predictions = plain.value, (plain.predict(), rival.predict())
        first, second = (applies > 0.5 for applies in predictions)
        false, true = _tick_rates(plain, first.astype(float), first == second)
        odds_ratio = (true / (1 - true) * (1 - false) / false)[:, 0]
        scores = []
        for applies in predictions:
            false, true = _tick_rates(plain, applies, np.ones_like(first))
            ticked = false + (true - false) * applies
            scores.append(np.log(np.where(ticks, ticked, 1 - ticked)).sum(axis=1))
        return [lead_of(plain.task, plain.checked * odds_ratio * (scores[1] - scores[0]))]

    def _answers(
        self, ids: Sequence[int], tasks: Beliefs, posterior: Floats | None = None
    ) -> tuple[list[Any], Floats, list[dict[str, Any]]]:
        if posterior is not None:
            return self._picks.answers(posterior[:, :, 1], tasks.gold, np.zeros_like(tasks.gold))
        free = self._two_coin.chances(tasks)
        if self.weight:
            free += self.weight * (self._units.chances(ids) - free)
        return self._picks.answers(free, tasks.gold, agreed_on(tasks))


def _tick_rates(answers: LeftOut, applies: Floats, counted: Bools) -> tuple[Floats, Floats]:
    """Return how often each answer's worker ticks what doesn't apply, and what does.

    The rates come from the `counted` options of the worker's other answers, and are shrunk to the
    crowd's.
    """
    worker, counted, rates = answers.worker, counted & answers.checked[:, None], []
    for share in (counted * (1 - applies), counted * applies):
        own = np.column_stack([(share * answers.value).sum(axis=1), share.sum(axis=1)])
        ticked, seen = (sums(worker, own, worker.max() + 1)[worker] - own).T
        usual = (own[:, 0].sum() + 1) / (own[:, 1].sum() + 2)
        rates.append(((ticked + HABIT_STRENGTH * usual) / (seen + HABIT_STRENGTH))[:, None])
    return rates[0], rates[1]
