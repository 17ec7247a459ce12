"""Progress on Telegram: a silent message that is edited, and then deleted."""

import telegram
from telegram.constants import ChatAction

from bot.channels.telegram.updates import read_address


class TelegramProgress:
    def __init__(self, bot: telegram.Bot, address: str) -> None:
        self._bot = bot
        self._chat, self._topic = read_address(address)
        self._line: telegram.Message | None = None

    async def typing(self) -> None:
        await self._bot.send_chat_action(self._chat, ChatAction.TYPING, self._topic)

    async def show(self, text: str) -> None:
        if self._line:
            await self._line.edit_text(text)
        else:
            self._line = await self._bot.send_message(
                self._chat, text, message_thread_id=self._topic, disable_notification=True
            )

    async def clear(self) -> None:
        if self._line:
            await self._line.delete()
