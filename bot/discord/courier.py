"""Sends one part of a message to Discord, and says what a failure means."""

import asyncio
import io
from contextlib import suppress
from typing import Any

import aiohttp
import discord

from bot.discord import layout
from bot.discord.events import FAILURES
from bot.discord.waiting import Waiting
from bot.message import Message
from bot.platform import ChatGone, Delivery, OutcomeUnknown, Rejected, Sent, TryLater
from bot.rates import Pace

# Outlasts the library's own retries, and ends while Discord still remembers the nonce.
ANSWER_SECONDS = 45
LONGEST_LIBRARY_WAIT = 30.0


class Courier:
    def __init__(self, client: discord.Client, waiting: Waiting) -> None:
        self._client = client
        self._waiting = waiting
        # The library keeps to each channel's limit. This keeps under the 50 a second for the whole bot.
        self._pace = Pace(40)

    async def send(self, message: Message, delivery: Delivery) -> Sent:
        try:
            async with self._pace, asyncio.timeout(ANSWER_SECONDS):
                sent = await self._deliver(message, delivery)
        except FAILURES as error:
            raise _meaning(error) from None
        await self._waiting.clear_placeholder(delivery.origin)
        return Sent(str(sent.id), "" if sent.flags.ephemeral else sent.jump_url)

    async def _deliver(self, message: Message, delivery: Delivery) -> discord.Message:
        interaction = self._waiting.get(delivery.origin)
        with suppress(discord.NotFound):  # What was pressed is deleted, or the interaction has lapsed.
            if message.replaces and "pressed" in delivery.origin and not (delivery.part or message.file):
                return await self._edit(message, delivery, interaction)
            if interaction and interaction.guild_id and message.personal:
                return await self._whisper(message, delivery, interaction)
        channel = delivery.origin.get("channel", delivery.address)
        try:
            return await self._post(message, delivery, channel)
        except (discord.Forbidden, discord.NotFound) as error:
            # A slash command works even where the bot may not write.
            if interaction:
                return await self._whisper(message, delivery, interaction)
            if channel != delivery.address:
                raise Rejected(f"the thread is closed to the bot: {error.text}") from None
            raise

    async def _post(self, message: Message, delivery: Delivery, channel_id: str) -> discord.Message:
        channel = self._channel(channel_id)
        first = not delivery.part
        body = _body(message, delivery, channel, delivery.origin.get("byline", "") if first else "")
        if first and channel.guild and (asked := delivery.origin.get("message")):
            body["reference"] = discord.MessageReference(
                message_id=int(asked), channel_id=channel.id, fail_if_not_exists=False
            )
        sent: discord.Message = await channel.send(
            **body, files=_files(message), nonce=delivery.key, silent=not first
        )
        return sent

    async def _whisper(
        self, message: Message, delivery: Delivery, interaction: discord.Interaction
    ) -> discord.Message:
        body = _body(message, delivery, interaction.channel)
        sent: discord.Message = await interaction.followup.send(
            **body, files=_files(message), ephemeral=True, wait=True
        )
        self._waiting.take_placeholder(delivery.origin)  # The first follow-up takes its place.
        return sent

    async def _edit(
        self, message: Message, delivery: Delivery, interaction: discord.Interaction | None
    ) -> discord.Message:
        channel = self._channel(delivery.origin["channel"])
        body = _body(message, delivery, channel)
        if interaction:  # The only way to a message that one person alone sees.
            return await interaction.edit_original_response(**body)
        edited: discord.Message = await channel.get_partial_message(int(delivery.origin["pressed"])).edit(
            **body
        )
        return edited

    def _channel(self, id: str) -> Any:
        return self._client.get_channel(int(id)) or self._client.get_partial_messageable(int(id))


def _body(message: Message, delivery: Delivery, channel: Any, byline: str = "") -> dict[str, Any]:
    drawn = layout.lay_out(message, byline)
    buttons = layout.view(message, delivery.language, private=not channel.guild)
    return {"content": drawn.content, "embeds": drawn.embeds(), "view": buttons}


def _files(message: Message) -> list[discord.File]:
    return [discord.File(io.BytesIO(message.file.content), message.file.name)] if message.file else []


def _meaning(error: Exception) -> Exception:
    if isinstance(error, discord.RateLimited):
        return TryLater(error.retry_after)
    if isinstance(error, discord.Forbidden | discord.NotFound):
        return ChatGone(error.text)
    if isinstance(error, discord.HTTPException):
        passing = error.status >= 500 or error.status in (401, 429)
        return TryLater() if passing else Rejected(error.text)
    return TryLater() if isinstance(error, aiohttp.ClientConnectorError) else OutcomeUnknown()
