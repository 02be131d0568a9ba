"""Share one risk among all the attempts at a certificate.

Someone who abandons every attempt that goes badly will in the end have a lucky one. So each attempt
is tested at only a share of the risk, and the shares of any number of attempts add up to less than
the whole. That holds whatever changes between the attempts, and whatever led to each restart.
"""

from collections.abc import Iterable
from typing import Protocol

# Most certifications take one attempt, so the first has nearly all of the risk.
_KEPT_FOR_RESTARTS = 0.1


class Attempt(Protocol):
    @property
    def accuracy(self) -> float: ...

    @property
    def issued(self) -> bool: ...


def restarts_of(earlier: Iterable[Attempt], accuracy: float) -> int:
    """Count the abandoned attempts that share their risk with a new attempt at this accuracy.

    `earlier` is in order of time. A certificate ends the count only if it claims as much as the new
    attempt, or else an easy certificate would buy another try at a hard one.
    """
    restarts = 0
    for attempt in earlier:
        if not attempt.issued:
            restarts += 1
        elif attempt.accuracy >= accuracy:
            restarts = 0
    return restarts


def risk_after(restarts: int, risk: float) -> float:
    """Return the share of the risk for the attempt that follows this many abandoned ones."""
    if not restarts:
        return risk * (1 - _KEPT_FOR_RESTARTS)
    return risk * _KEPT_FOR_RESTARTS / (restarts * (restarts + 1))
