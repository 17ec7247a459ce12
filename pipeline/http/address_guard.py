"""Which addresses a download may reach."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from config.host_list import HostPattern
from pipeline.http.errors import FetchError, TransientError

# IPv6 ranges whose last 32 bits are an IPv4 address: mapped, compatible, translated and NAT64.
_CARRY_IPV4 = [ip_network(net) for net in ("::ffff:0:0/96", "::/96", "::ffff:0:0:0/96", "64:ff9b::/96")]
# Tunnels such as Clash answer every DNS query with a fake IP, and resolve the name themselves.
_FAKE_IPV4 = ip_network("198.18.0.0/15")
# Their IPv6 answers look like a LAN's addresses, so they are only ever passed over, never used.
_FAKE_IPV6 = (ip_network("fc00::/7"), ip_network("2001:2::/48"))
# Teredo. No site lives there, but censors' forged answers do.
_FORGED = ip_network("2001::/32")
_LOCAL_SUFFIXES = (".localhost", ".localdomain", ".local", ".internal", ".lan", ".home", ".home.arpa")


class AddressGuard:
    """Lets a download reach public addresses, and the hosts that the owner has listed."""

    def __init__(self, allowed_hosts: Iterable[str] = ()) -> None:
        self._allowed = [HostPattern.parse(entry) for entry in allowed_hosts]

    def usable(self, host: str, port: int, answers: list[str]) -> list[str]:
        """Those of DNS's answers for `host` that a direct connection may use. Raises if it may use none."""
        if self._is_listed(host, port):
            return answers
        is_outside_name = not (_is_address(host) or _is_local_name(host))
        kept = _without_decoys(answers) if is_outside_name else answers
        if not kept or not all(self._permits(address, port, is_outside_name) for address in kept):
            raise _refusal(host, port)
        return kept

    def check_proxied(self, host: str, port: int) -> None:
        """The proxy makes the connection, so only the name and our own view of it can be checked."""
        if self._is_listed(host, port):
            return
        name = host.rstrip(".")
        try:
            answers = resolve(name)
        except FetchError:
            answers = []
        if _is_address(name):
            self.usable(name, port, answers)
        elif _is_local_name(name):
            if not answers or not all(self._is_listed(address, port) for address in answers):
                raise _refusal(host, port)
        elif _without_decoys(answers):  # Many networks leave outside names to their proxy.
            self.usable(name, port, answers)

    def _is_listed(self, host: str, port: int) -> bool:
        return any(pattern.matches(host, port) for pattern in self._allowed)

    def _permits(self, address: str, port: int, may_be_fake: bool) -> bool:
        is_fake = may_be_fake and ip_address(address) in _FAKE_IPV4
        return is_fake or self._is_listed(address, port) or is_public(address)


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
        kind = TransientError if getattr(error, "errno", None) == socket.EAI_AGAIN else FetchError
        raise kind("collect.unknown_host", host=host) from error
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def _without_decoys(answers: list[str]) -> list[str]:
    is_tunnel = any(ip_address(address) in _FAKE_IPV4 for address in answers)
    decoys = (_FORGED, *_FAKE_IPV6) if is_tunnel else (_FORGED,)
    return [address for address in answers if not any(ip_address(address) in net for net in decoys)]


def _is_address(host: str) -> bool:
    """In any spelling, such as 0x7f.1."""
    with suppress(OSError, ValueError):
        return ":" in host or bool(socket.inet_aton(host.rstrip(".")))
    return False


def _is_local_name(host: str) -> bool:
    name = host.lower().rstrip(".")
    return "." not in name or name.endswith(_LOCAL_SUFFIXES)


def _refusal(host: str, port: int) -> FetchError:
    """Names the host as `allowed_hosts` takes it."""
    return FetchError("collect.private_host", host=f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
