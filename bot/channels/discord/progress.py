"""Progress on Discord: in a slash command's placeholder, or else in a silent message."""

import discord

from bot.channels.discord.pending_interactions import PendingInteractions
from bot.messages.incoming import Incoming


class DiscordProgress:
    def __init__(self, client: discord.Client, waiting: PendingInteractions, incoming: Incoming) -> None:
        self._waiting = waiting
        self._origin = incoming.origin
        self._channel = client.get_partial_messageable(int(incoming.origin["channel"]))
        # A press has no placeholder: its interaction stands for the message pressed.
        self._command = None if incoming.pressed else waiting.get(incoming.origin)
        self._line: discord.Message | None = None

    async def typing(self) -> None:
        if not self._command:
            await self._channel.typing()

    async def show(self, text: str) -> None:
        if self._command:
            await self._command.edit_original_response(content=text)
        elif self._line:
            await self._line.edit(content=text)
        else:
            self._line = await self._channel.send(text, silent=True)

    async def clear(self) -> None:
        if self._line:
            await self._line.delete()
        await self._waiting.clear_placeholder(self._origin)
