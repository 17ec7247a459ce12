"""One visit's connections, direct or through a proxy."""

import ssl
from collections.abc import Iterator

import httpcore
import httpx
import socksio

from config.proxies import BadProxy, Proxies
from pipeline.http.address_guard import AddressGuard
from pipeline.http.errors import FetchError
from pipeline.http.sockets import Deadline, Sockets

TRANSPORT_ERRORS = (
    httpcore.TimeoutException,
    httpcore.NetworkError,
    httpcore.ProtocolError,
    httpcore.ProxyError,
    socksio.SOCKSError,  # httpcore lets it through when a proxy hangs up.
)


class Connections:
    """A pool looks at every connection on every request, so each visit has a tiny pool of its own.

    The pools are httpcore's, since httpx cannot be given the sockets that hold the guard and the deadline.
    """

    def __init__(
        self, tls: ssl.SSLContext, proxies: Proxies, deadline: Deadline, guard: AddressGuard | None
    ) -> None:
        self._tls = tls
        self._proxies = proxies
        self._deadline = deadline
        self._guard = guard
        self._pools: dict[str | None, httpcore.ConnectionPool] = {}

    def send(self, request: httpx.Request) -> httpx.Response:
        """This, and reading the response, may raise any of TRANSPORT_ERRORS."""
        url = request.url
        try:
            proxy = self._proxies.for_url(f"{url.scheme}://{url.netloc.decode()}")
        except BadProxy as error:
            raise FetchError(error.key) from None
        except ValueError:
            raise FetchError("collect.not_http") from None
        target = _core_url(url)
        if proxy and self._guard:
            self._guard.check_proxied(target.host.decode(), target.origin.port)
        if proxy not in self._pools:
            self._pools[proxy] = self._open(proxy)
        reply = self._pools[proxy].handle_request(
            httpcore.Request(
                request.method, target, headers=request.headers.raw, extensions=request.extensions
            )
        )
        return httpx.Response(
            reply.status,
            headers=reply.headers,
            stream=_Body(reply),
            extensions=reply.extensions,
            request=request,
        )

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()

    def _open(self, proxy: str | None) -> httpcore.ConnectionPool:
        route = None
        if proxy:
            parsed = httpx.Proxy(proxy)
            tls = self._tls if parsed.url.scheme == "https" else None
            route = httpcore.Proxy(_core_url(parsed.url), auth=parsed.raw_auth, ssl_context=tls)
        return httpcore.ConnectionPool(
            ssl_context=self._tls,
            proxy=route,
            max_keepalive_connections=2,
            keepalive_expiry=5,
            # The proxy itself may be private.
            network_backend=Sockets(self._deadline, None if proxy else self._guard),
        )


class _Body(httpx.SyncByteStream):
    def __init__(self, reply: httpcore.Response) -> None:
        self._reply = reply

    def __iter__(self) -> Iterator[bytes]:
        return self._reply.iter_stream()

    def close(self) -> None:
        self._reply.close()


def _core_url(url: httpx.URL) -> httpcore.URL:
    return httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
