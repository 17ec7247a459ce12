"""WeCom's group robots."""

from typing import ClassVar

import httpx

from bot.channels.push.markdown import inline, is_note
from bot.channels.push.webhook import Json, Webhook, numbered_error
from bot.messages.message import Block, Message

MOST_BYTES = 4096


class WeCom(Webhook):
    name = "WeCom"
    rate = "20/minute"
    waits: ClassVar = {"-1": 5.0, "45009": 60.0, "45033": 5.0}
    bad_message = ("40058", "44004", "45002")

    def payload(self, message: Message) -> Json:
        return {"msgtype": "markdown", "markdown": {"content": _content(message)}}

    def fits(self, message: Message, address: str) -> bool:
        return len(_content(message).encode()) <= MOST_BYTES

    def error_code(self, response: httpx.Response) -> str | None:
        return numbered_error(response, "errcode")


def _content(message: Message) -> str:
    return "\n\n".join(map(_block, message.blocks))


def _block(block: Block) -> str:
    title = [("" if block.subject else "### ") + inline(block.title)] if block.title else []
    lines = [
        f'<font color="comment">{inline(line)}</font>' if is_note(line) else inline(line)
        for line in block.lines
    ]
    return "\n".join([*title, *lines, *(f"> {inline(line)}" for line in block.folded)])
