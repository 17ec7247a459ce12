"""Answers button presses. Telegram spins the button until then, and takes one answer only."""

import asyncio
from contextlib import suppress

import telegram
from telegram.error import TelegramError

MAX_NOTE = 200
PATIENCE_SECONDS = 2


class CallbackQueries:
    """Holds the answer back for a moment, in case the reply is a note for the presser alone."""

    def __init__(self, bot: telegram.Bot) -> None:
        self._bot = bot
        self._held: dict[str, asyncio.Event] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def acknowledge_soon(self, query: str) -> None:
        released = self._held[query] = asyncio.Event()
        task = asyncio.create_task(self._acknowledge(query, released))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def acknowledge(self, query: str) -> None:
        if released := self._held.get(query):
            released.set()

    async def show_note(self, query: str, text: str) -> bool:
        """Whether the presser saw it."""
        if len(text) > MAX_NOTE or query not in self._held:
            return False
        self._held.pop(query).set()
        return await self._answer(query, text)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _acknowledge(self, query: str, released: asyncio.Event) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(released.wait(), PATIENCE_SECONDS)
        if self._held.pop(query, None):
            await self._answer(query, None)

    async def _answer(self, query: str, text: str | None) -> bool:
        try:
            return await self._bot.answer_callback_query(query, text, show_alert=bool(text))
        except TelegramError:
            return False
