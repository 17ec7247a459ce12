"""Which addresses a download may reach."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from pipeline.collect.failures import FetchError, Passing

# IPv6 ranges whose last 32 bits are an IPv4 address: mapped, compatible, translated and NAT64.
_CARRY_IPV4 = [ip_network(net) for net in ("::ffff:0:0/96", "::/96", "::ffff:0:0:0/96", "64:ff9b::/96")]
# Proxies such as Clash answer every DNS query from this range, and resolve the name themselves.
_PROXY_PLACEHOLDERS = ip_network("198.18.0.0/15")
_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


def is_public(address: str) -> bool:
    parsed = ip_address(address)
    if isinstance(parsed, IPv6Address):
        if any(parsed in network for network in _CARRY_IPV4):
            parsed = IPv4Address(parsed.packed[-4:])
        elif parsed.sixtofour:
            parsed = parsed.sixtofour
        elif parsed.is_site_local:
            return False
    return parsed.is_global and not parsed.is_multicast and not parsed.is_reserved


def resolve(host: str) -> list[str]:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        kind = Passing if getattr(error, "errno", None) == socket.EAI_AGAIN else FetchError
        raise kind("collect.unknown_host", host=host) from error
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def require_public(host: str, addresses: list[str]) -> None:
    if not all(map(is_public, addresses)):
        raise FetchError("collect.private_host", host=host)


def require_public_behind_proxy(host: str) -> None:
    """The proxy makes the connection, so only the name and our own view of it can be checked."""
    name = host.rstrip(".")
    if name.endswith(_LOCAL_SUFFIXES) or not ("." in name or ":" in name):
        raise FetchError("collect.private_host", host=host)
    try:
        addresses = resolve(name)
    except FetchError:
        return  # Many networks leave outside names to their proxy.
    is_name = name not in addresses
    require_public(host, [a for a in addresses if not (is_name and ip_address(a) in _PROXY_PLACEHOLDERS)])
