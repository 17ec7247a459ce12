"""Polls Telegram, and confirms an update only after the receiver has stored it.

The library's own updater confirms updates before they are handled, so a crash would lose a question.
"""

import asyncio
import logging
from contextlib import suppress

import telegram
from telegram.error import Conflict, InvalidToken, TelegramError

from bot.channels.telegram import updates
from bot.channels.telegram.callback_queries import CallbackQueries
from bot.channels.telegram.errors import meaning
from bot.messages.incoming import MAX_UPLOAD_BYTES, Incoming
from bot.messages.message import File
from bot.messages.platform import Receiver, TryLater
from storage.database import explain_failure

log = logging.getLogger(__name__)

POLL_SECONDS = 30
LONGEST_PAUSE = 30
DOWNLOAD_SECONDS = 30
KINDS = (
    telegram.Update.MESSAGE,
    telegram.Update.CALLBACK_QUERY,
    telegram.Update.MY_CHAT_MEMBER,
    telegram.Update.MESSAGE_REACTION,
)


class Listener:
    def __init__(self, bot: telegram.Bot, receiver: Receiver, presses: CallbackQueries) -> None:
        self._bot = bot
        self._receiver = receiver
        self._presses = presses

    async def run(self) -> None:
        offset: int | None = None
        failures = 0
        while True:
            try:
                batch = await self._bot.get_updates(offset, timeout=POLL_SECONDS, allowed_updates=KINDS)
                # Once it has confirmed, an offset is dropped: after an idle week ids may restart lower.
                offset = None
                for update in batch:
                    await self._take_or_skip(update)
                    offset = update.update_id + 1
                failures = 0
            except Exception as error:
                if not failures:
                    _report(error)
                asked = meaning(error) if isinstance(error, TelegramError) else None
                backoff = min(0.5 * 2 ** min(failures, 10), LONGEST_PAUSE)
                failures += 1
                await asyncio.sleep((isinstance(asked, TryLater) and asked.seconds) or backoff)

    async def _take_or_skip(self, update: telegram.Update) -> None:
        """A full disk or a locked database passes. A fault in one update must not dam all that follow."""
        try:
            await self._take(update)
        except Exception as error:
            if explain_failure(error):
                raise
            log.exception("Skipped a Telegram message that could not be read")

    async def _take(self, update: telegram.Update) -> None:
        if query := update.callback_query:
            self._presses.acknowledge_soon(query.id)
            if incoming := updates.from_press(query):
                await self._receiver.receive(incoming)
        elif change := update.my_chat_member:
            is_out = change.new_chat_member.status in (telegram.ChatMember.LEFT, telegram.ChatMember.BANNED)
            tell = self._receiver.left if is_out else self._receiver.returned
            await tell(updates.place_of(change.chat))
        elif reacted := update.message_reaction:
            for reaction in updates.from_reaction(reacted, update.update_id):
                await self._receiver.react(reaction)
        elif message := update.message:
            await self._take_message(message)

    async def _take_message(self, message: telegram.Message) -> None:
        if message.migrate_to_chat_id or message.migrate_from_chat_id:
            # Both the old chat and the new one say so, in either order.
            old = message.migrate_from_chat_id or message.chat_id
            new = message.migrate_to_chat_id or message.chat_id
            await self._receiver.moved(updates.NAME, str(old), str(new))
        elif incoming := updates.from_message(message, self._bot.bot):
            document = updates.document_of(message, incoming.text)
            if document and await self._receiver.admits(incoming.place, incoming.sender):
                await _attach(document, incoming)
            await self._receiver.receive(incoming)


async def _attach(document: telegram.Document, incoming: Incoming) -> None:
    if (document.file_size or 0) > MAX_UPLOAD_BYTES:
        incoming.trouble = "platforms.upload_too_big"
        return
    with suppress(TelegramError, TimeoutError):
        async with asyncio.timeout(DOWNLOAD_SECONDS):
            content = await (await document.get_file()).download_as_bytearray()
        incoming.uploads.append(File(document.file_name or "upload", bytes(content)))
        return
    incoming.trouble = "platforms.upload_failed"


def _report(error: Exception) -> None:
    if isinstance(error, Conflict):
        log.error("Another program is using this Telegram token. Stop it, or give each its own bot.")
    elif isinstance(error, InvalidToken):
        log.error("Telegram no longer accepts the token. Set a new one and restart.")
    elif isinstance(error, TelegramError):
        log.warning("Telegram cannot be reached (%s). Still trying.", error.message)
    else:
        log.error("A Telegram message could not be stored. It will be fetched again.", exc_info=error)
