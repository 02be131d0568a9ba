"""Buying labels that each answer several questions about a task."""

from collections.abc import Iterable, Sequence

import numpy as np

from .buyer import Buyer, Market


class QuestionBuyer(Buyer):
    """The buyer of one question of a form. It gets an answer whenever any question needs one."""

    @staticmethod
    def run_together(
        buyers: Sequence["QuestionBuyer"], markets: Sequence[Market], arrivals: Iterable[int]
    ) -> None:
        """Do as `run` does for all the questions at once, which share their tasks and budget.

        The question with the most open tasks picks the next one. A site weighs all of its questions
        in that choice, but it buys and closes by the same rules.
        """
        first = buyers[0]
        for worker in arrivals:
            if first.budget is not None and first.spent >= first.budget:
                break
            if all(one.closures.all() for one in buyers) and first._fitted < first.spent:
                for one in buyers:
                    one._refit()
            if all(one.closures.all() for one in buyers):
                break
            if any(worker in one.paused_after for one in buyers):
                continue
            neediest = sorted(buyers, key=lambda one: int(np.count_nonzero(one.closures)))
            choices = (one._choose(worker, markets[0].offered(worker)) for one in neediest)
            if (task := next((task for task in choices if task is not None), None)) is not None:
                for one, market in zip(buyers, markets, strict=True):
                    one._buy(task, worker, market.answer(worker, task))
        for one in buyers:
            one._refit()
