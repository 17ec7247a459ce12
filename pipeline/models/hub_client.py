"""Sends Hugging Face's client through the proxy that every other client takes."""

from config.proxies import Proxies


def use_settled_proxy() -> None:
    """Call before a download, with Xet off: it has a client of its own."""
    # Slow to import, and most starts download nothing.
    import httpx2
    from huggingface_hub import set_client_factory
    from huggingface_hub.utils._http import hf_request_event_hook

    class ProxyPerHost(httpx2.BaseTransport):
        """The hub redirects to other hosts for large files, and NO_PROXY may name only one of them."""

        def __init__(self) -> None:
            self._proxies = Proxies()
            self._transports: dict[str | None, httpx2.HTTPTransport] = {}

        def handle_request(self, request: httpx2.Request) -> httpx2.Response:
            proxy = self._proxies.for_url(str(request.url))
            if proxy not in self._transports:
                self._transports[proxy] = httpx2.HTTPTransport(proxy=proxy)
            return self._transports[proxy].handle_request(request)

        def close(self) -> None:
            for transport in self._transports.values():
                transport.close()

    set_client_factory(
        lambda: httpx2.Client(
            transport=ProxyPerHost(),
            event_hooks={"request": [hf_request_event_hook]},  # It enforces HF_HUB_OFFLINE.
            follow_redirects=True,
            timeout=None,
        )
    )
