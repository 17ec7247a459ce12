"""Every service that Apprise sends to for us, in plain text."""

import asyncio
import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import apprise
import requests.sessions

from bot.channels.push.mail import Mail
from bot.channels.push.plain_text import as_text
from bot.channels.push.sender import PRODUCT, PushSender, spans, titled
from bot.messages.message import Line, Message, Span
from bot.messages.platform import Delivery, OutcomeUnknown, Platform, Sent, TryLater
from config.errors import DaybriefError
from config.proxies import Proxies
from config.strings import say

LEAST_BYTES = 500  # With less room, as in an SMS, a briefing would be dozens of messages.
_SEPARATOR_BYTES = 10  # Apprise may put the title in the body.


def _settled_proxies(url: str, no_proxy: str | None = None) -> dict[str, str]:
    proxy = Proxies().for_url(url)
    return {"all": proxy.replace("socks5://", "socks5h://", 1)} if proxy else {}


# Apprise takes no proxy, and `requests` reads the variables its own way.
vars(requests.sessions)["get_environ_proxies"] = _settled_proxies
# Its lines hold parts of URLs, and what the services answered.
logging.getLogger("apprise").propagate = False


def open_with_apprise(url: str) -> Platform:
    asset = apprise.AppriseAsset(app_id=PRODUCT, app_desc=PRODUCT, image_url_mask="", image_url_logo="")
    plugin: Any = apprise.Apprise.instantiate(url, asset)
    if plugin is None:
        raise DaybriefError("destinations.bad_url")
    # Encrypted mail is left to Apprise.
    if plugin.secure_protocol == "mailtos" and plugin.pgp_mode == "no":
        if plugin.invalid_targets:
            raise DaybriefError("destinations.bad_recipient")
        return Mail(plugin)
    if plugin.body_maxlen < LEAST_BYTES:
        raise DaybriefError("destinations.too_small", service=plugin.service_name, most=plugin.body_maxlen)
    return OtherService(plugin)


class OtherService(PushSender):
    def __init__(self, plugin: Any) -> None:
        self.name = str(plugin.service_name)
        self._most_bytes: int = plugin.body_maxlen
        plugin.overflow_mode = apprise.OverflowMode.SPLIT  # Should its own markup outgrow the limit.
        self._service = apprise.Apprise(plugin)

    def fits(self, message: Message, address: str) -> bool:
        """In bytes, since Apprise counts characters for many a service that does not."""
        return len("".join(_written(message)).encode()) + _SEPARATOR_BYTES <= self._most_bytes

    async def send(self, message: Message, delivery: Delivery) -> Sent:
        title, body = _written(message)
        notify = self._service.notify
        with await asyncio.to_thread(notify, body, title, body_format=apprise.NotifyFormat.TEXT) as result:
            if result.timeout_count:
                raise OutcomeUnknown
            if not result:
                raise TryLater(reason=say(delivery.language, "destinations.not_taken"))
        return Sent(delivery.key)


def _written(message: Message) -> tuple[str, str]:
    title, blocks = titled(message)
    return title, as_text(blocks, _spans) or title


def _spans(line: Line) -> Iterator[Span]:
    """An address is spelled out here, where /@everyone in it would be a mention."""
    for span in spans(line):
        yield replace(span, url=span.url.replace("@", "%40"))
