"""Decide when an answer counts as right. The site and `crowdqa verify` share this rule."""

# This allows for rounding. Without it, 0.4 would not be within 0.1 of 0.3.
_SLACK = 1 + 1e-9


def agrees(cell: str, other: str, tolerance: float | None) -> bool:
    """Return whether two cells are numbers within the tolerance, or are equal if it is None."""
    if tolerance is None:
        return cell == other
    return abs(float(cell) - float(other)) <= tolerance * _SLACK
