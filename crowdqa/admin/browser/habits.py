"""The columns and the layout that a user last chose, which the session keeps for each project."""

from dataclasses import replace

from django.http import HttpRequest

from . import columns
from .address import Address

# An address with this parameter has its columns and its layout remembered.
REMEMBER = "remember"


def url(address: Address) -> str:
    return address.url(**{REMEMBER: 1})


def remember(request: HttpRequest, address: Address) -> None:
    """Keep an address's columns and layout, or raise InvalidError if a column is unknown."""
    columns.chosen(columns.of(address.project), address.columns, address.sort)
    request.session[_key(address)] = [address.columns, address.layout]


def applied(request: HttpRequest, address: Address) -> Address:
    """Give an address the user's columns and layout, unless it names some of its own."""
    if address.columns or address.layout or not (kept := request.session.get(_key(address))):
        return address
    names, layout = kept
    # If a column has since been renamed or removed, the usual ones come back.
    known = {"id", *(column.name for column in columns.of(address.project))}
    return replace(address, columns=tuple(names) if known.issuperset(names) else (), layout=layout)


def _key(address: Address) -> str:
    return f"crowdqa-browser-{address.project.pk}"
