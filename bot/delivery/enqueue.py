"""Puts a message in the outbox, in the parts that its chat's platform takes."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlmodel import Session

from bot.delivery import receipts
from bot.delivery.copies import post_copies
from bot.delivery.splitting import split
from bot.messages.characters import in_characters_of
from bot.messages.connected import ConnectedPlatforms
from bot.messages.message import Message
from config.strings import say
from storage.queries.messaging import messages
from storage.queries.messaging.chats import TERMINAL_ID
from storage.queries.messaging.messages import NewsMark
from storage.tables.chats import Chat


@dataclass
class Reply:
    message: Message
    about: Chat  # The chat acted on.
    mark: NewsMark | None = None  # That chat's, from before the message was made.

    def is_stale(self, session: Session) -> bool:
        """Whether it carries news that another briefing may also carry."""
        if not (self.mark and receipts.has_receipts(self.message)):
            return False
        return self.mark.on_its_way or messages.news_mark(session, self.about.id) != self.mark


def post(
    connected: ConnectedPlatforms,
    session: Session,
    chat: Chat,
    message: Message,
    origin: Mapping[str, str] = {},
) -> None:
    platform, message = connected.platform(chat.platform), in_characters_of(chat, message)
    receipts.queue(session, chat.id, split(message, lambda part: platform.fits(part, chat.address)), origin)


def for_asker(connected: ConnectedPlatforms, session: Session, reply: Reply, asker: Chat) -> Message:
    """What the chat that asked is shown. A briefing for the chat that `--chat` named is queued there."""
    language, about = asker.language, reply.about
    if reply.is_stale(session):
        return Message.of(say(language, "chats.on_its_way"), failed=True, personal=True)
    if not receipts.has_receipts(reply.message):
        return reply.message
    if about.id != asker.id and about.platform not in connected.platforms:
        return Message.of(say(language, "chats.cannot_deliver", chat=about.label), failed=True)
    if about.id != TERMINAL_ID:  # The terminal's are queued once it has shown the news.
        post_copies(session, about, reply.message)
    if about.id == asker.id:
        return reply.message
    post(connected, session, about, reply.message)
    return Message.of(say(language, "chats.sent_to", chat=about.label), data=reply.message.data)
