"""The rows of a table of shares, which `crowdqa shares`, the API and the Shares page all give."""

from collections.abc import Iterator, Sequence
from math import isnan
from typing import Any, NamedTuple

from inference.analysis.shares import Difference, Share

from .tables import rounded

COLUMNS = (
    *("group", "label", "share", "low", "high", "measure", "counted", "tasks", "checks"),
    *("uncovered", "against", "difference", "difference_low", "difference_high", "more_checks"),
)


class ShareRow(NamedTuple):
    """One share, with how it differs from another group's. A win rate may differ from a half."""

    own: Share
    against: Share | None = None
    gap: Difference | None = None

    @property
    def is_stated(self) -> bool:
        return not isnan(self.own.share)

    @property
    def difference(self) -> Difference | None:
        """The difference, if there is one and checks speak for both of its sides."""
        return self.gap if self.gap and not isnan(self.gap.difference) else None

    def record(self) -> dict[str, Any]:
        """Return the row as programs get it, without the figures that rest on no checks."""
        own = self.own
        share, counted = (own.share, own.counted) if self.is_stated else (None, None)
        cells = [own.group, own.label, *map(rounded, (share, own.low, own.high)), own.measure]
        cells += rounded(counted), own.tasks, own.checks, own.uncovered
        cells.append(self.against.group if self.against else None)
        if gap := self.difference:
            cells += *map(rounded, gap[:3]), gap.more_checks
        return dict.fromkeys(COLUMNS) | dict(zip(COLUMNS, cells, strict=False))


def compared(shares: Sequence[Share], against: str | None = None) -> Iterator[ShareRow]:
    """Compare each group's shares with those of one group, which is by default the largest."""
    if against is None:
        against = next((one.group for one in shares if one.group is not None), None)
    bases = {(one.measure, one.label): one for one in shares if one.group == against}
    for one in shares:
        if one.group is None:
            yield ShareRow(one, None, one.lead() if one.measure == "win_rate" else None)
        elif one.group != against and (base := bases.get((one.measure, one.label))):
            yield ShareRow(one, base, one.minus(base))
        else:
            yield ShareRow(one)
