"""Reads Telegram's messages, button presses and reactions."""

import re

import telegram
from telegram.constants import ChatType, MessageEntityType

from bot.commands.catalogue import COMMANDS
from bot.messages.incoming import Incoming, Place, Reaction, Sender
from bot.messages.rendering import as_typed

NAME = "telegram"
_COMMAND = re.compile(r"/(\w+)(?:@(\w+))?", re.ASCII)
_QUOTES: list[str | None] = [MessageEntityType.BLOCKQUOTE, MessageEntityType.EXPANDABLE_BLOCKQUOTE]


def place_of(chat: telegram.Chat | telegram.ChatFullInfo, topic: int | None = None) -> Place:
    address = f"{chat.id}/{topic}" if topic else str(chat.id)
    return Place(NAME, address, chat.type == ChatType.PRIVATE, chat.effective_name or "")


def read_address(address: str) -> tuple[int, int | None]:
    chat, _, topic = address.partition("/")
    return int(chat), int(topic) if topic else None


def from_message(message: telegram.Message, bot: telegram.User) -> Incoming | None:
    """None if it is not for this bot. An admin bot is sent everything that a group says."""
    sender = _sender(message)
    text, quote = _text_and_quote(message)
    if not sender or not (text or quote or message.document):
        return None
    replied = _replied(message)
    reply_to = str(replied.id) if replied and replied.from_user and replied.from_user.id == bot.id else ""
    addressed = message.chat.type == ChatType.PRIVATE or bool(reply_to)
    if command := _COMMAND.match(text):
        ours = command[2].lower() == str(bot.username).lower() if command[2] else None
        if ours is False or not (ours or addressed or command[1].lower() in COMMANDS):
            return None
        text = f"/{command[1]}{text[command.end() :]}"
    else:
        text, mentions = re.subn(rf"@{bot.username}\b[,:，：]?", "", text, flags=re.IGNORECASE | re.ASCII)
        if not (addressed or mentions):
            return None
    return Incoming(
        _place(message),
        sender,
        key=f"{bot.id}:{message.chat_id}:{message.id}",
        text=text.strip() or ("" if quote or message.document else "/help"),
        reply_to=reply_to,
        quote=quote,
        origin={"message": str(message.id)},
    )


def from_press(query: telegram.CallbackQuery) -> Incoming | None:
    message = query.message
    if not (query.data and message):
        return None
    return Incoming(
        _place(message) if isinstance(message, telegram.Message) else place_of(message.chat),
        _person(query.from_user),
        key=query.id,
        text=f"/{query.data}",
        reply_to=str(message.message_id),
        pressed=True,
        origin={"pressed": str(message.message_id), "query": query.id},
    )


def from_reaction(change: telegram.MessageReactionUpdated, update_id: int) -> list[Reaction]:
    """What was taken off, then what was put on. A group sends these only to a bot that is its admin."""
    old, new = (
        {each.emoji for each in listed if isinstance(each, telegram.ReactionTypeEmoji)}
        for listed in (change.old_reaction, change.new_reaction)
    )
    # An anonymous admin reacts in the group's name.
    sender = (
        _person(change.user) if change.user else Sender(f"{NAME}:{(change.actor_chat or change.chat).id}")
    )
    key = f"{change.chat.id}:{change.message_id}:{update_id}"
    return [
        Reaction(place_of(change.chat), sender, str(change.message_id), emoji, emoji in new, key)
        for emoji in (*(old - new), *(new - old))
    ]


def document_of(message: telegram.Message, text: str) -> telegram.Document | None:
    """Privacy mode hides a file sent to a group, so a command may also reply to one."""
    name = _COMMAND.match(text)
    command = COMMANDS.get(name[1].lower()) if name else None
    replied = _replied(message)
    return message.document or (replied.document if replied and command and command.takes_files else None)


def _place(message: telegram.Message) -> Place:
    # Replies in a group without topics carry a thread id too.
    return place_of(message.chat, message.message_thread_id if message.is_topic_message else None)


def _replied(message: telegram.Message) -> telegram.Message | None:
    # In a topic, whatever is no reply points at the topic's opening message.
    replied = message.reply_to_message
    return None if replied and replied.forum_topic_created else replied


def _sender(message: telegram.Message) -> Sender | None:
    if message.is_automatic_forward:
        return None  # A channel's post, copied to its discussion group.
    if message.sender_chat:
        return Sender(f"{NAME}:{message.sender_chat.id}", message.sender_chat.effective_name or "")
    return _person(message.from_user) if message.from_user and not message.from_user.is_bot else None


def _person(user: telegram.User) -> Sender:
    return Sender(f"{NAME}:{user.id}", user.full_name, user.language_code or "")


def _text_and_quote(message: telegram.Message) -> tuple[str, str]:
    """The quote is the selection replied to, or else text formatted as a quote in the message itself."""
    text = message.text or message.caption or ""
    if message.forward_origin and not message.document:
        # Someone else's words ask for nothing. Their links are read, and otherwise they are a quote.
        links = " ".join(re.findall(r"https?://\S+", text))
        return (as_typed(links), "") if links else ("", as_typed(text))
    if message.quote:
        return as_typed(text), as_typed(message.quote.text)
    for quote in message.parse_entities(_QUOTES).values():
        if rest := as_typed(text.replace(quote, "", 1)):
            return rest, as_typed(quote)
    return as_typed(text), ""
