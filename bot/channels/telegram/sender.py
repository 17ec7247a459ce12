"""Sends one part of a message to Telegram, at a pace that stays under its flood limits."""

import asyncio
from dataclasses import dataclass, replace
from typing import Any

import telegram
from aiolimiter import AsyncLimiter
from telegram.constants import ChatType, ParseMode
from telegram.error import BadRequest, TelegramError

from bot.channels.telegram import markup
from bot.channels.telegram.callback_queries import CallbackQueries
from bot.channels.telegram.errors import meaning
from bot.channels.telegram.updates import read_address
from bot.delivery.pacing import Pace
from bot.messages.message import Line, Message
from bot.messages.platform import Delivery, OutcomeUnknown, Sent, TryLater
from config.strings import say

NO_PREVIEW = telegram.LinkPreviewOptions(is_disabled=True)
# A chat takes a short burst, and then about one message a second.
QUICK_PARTS, PART_SECONDS = 3, 2


@dataclass(frozen=True)
class Group:
    is_channel: bool
    pace: AsyncLimiter


class TelegramSender:
    def __init__(self, bot: telegram.Bot, presses: CallbackQueries) -> None:
        self._bot = bot
        self._presses = presses
        self._pace = Pace(25)  # Telegram takes 30, and progress lines need some.
        self._groups: dict[int, Group] = {}

    async def send(self, message: Message, delivery: Delivery) -> Sent:
        chat, _ = read_address(delivery.address)
        group = await self._group(chat) if chat < 0 else None
        if query := delivery.origin.get("query"):
            if group and _is_note(message) and await self._presses.show_note(query, message.text()):
                return Sent(f"note-{query}")
            self._presses.acknowledge(query)
        if delivery.part >= QUICK_PARTS:
            await asyncio.sleep(PART_SECONDS)
        # The first part of a reply does not wait. Should it meet the limit, Telegram says for how long.
        if group and (delivery.part or not delivery.origin):
            await group.pace.acquire()
        try:
            async with self._pace:
                edited = await self._edit(message, delivery, group)
                return edited or await self._post(message, delivery, group)
        except TelegramError as error:
            raise meaning(error) from None

    async def _group(self, chat: int) -> Group:
        if chat not in self._groups:
            try:
                kind = (await self._bot.get_chat(chat)).type
            except TelegramError as error:
                failure = meaning(error)
                raise (TryLater() if isinstance(failure, OutcomeUnknown) else failure) from None
            self._groups[chat] = Group(kind == ChatType.CHANNEL, AsyncLimiter(20, 60))
        return self._groups[chat]

    async def _edit(self, message: Message, delivery: Delivery, group: Group | None) -> Sent | None:
        pressed = delivery.origin.get("pressed")
        if not (pressed and message.replaces) or delivery.part or message.file:
            return None
        try:
            await self._bot.edit_message_text(
                _text(message, delivery, group),
                read_address(delivery.address)[0],
                int(pressed),
                parse_mode=ParseMode.HTML,
                reply_markup=markup.keyboard(message),
                link_preview_options=NO_PREVIEW,
            )
        except BadRequest as error:
            if "not modified" not in error.message:
                return None  # It is deleted or has no text, so the reply goes out as a new message.
        return Sent(pressed)

    async def _post(self, message: Message, delivery: Delivery, group: Group | None) -> Sent:
        chat, topic = read_address(delivery.address)
        asked = delivery.origin.get("message") if group else None
        message = _for_subscribers(message) if group and group.is_channel else message
        buttons = markup.keyboard(message)
        common: dict[str, Any] = {
            "message_thread_id": topic,
            "parse_mode": ParseMode.HTML,
            "disable_notification": delivery.part > 0,
            "reply_markup": buttons,
        }
        if asked and not delivery.part:
            common["reply_parameters"] = telegram.ReplyParameters(
                int(asked), allow_sending_without_reply=True
            )
            if message.awaits and not buttons:
                common["reply_markup"] = telegram.ForceReply(selective=True)
        text = _text(message, delivery, group)
        if file := message.file:
            sent = await self._bot.send_document(chat, file.content, text, filename=file.name, **common)
        else:
            sent = await self._bot.send_message(chat, text, link_preview_options=NO_PREVIEW, **common)
        return Sent(str(sent.id), sent.link or "")


def _for_subscribers(message: Message) -> Message:
    """They cannot type a command, and the reply to a button that one of them pressed would go to them all."""
    blocks = [
        replace(b, lines=[*map(_no_command, b.lines)], folded=[*map(_no_command, b.folded)], buttons=[])
        for b in message.blocks
    ]
    return replace(message, blocks=blocks, buttons=[])


def _no_command(line: Line) -> Line:
    """Cuts "3 more stories did not fit: /latest" at its colon."""
    match line:
        case [*start, said, last] if last.style == "code" and last.text.startswith("/"):
            return [*start, replace(said, text=said.text.rstrip(":： "))]
    return line


def _is_note(message: Message) -> bool:
    """Whether a pop-up, which holds only plain text, can stand for it."""
    plain = all(
        not span.url for block in message.blocks for line in (block.title, *block.lines) for span in line
    )
    return message.personal and plain and not (message.file or message.awaits or markup.keyboard(message))


def _text(message: Message, delivery: Delivery, group: Group | None) -> str:
    text = markup.draw(message)
    if group and message.awaits:
        # Under privacy mode the bot hears replies only.
        return f"{text}\n\n{say(delivery.language, 'platforms.answer_by_reply')}"
    return text
