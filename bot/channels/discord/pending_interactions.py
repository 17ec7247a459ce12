"""The interactions that still await their reply.

They stay in memory, so that their tokens are never stored. After a restart the reply is an ordinary message.
"""

from contextlib import suppress

import discord

from bot.channels.discord.events import FAILURES


class PendingInteractions:
    def __init__(self) -> None:
        self._interactions: dict[str, discord.Interaction] = {}
        self._placeholders: set[str] = set()

    def add(self, interaction: discord.Interaction) -> None:
        while (
            self._interactions and self._interactions[oldest := next(iter(self._interactions))].is_expired()
        ):
            del self._interactions[oldest]
            self._placeholders.discard(oldest)
        self._interactions[str(interaction.id)] = interaction
        if interaction.response.type is discord.InteractionResponseType.deferred_channel_message:
            self._placeholders.add(str(interaction.id))

    def get(self, origin: dict[str, str]) -> discord.Interaction | None:
        interaction = self._interactions.get(origin.get("interaction", ""))
        return None if interaction is None or interaction.is_expired() else interaction

    def take_placeholder(self, origin: dict[str, str]) -> bool:
        """Whether "thinking…" was still showing."""
        showing = origin.get("interaction") in self._placeholders
        self._placeholders.discard(origin.get("interaction", ""))
        return showing

    async def clear_placeholder(self, origin: dict[str, str]) -> None:
        if (interaction := self.get(origin)) and self.take_placeholder(origin):
            with suppress(*FAILURES):
                await interaction.delete_original_response()
