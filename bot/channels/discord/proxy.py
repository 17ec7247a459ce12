"""Discord's way through a proxy: one connector carries REST calls, the gateway and attachments."""

import ssl
from typing import Any

import aiohttp
import aiohttp_socks
import yarl

from config.proxies import Proxies


def connector_for(api_url: str) -> aiohttp.BaseConnector:
    """Needs a running event loop."""
    proxy = Proxies().for_url(api_url)
    if not proxy:
        return aiohttp.TCPConnector(limit=0)
    url = yarl.URL(proxy)
    return _ProxyConnector(
        host=url.raw_host or "",
        port=url.port or 0,
        proxy_type=aiohttp_socks.ProxyType.SOCKS5 if url.scheme == "socks5" else aiohttp_socks.ProxyType.HTTP,
        username=url.user,
        password=url.password,
        rdns=True,
        proxy_ssl=ssl.create_default_context() if url.scheme == "https" else None,
        limit=0,
    )


class _ProxyConnector(aiohttp_socks.ProxyConnector):
    async def connect(self, req: aiohttp.ClientRequest, *args: Any, **options: Any) -> Any:
        """Fails as a direct connection does, so the gateway reconnects and a message counts as unsent."""
        try:
            return await super().connect(req, *args, **options)
        except (
            aiohttp_socks.ProxyError,
            aiohttp_socks.ProxyConnectionError,
            aiohttp_socks.ProxyTimeoutError,
            EOFError,
            OSError,
        ) as error:
            raise aiohttp.ClientConnectorError(req.connection_key, OSError(0, f"proxy: {error}")) from error
