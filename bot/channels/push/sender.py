"""What every destination's sender shares."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.messages.documents import text_of
from bot.messages.message import Block, Line, Message, Span
from bot.messages.platform import Delivery, Refused, TryLater
from bot.messages.rendering import JOINER, drawable, label
from config.strings import say

PRODUCT = "Daybrief"
TIMEOUT_SECONDS = 20
_MOST_TITLE = 100


class PushSender:
    """A Platform for one URL. It keeps no connection, so it works on any event loop."""

    name: str  # Shown to people, so it holds no secret.
    repeats_are_safe = False

    async def start(self) -> None:
        pass

    async def stop(self) -> None:
        pass


def titled(message: Message) -> tuple[str, list[Block]]:
    """A title that no feed wrote, fit for a header or a notification, and the blocks that go under it."""
    first, *rest = message.blocks
    if first.subject or not first.title or any(span.url for span in first.title):
        return PRODUCT, message.blocks
    under = [replace(first, title=[])] if first.lines or first.folded else []
    return label(text_of(first.title), _MOST_TITLE), [*under, *rest]


def spans(line: Line) -> Iterator[Span]:
    """On one line, and with nothing that a service could read as a mention."""
    for span in drawable(line):
        if span.text:
            yield replace(span, text=re.sub("[@<]", rf"\g<0>{JOINER}", re.sub(r"\s+", " ", span.text)))


def unreachable(delivery: Delivery) -> TryLater:
    return TryLater(reason=say(delivery.language, "destinations.unreachable"))


def busy(delivery: Delivery, code: object, seconds: float | None = None) -> TryLater:
    return TryLater(seconds, say(delivery.language, "destinations.busy", code=code))


def refused(delivery: Delivery, code: object) -> Refused:
    """Only the code is passed on, since a service's own words may repeat the secret."""
    return Refused(say(delivery.language, "destinations.refused", code=code))
