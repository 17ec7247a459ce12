"""Slack's incoming webhooks. Rich-text blocks are literal, so a feed's text is never read as markup."""

import re
from collections.abc import Sequence

import httpx

from bot.channels.push.sender import PRODUCT, spans, titled
from bot.channels.push.webhook import Json, Webhook, encoded
from bot.messages.message import Block, Line, Message, Span

MOST_BLOCKS = 50
MOST_CHARACTERS = 12_000  # Undocumented: Slack answers msg_blocks_too_long at about 13,000.


class Slack(Webhook):
    name = "Slack"
    rate = "1/second"
    bad_message = ("invalid_payload", "invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long")

    def payload(self, message: Message) -> Json:
        title, blocks = titled(message)
        header = {"type": "header", "text": {"type": "plain_text", "text": title, "emoji": False}}
        return {
            "text": "".join(span.text for span in spans([Span(title)])),  # For the notification.
            "blocks": [*([] if title == PRODUCT else [header]), *filter(None, map(_rich_text, blocks))],
            "unfurl_links": False,
            "unfurl_media": False,
        }

    def fits(self, message: Message, address: str) -> bool:
        payload = self.payload(message)
        return len(payload["blocks"]) <= MOST_BLOCKS and len(encoded(payload).decode()) <= MOST_CHARACTERS

    def error_code(self, response: httpx.Response) -> str | None:
        word = response.text.strip()
        return "" if word == "ok" else word if re.fullmatch("[a-z_]{1,50}", word) else None


def _rich_text(block: Block) -> Json | None:
    title = [Span(span.text, span.url, "bold") for span in block.title]
    parts = {
        "rich_text_section": _elements([title, *block.lines]),
        "rich_text_quote": _elements(block.folded),
    }
    elements = [{"type": kind, "elements": inner} for kind, inner in parts.items() if inner]
    return {"type": "rich_text", "elements": elements} if elements else None


def _elements(lines: Sequence[Line]) -> list[Json]:
    elements: list[Json] = []
    for line in filter(None, (list(spans(line)) for line in lines)):
        for span in [Span("\n"), *line] if elements else line:
            kind = {"type": "link", "url": span.url} if span.url else {"type": "text"}
            elements.append(
                kind | {"text": span.text} | ({"style": {span.style: True}} if span.style else {})
            )
    return elements
