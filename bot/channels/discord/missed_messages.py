"""Finds the messages that came while the bot was down, which Discord never delivers."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

import discord

from bot.channels.discord.events import FAILURES

OLDEST = timedelta(days=1)  # As long as Telegram keeps them.
MOST = 100  # One request.


async def missed_messages(client: discord.Client, address: str) -> list[discord.Message]:
    """Those since the bot last wrote there, oldest first. So read them before it writes again."""
    missed = []
    with suppress(*FAILURES):
        # Only the channel itself tells a direct message from an archived post of a forum.
        channel: Any = client.get_channel(int(address)) or await client.fetch_channel(int(address))
        async for message in channel.history(limit=MOST):
            if message.author == client.user or discord.utils.utcnow() - message.created_at > OLDEST:
                break
            missed.append(message)
    return missed[::-1]
