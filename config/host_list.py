"""Lists of hosts as people write them, for `allowed_hosts` and NO_PROXY."""

import re
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit


@dataclass(frozen=True)
class HostPattern:
    """A name, `*.name`, an address or a range of addresses, on one port or on all."""

    host: str | IPv4Network | IPv6Network
    port: int | None = None

    @classmethod
    def parse(cls, entry: str) -> "HostPattern":
        """A pasted URL stands for its host and port. Raises ValueError."""
        with suppress(ValueError):
            bare = re.sub(r"^(?:all://)?\[(.*)\](/\d+)?$", r"\1\2", entry)
            return cls(ip_network(bare, strict=False))
        if "/" in entry and "://" not in entry:
            raise ValueError(entry)
        url = urlsplit(entry if "://" in entry else f"//{entry}")
        port = url.port if url.port is not None else {"http": 80, "https": 443}.get(url.scheme)
        with suppress(ValueError):
            return cls(ip_network(url.hostname or ""), port)
        name = re.sub(r"^\.", "*.", url.hostname or "").rstrip(".").encode("idna").decode()
        if not re.fullmatch(r"(\*\.)?[\w.-]+", name):
            raise ValueError(entry)
        return cls(name, port)

    def matches(self, host: str, port: int, *, subdomains: bool = False) -> bool:
        """With `subdomains`, as in NO_PROXY, `name` and `*.name` each stand for both."""
        if self.port not in (None, port):
            return False
        if not isinstance(self.host, str):
            with suppress(ValueError):
                return ip_address(host) in self.host
            return False
        name, domain = host.lower().rstrip("."), self.host.removeprefix("*.")
        if subdomains:
            return f".{name}".endswith(f".{domain}")
        return name == domain if domain == self.host else name.endswith(f".{domain}")


def split_hosts(listed: str) -> list[str]:
    return re.findall(r"[^\s,;，；、]+", listed.replace("：", ":"))
