"""Who is asking, for throttles."""

from ipaddress import IPv6Address, IPv6Network, ip_address

from django.http import HttpRequest

from ..conf import config


def client_address(request: HttpRequest) -> str:
    """Return the client's IPv4 address or IPv6 network, or "" if the server can't tell."""
    peer = request.META.get("REMOTE_ADDR", "")
    # Each proxy appends whom it heard from. Anything further left is the client's own claim.
    hops = [*request.META.get("HTTP_X_FORWARDED_FOR", "").split(","), peer]
    trusted = config().TRUSTED_PROXIES
    return (trusted < len(hops) and _normal(hops[-1 - trusted])) or _normal(peer)


def _normal(text: str) -> str:
    text = text.strip()
    # Some proxies add the port.
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        address = ip_address(text)
    except ValueError:
        return ""
    if isinstance(address, IPv6Address):
        # One subscriber has a whole /64 to pick from.
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return str(address)
