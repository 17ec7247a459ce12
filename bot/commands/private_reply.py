"""Replies that a group must not see."""

import secrets

from bot.commands.request import Request
from bot.delivery.splitting import split
from bot.messages.characters import in_characters_of
from bot.messages.incoming import Place
from bot.messages.message import Message
from bot.messages.platform import ChatGone, Delivery, OutcomeUnknown, Rejected, TryLater
from config.errors import DaybriefError
from storage.queries.messaging import chats


def in_private(request: Request, message: Message) -> Message:
    """What to reply. From a group, the message goes straight to the asker, and is never in the outbox."""
    if request.private:
        return message
    connected = request.connected
    platform = connected.chat_platform(request.chat.platform)
    place = connected.wait_for(platform.find_private(request.person))
    if place is None or _is_a_group(request, place):
        raise DaybriefError("feeds.cannot_send_in_private")
    parts = split(in_characters_of(request.chat, message), lambda part: platform.fits(part, place.address))
    try:
        for number, part in enumerate(parts):
            delivery = Delivery(place.address, request.chat.language, secrets.token_hex(8), number, {})
            connected.wait_for(platform.send(part, delivery))
    except (ChatGone, OutcomeUnknown, Rejected, TryLater, TimeoutError) as error:
        raise DaybriefError("feeds.cannot_send_in_private") from error
    return Message.of(request.say("feeds.sent_in_private"), personal=True)


def _is_a_group(request: Request, place: Place) -> bool:
    """An anonymous admin writes under the group's own id."""
    with request.app.db.read() as session:
        return any(not chat.private for chat in chats.with_topics(session, place.platform, place.address))
