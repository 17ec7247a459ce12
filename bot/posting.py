"""Puts a message in the outbox, in the parts that its chat's platform takes."""

from collections.abc import Mapping

from sqlmodel import Session

from bot import sent
from bot.conversation import Reply
from bot.message import Message
from bot.splitting import split
from bot.switchboard import Switchboard
from config.strings import say
from pipeline.newsroom import Newsroom
from storage.tables.chats import Chat


def post(
    room: Newsroom, session: Session, chat: Chat, message: Message, origin: Mapping[str, str] = {}
) -> None:
    platform = room.part(Switchboard).platform(chat.platform)
    sent.queue(session, chat.id, split(message, lambda part: platform.fits(part, chat.address)), origin)


def for_asker(room: Newsroom, session: Session, reply: Reply, asker: Chat) -> Message:
    """What the chat that asked is shown. A briefing for the chat that `--chat` named is queued there."""
    language, about = asker.language, reply.about
    if reply.is_stale(session):
        return Message.of(say(language, "chats.on_its_way"), failed=True, personal=True)
    if about.id == asker.id or not sent.has_receipts(reply.message):
        return reply.message
    if about.platform not in room.part(Switchboard).platforms:
        return Message.of(say(language, "chats.cannot_deliver", chat=about.label), failed=True)
    post(room, session, about, reply.message)
    return Message.of(say(language, "chats.sent_to", chat=about.label), data=reply.message.data)
