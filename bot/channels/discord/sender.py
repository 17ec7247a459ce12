"""Sends one part of a message to Discord, and says what a failure means."""

import asyncio
import io
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

import aiohttp
import discord

from bot.channels.discord import layout
from bot.channels.discord.events import FAILURES
from bot.channels.discord.pending_interactions import PendingInteractions
from bot.delivery.pacing import Pace
from bot.messages.message import Message
from bot.messages.platform import ChatGone, Delivery, OutcomeUnknown, Rejected, Sent, ServerError, TryLater

# Outlasts the library's own retries, and ends while Discord still remembers the nonce.
ANSWER_SECONDS = 45
LONGEST_LIBRARY_WAIT = 30.0
PLAIN_TEXT_SECONDS = 600  # How long a chat gets plain text after it was seen to take no embeds.
MISSING_PERMISSIONS = 50013


class _EmbedsRefused(Exception):
    """Without Embed Links, Discord refuses a message of embeds alone, and strips them from any other."""


class DiscordSender:
    def __init__(self, client: discord.Client, waiting: PendingInteractions) -> None:
        self._client = client
        self._waiting = waiting
        # The library keeps to each channel's limit. This keeps under the 50 a second for the whole bot.
        self._pace = Pace(40)
        self._plain_until: dict[str, float] = {}

    def may_embed(self, address: str) -> bool:
        is_allowed = _permissions(self._channel(address)).embed_links
        return is_allowed and time.monotonic() >= self._plain_until.get(address, 0)

    async def send(self, message: Message, delivery: Delivery) -> Sent:
        try:
            async with self._pace, asyncio.timeout(ANSWER_SECONDS):
                sent = await self._deliver(message, delivery)
        except _EmbedsRefused:
            # The permissions were unknown or out of date. The outbox splits the part to fit plain text.
            self._plain_until[delivery.address] = time.monotonic() + PLAIN_TEXT_SECONDS
            raise TryLater from None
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
        if message.personal and "asker" in delivery.origin:
            return await self._send_direct(message, delivery)
        channel = delivery.origin.get("channel", delivery.address)
        try:
            return await self._post(message, delivery, channel)
        except (discord.Forbidden, discord.NotFound) as error:
            # A slash command works even where the bot may not write.
            if interaction:
                return await self._whisper(message, delivery, interaction)
            if channel != delivery.address:
                raise Rejected(f"the thread is closed to the bot: {error.text}") from None
            if message.file and error.code == MISSING_PERMISSIONS:
                raise Rejected("the bot lacks the Attach Files permission") from None
            raise

    async def _send_direct(self, message: Message, delivery: Delivery) -> discord.Message:
        """For a personal reply whose interaction is gone. Its buttons would act on the wrong chat."""
        blocks = [replace(block, buttons=[]) for block in message.blocks]
        bare = replace(message, blocks=blocks, buttons=[], askable=False, awaits="")
        try:
            direct = await self._client.create_dm(discord.Object(delivery.origin["asker"]))
            return await self._post(bare, delivery, str(direct.id))
        except (discord.Forbidden, discord.NotFound) as error:
            raise Rejected(f"the asker takes no direct messages: {error.text}") from None

    async def _post(self, message: Message, delivery: Delivery, channel_id: str) -> discord.Message:
        channel = self._channel(channel_id)
        first = not delivery.part
        body = self._body(message, delivery, channel, delivery.origin.get("byline", "") if first else "")
        may_reply = channel.guild and _permissions(channel).read_message_history
        if first and may_reply and (asked := delivery.origin.get("message")):
            body["reference"] = discord.MessageReference(
                message_id=int(asked), channel_id=channel.id, fail_if_not_exists=False
            )
        # Under the nonce of a try that lost its embeds, Discord would answer with that try.
        nonce = delivery.key if body["embeds"] else f"t{delivery.key[1:]}"
        try:
            sent: discord.Message = await channel.send(
                **body, files=_files(message), nonce=nonce, silent=not first
            )
        except discord.Forbidden as error:
            if body["embeds"] and error.code == MISSING_PERMISSIONS and _permissions(channel).send_messages:
                raise _EmbedsRefused from None
            raise
        if body["embeds"] and not sent.embeds:
            with suppress(*FAILURES):
                await sent.delete()
            raise _EmbedsRefused
        return sent

    async def _whisper(
        self, message: Message, delivery: Delivery, interaction: discord.Interaction
    ) -> discord.Message:
        body = self._body(message, delivery, interaction.channel)
        sent: discord.Message = await interaction.followup.send(
            **body, files=_files(message), ephemeral=True, wait=True
        )
        self._waiting.take_placeholder(delivery.origin)  # The first follow-up takes its place.
        return sent

    async def _edit(
        self, message: Message, delivery: Delivery, interaction: discord.Interaction | None
    ) -> discord.Message:
        channel = self._channel(delivery.origin["channel"])
        body = self._body(message, delivery, channel)
        edited: discord.Message
        if interaction:  # The only way to a message that one person alone sees.
            edited = await interaction.edit_original_response(**body)
        else:
            edited = await channel.get_partial_message(int(delivery.origin["pressed"])).edit(**body)
        if body["embeds"] and not edited.embeds:
            raise _EmbedsRefused
        return edited

    def _channel(self, id: str) -> Any:
        return self._client.get_channel(int(id)) or self._client.get_partial_messageable(int(id))

    def _body(self, message: Message, delivery: Delivery, channel: Any, byline: str = "") -> dict[str, Any]:
        embeds = self.may_embed(delivery.address)
        if not embeds and not layout.fits(message, embeds) and layout.fits(message):
            raise TryLater  # The permission went after the outbox had measured it.
        drawn = layout.lay_out(message, byline, embeds)
        buttons = layout.view(message, delivery.language, private=not channel.guild)
        return {"content": drawn.content, "embeds": drawn.embeds(delivery.language), "view": buttons}


def _permissions(channel: Any) -> discord.Permissions:
    """The bot's own, or all where they are not known, as in a direct message or an archived thread."""
    holder = channel.parent if isinstance(channel, discord.Thread) else channel
    if not isinstance(holder, discord.abc.GuildChannel) or not holder.guild.me:
        return discord.Permissions.all()
    return holder.permissions_for(holder.guild.me)


def _files(message: Message) -> list[discord.File]:
    return [discord.File(io.BytesIO(message.file.content), message.file.name)] if message.file else []


def _meaning(error: Exception) -> Exception:
    if isinstance(error, discord.RateLimited):
        return TryLater(error.retry_after)
    if isinstance(error, discord.Forbidden | discord.NotFound):
        return ChatGone(error.text)
    if isinstance(error, discord.HTTPException):
        if error.status >= 500:
            return ServerError()
        return TryLater() if error.status in (401, 429) else Rejected(error.text)
    return TryLater() if isinstance(error, aiohttp.ClientConnectorError) else OutcomeUnknown()
