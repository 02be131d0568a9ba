"""A project's sources: the models whose predictions it holds."""

from decimal import Decimal

from django.core.exceptions import ValidationError
from django.db import transaction

from ...db.amounts import as_money, trimmed
from ...models import Project, Source
from ...models.validation import validate_line
from ..errors import ConflictError, InvalidError, checking
from ..forms import choices
from ..ledger import changes

# The time taken to learn how far sources err together grows with the square of this.
MOST_SOURCES = 100
_MOST_COST = Decimal(10**7)


@transaction.atomic
def named(*, project: Project, name: str, simulated: bool = False) -> Source:
    """Get or create the project's source of this name."""
    check_name(name)
    check_takes_predictions(project)
    choices.hold_for_import(project=project)
    if source := project.sources.filter(name=name).first():
        if source.is_text_model:
            raise InvalidError("model", why_reserved(name))
        return source
    check_room(project, 1)
    return project.sources.create(name=name, simulated=simulated)


def why_reserved(name: str) -> str:
    return f"{name!r} is the project's own learner. Give your model another name."


def check_name(name: str, index: int | None = None) -> None:
    with checking("model", index):
        validate_line(name)
        if name != name.strip():
            raise ValidationError(f"{name!r} starts or ends with a space.")


def check_takes_predictions(project: Project) -> None:
    if not project.traits.closes_tasks:
        raise ConflictError("A test scores people, so it takes no predictions.")


def check_room(project: Project, count: int, index: int | None = None) -> None:
    if count and project.sources.filter(retired=False).count() + count > MOST_SOURCES:
        cause = f"A project can have {MOST_SOURCES} models in use at most. Retire some."
        raise InvalidError("model", cause, index)


@transaction.atomic
def update(
    *,
    source: Source,
    retired: bool | None = None,
    simulated: bool | None = None,
    cost: Decimal | None = None,
) -> None:
    """Change those of a source's settings that are given."""
    if retired is not None:
        set_retired(source=source, retired=retired)
    if simulated is not None:
        source.simulated = simulated
        source.save(update_fields=["simulated"])
    if cost is not None:
        set_cost(source=source, cost=cost)


@transaction.atomic
def set_retired(*, source: Source, retired: bool) -> None:
    """Retire a source, or put it back in use.

    A retired source keeps its predictions and its cost, but counts for nothing.
    """
    choices.hold_for_import(project=source.project)
    changing = Source.objects.filter(pk=source.pk).exclude(retired=retired)
    if changing.exists():
        check_room(source.project, 0 if retired else 1)
        changing.update(retired=retired)
        changes.rebuild(project_id=source.project_id)
    source.retired = retired


def set_cost(*, source: Source, cost: Decimal) -> None:
    """Set what a source has cost in all."""
    if not (cost.is_finite() and 0 <= cost < _MOST_COST):
        raise InvalidError("cost", f"Give an amount from 0 to under {_MOST_COST:,}.")
    source.cost = trimmed(cost)
    source.save(update_fields=["cost"])


@transaction.atomic
def charge(*, source: Source, amount: Decimal) -> None:
    """Add to a source's cost. The sum is made in Python, since SQLite would use floats."""
    stored = Source.objects.select_for_update(no_key=True).values_list("cost", flat=True)
    set_cost(source=source, cost=min(stored.get(pk=source.pk) + amount, _MOST_COST - 1))


def cost(project: Project) -> Decimal:
    """Return what the project's models have cost in all."""
    return sum(project.sources.values_list("cost", flat=True), trials_cost(project))


def trials_cost(project: Project) -> Decimal:
    """Return what language models have spent that no source has been charged for.

    This is the cost of trials, since a version gets its source only when it is started.
    """
    rows = project.language_models.values_list("spent", "charged")
    return as_money(sum(spent - charged for spent, charged in rows))
