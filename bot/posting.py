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
    sent.queue(session, chat.id, split(message, platform.fits), origin)


def send_elsewhere(room: Newsroom, session: Session, reply: Reply, language: str) -> Message:
    """Queues a briefing for the chat that `--chat` named, and returns what to tell the asker."""
    if reply.about.platform not in room.part(Switchboard).platforms:
        return Message.of(say(language, "chats.cannot_deliver", chat=reply.about.label), failed=True)
    post(room, session, reply.about, reply.message)
    return Message.of(say(language, "chats.sent_to", chat=reply.about.label), data=reply.message.data)
