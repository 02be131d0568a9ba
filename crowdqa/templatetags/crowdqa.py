from decimal import Decimal
from math import floor

from django import template
from django.template.defaultfilters import floatformat

register = template.Library()


@register.filter
def percent_down(share: float | None, decimals: int = 0) -> str:
    """Rounded down, so that a confidence short of a target is never shown as reaching it."""
    if share is None:
        return ""
    scale = 10**decimals
    return f"{floor(round(100 * scale * share, 9)) / scale:.{decimals}f}%"


@register.filter
def percent_exact(share: float) -> str:
    """For a setting, which is shown as it was typed."""
    return f"{100 * share:.10g}%"


@register.filter
def amount(money: Decimal | str) -> str:
    """With two decimals, or as many more as its first two digits take. Empty for nothing."""
    if not isinstance(money, Decimal) or not money:
        return ""
    return floatformat(money, f"{min(max(2, 1 - money.adjusted()), 8)}g")


@register.filter
def plain_amount(money: Decimal) -> str:
    """Exact, for an input."""
    return f"{money.normalize():f}"
