"""How amounts of money are stored."""

from decimal import Decimal
from typing import Any

from django.db import models

# A label from a model can cost 0.00002, so amounts have this many decimals. They are summed as
# whole *units* of the last decimal place, since SQLite would add decimals as floats.
PLACES = 8
# The API and archives always write at least four decimals.
_USUAL = Decimal("0.0001")


def as_money(units: int) -> Decimal:
    return trimmed(Decimal(units).scaleb(-PLACES))


def trimmed(amount: Decimal | float) -> Decimal:
    """Round an amount for display, keeping at least four decimals."""
    exact = round(Decimal(str(amount)), PLACES)
    short = exact.quantize(_USUAL)
    return short if short == exact else exact.normalize()


class MoneyField(models.DecimalField):
    def from_db_value(self, value: Decimal | None, *_: Any) -> Decimal | None:
        return None if value is None else trimmed(value)

    def deconstruct(self) -> Any:
        """Describe the field to migrations as a plain decimal, so that this module can move."""
        name, _, arguments, options = super().deconstruct()
        return name, "django.db.models.DecimalField", arguments, options
