"""One visit's connections, direct or through the proxy that the environment names."""

import ssl
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpx

from pipeline.collect.addresses import require_public_behind_proxy
from pipeline.collect.failures import FetchError
from pipeline.collect.sockets import Deadline, Sockets


class Connections:
    """httpx's pool looks at every connection on every request, so each visit has a tiny pool of its own."""

    def __init__(
        self, tls: ssl.SSLContext, proxies: dict[str, str], deadline: Deadline, *, public_only: bool
    ) -> None:
        self._tls = tls
        self._proxies = proxies
        self._deadline = deadline
        self._public_only = public_only
        self._transports: dict[str | None, httpx.HTTPTransport] = {}

    def send(self, request: httpx.Request) -> httpx.Response:
        """Goes straight to the transport: httpx's client would log the URL, secrets and all."""
        url = request.url
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        if proxy and proxy_bypass_environment(url.netloc.decode(), self._proxies):
            proxy = None
        if proxy and self._public_only:
            require_public_behind_proxy(url.raw_host.decode())
        if proxy not in self._transports:
            self._transports[proxy] = self._open(proxy)
        response = self._transports[proxy].handle_request(request)
        response.request = request
        return response

    def close(self) -> None:
        for transport in self._transports.values():
            transport.close()

    def _open(self, proxy: str | None) -> httpx.HTTPTransport:
        try:
            transport = httpx.HTTPTransport(
                verify=self._tls,
                proxy=proxy if not proxy or "://" in proxy else f"http://{proxy}",
                limits=httpx.Limits(max_keepalive_connections=2),
            )
        except (ValueError, httpx.InvalidURL) as error:
            raise FetchError("collect.bad_proxy") from error
        # httpx does not pass on httpcore's `network_backend` argument. The proxy itself may be private.
        transport._pool._network_backend = Sockets(
            self._deadline, public_only=self._public_only and not proxy
        )
        return transport
