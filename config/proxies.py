"""Which proxy a connection takes. Every client asks here: each library reads the variables its own way."""

import os
import urllib.request
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv6Network
from urllib.parse import urlsplit

from config.errors import DaybriefError
from config.host_list import HostPattern, split_hosts

_LOOPBACK = "localhost,127.0.0.0/8,::1"
_SCHEMES = ("http", "https", "all")
_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080}
# How urllib names its readers of the system's settings. Each exists on its own platform only.
_SYSTEM_READERS = ("macosx_sysconf", "registry")


class BadProxy(DaybriefError):
    """Never holds the proxy's URL, which may have a password."""


class Proxies:
    """The proxy variables or, where they name no proxy, the settings of macOS or Windows."""

    def __init__(self) -> None:
        variables = urllib.request.getproxies_environment()
        self._urls = {scheme: variables[scheme] for scheme in _SCHEMES if scheme in variables}
        self._system_bypass = None
        for reader in _SYSTEM_READERS:
            if not self._urls and (read := getattr(urllib.request, f"getproxies_{reader}", None)):
                self._urls = _system_urls(read())
                # Cached because it may look the name up.
                self._system_bypass = lru_cache(4096)(getattr(urllib.request, f"proxy_bypass_{reader}"))
        exceptions = split_hosts(f"{_LOOPBACK},{variables.get('no', '')}")
        if "*" in exceptions:
            self._urls = {}
        self._direct = list(_readable(exceptions).values())

    def for_url(self, url: str) -> str | None:
        """The proxy as `proxy_url` writes it, or None for a direct connection."""
        target = urlsplit(url)
        proxy = self._urls.get(target.scheme) or self._urls.get("all")
        if not proxy:
            return None
        host, port = target.hostname or "", target.port or _DEFAULT_PORTS.get(target.scheme, 0)
        if any(pattern.matches(host, port, subdomains=True) for pattern in self._direct):
            return None
        return None if self._system_bypass and self._system_bypass(host) else proxy_url(proxy)


def proxy_url(written: str) -> str:
    """An http, https or socks5 URL with a port, which every client takes. The proxy resolves the names."""
    try:
        url = urlsplit(written.strip() if "://" in written else f"http://{written.strip()}")
        scheme = "socks5" if url.scheme in ("socks", "socks5h") else url.scheme
        default = _DEFAULT_PORTS[scheme]
        HostPattern.parse(url.hostname or "")
        return f"{scheme}://{url.netloc.rstrip(':')}" + ("" if url.port else f":{default}")
    except (KeyError, ValueError):
        raise BadProxy("collect.bad_proxy") from None


def exempt_in_environment(host: str) -> None:
    """Keeps `host` direct for a library whose httpx client takes no options, such as Chroma's.

    httpx fails on some common spellings, so the variables are respelled. `Proxies` reads them as before.
    """
    variables = urllib.request.getproxies_environment()
    for scheme in variables.keys() & _SCHEMES:
        with suppress(BadProxy):
            os.environ[f"{scheme}_proxy"] = proxy_url(variables[scheme])
    exceptions = split_hosts(f"{variables.get('no', '')},{host}")
    respelled = (_httpx_spelling(entry, pattern) for entry, pattern in _readable(exceptions).items())
    os.environ["no_proxy"] = "*" if "*" in exceptions else ",".join(dict.fromkeys(respelled))


def _httpx_spelling(entry: str, pattern: HostPattern) -> str:
    if not isinstance(pattern.host, IPv6Network):
        return entry
    ending = f":{pattern.port}" if pattern.port else f"/{pattern.host.prefixlen}"
    return f"all://[{pattern.host.network_address}]{ending}"


def _readable(entries: list[str]) -> dict[str, HostPattern]:
    """NO_PROXY is shared with other programs, so an entry in another's syntax is passed over."""
    patterns = {}
    for entry in entries:
        with suppress(ValueError):
            patterns[entry] = HostPattern.parse(entry)
    return patterns


def _system_urls(found: dict[str, str]) -> dict[str, str]:
    """Neither system records a SOCKS version. urllib guesses socks4 or http, but proxies speak 5."""
    urls = {scheme: url for scheme, url in found.items() if not url.startswith("socks4://")}
    if socks := found.get("socks"):
        urls["all"] = f"socks5://{socks.rpartition('://')[2]}"
    return urls
