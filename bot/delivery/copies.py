"""Queues a copy of a chat's news for each of its destinations."""

from dataclasses import replace
from functools import lru_cache
from pkgutil import resolve_name

from sqlmodel import Session

from bot.delivery import receipts
from bot.messages.characters import in_characters_of
from bot.messages.message import Block, Line, Message, Subject
from bot.messages.platform import Platform
from storage.queries.messaging import destinations
from storage.tables.chats import Chat


@lru_cache(256)
def sender_for(url: str) -> Platform:
    """Slow the first time, when it loads the senders. Each is kept, since it counts what it has sent."""
    sender: Platform = resolve_name("bot.channels.push.urls:open_destination")(url)
    return sender


def post_copies(session: Session, chat: Chat, message: Message, *, is_shown: bool = True) -> None:
    """Each copy is queued whole, and the outbox splits it.

    News that the chat is shown is recorded when the chat has it. Otherwise the copies carry the receipts,
    and what numbers refer to.
    """
    blocks = [
        _for_destination(block, is_shown) for block in message.file_blocks or message.blocks if block.text()
    ]
    copy = in_characters_of(chat, Message(blocks, askable=message.askable and not is_shown))
    for destination in destinations.of_chat(session, chat.id):
        receipts.queue(session, chat.id, [copy], {}, destination.id)


def _for_destination(block: Block, is_shown: bool) -> Block:
    return Block(
        lines=[_without_command(line) for line in block.lines],
        title=[replace(span, text=span.text.removeprefix("▍")) for span in block.title],
        folded=[_without_command(line) for line in block.folded],
        subject=Subject() if is_shown and block.subject else block.subject,
        receipts=[] if is_shown else block.receipts,
    )


def _without_command(line: Line) -> Line:
    """Nobody there can type one."""
    if len(line) < 2 or line[-1].style != "code":
        return line
    return [*line[:-2], replace(line[-2], text=line[-2].text.rstrip(" :："))]
