"""Reads Discord's messages as Incoming, and what they have in common with interactions."""

import asyncio
import re
from typing import Any

import aiohttp
import discord

from bot.messages.incoming import MAX_UPLOAD_BYTES, Incoming, Place, Reaction, Sender
from bot.messages.message import File
from bot.messages.platform import Receiver
from bot.messages.rendering import as_typed
from config.strings import LANGUAGES, say

NAME = "discord"
DOWNLOAD_SECONDS = 30
# What a call to Discord may raise. OSError covers timeouts.
FAILURES = (discord.DiscordException, aiohttp.ClientError, OSError)
# Discord never delivers an event again, so the person has to. The chat's language cannot be looked up.
NOT_RECEIVED = "\n".join(say(language, "platforms.not_received") for language in LANGUAGES)


def place_of(channel: Any) -> Place:
    """A thread is part of its channel. A forum's post stands alone, since a forum takes no messages."""
    if isinstance(channel, discord.Thread) and not isinstance(channel.parent, discord.ForumChannel):
        if not channel.parent:
            return Place(NAME, str(channel.parent_id), private=False)
        channel = channel.parent
    if not channel.guild:
        return Place(NAME, str(channel.id), private=True)
    return Place(NAME, str(channel.id), False, f"{channel.guild.name} #{channel.name}".strip())


def sender_of(user: discord.User | discord.Member, locale: str = "") -> Sender:
    return Sender(f"{NAME}:{user.id}", user.display_name, locale)


def runs_channel(permissions: discord.Permissions) -> bool:
    return permissions.administrator or permissions.manage_guild or permissions.manage_channels


def origin_of(channel: Any, permissions: discord.Permissions) -> dict[str, str]:
    return {"channel": str(channel.id), "admin": "yes" if runs_channel(permissions) else "no"}


def is_for_bot(message: discord.Message, bot: int) -> bool:
    """Without the privileged intent, only these have any text. A reply mentions the bot if its ping is on."""
    if message.author.bot or message.is_system():
        return False
    return not message.guild or any(user.id == bot for user in message.mentions)


def from_message(message: discord.Message, channel: Any, bot: int) -> Incoming:
    text = as_typed(re.sub(rf"<@!?{bot}>[,:，：]?", "", message.content))
    reply_to = ""
    if message.type is discord.MessageType.reply and message.reference:
        replied = message.reference.resolved
        if not isinstance(replied, discord.Message) or replied.author.id == bot:
            reply_to = str(message.reference.message_id)
    elif isinstance(channel, discord.Thread):
        reply_to = str(channel.id)  # A thread has the id of the message that it was opened on.
    origin = {"channel": str(channel.id)}
    if isinstance(message.author, discord.Member):  # A message read from the history comes without roles.
        origin = origin_of(channel, _permissions(channel, message.author))
    return Incoming(
        place_of(channel),
        # Only an interaction tells the app's language.
        sender_of(message.author, "zh" if re.search("[一-鿿]", text) else ""),
        key=str(message.id),
        text=text or ("/help" if message.content and not message.attachments else ""),
        reply_to=reply_to,
        origin=origin | {"message": str(message.id)},
    )


def from_reaction(event: discord.RawReactionActionEvent, client: discord.Client) -> Reaction:
    channel = client.get_channel(event.channel_id)
    place = place_of(channel) if channel else Place(NAME, str(event.channel_id), private=not event.guild_id)
    sender, is_added = Sender(f"{NAME}:{event.user_id}"), event.event_type == "REACTION_ADD"
    origin = {"channel": str(event.channel_id)}
    return Reaction(place, sender, str(event.message_id), str(event.emoji), is_added, origin=origin)


async def attach(incoming: Incoming, files: list[Any], client: discord.Client, receiver: Receiver) -> None:
    """`files` are attachments as Discord's JSON gives them. A stranger's are never downloaded."""
    if not files or not await receiver.admits(incoming.place, incoming.sender):
        return
    if sum(file["size"] for file in files) > MAX_UPLOAD_BYTES:
        incoming.trouble = "platforms.upload_too_big"
        return
    try:
        async with asyncio.timeout(DOWNLOAD_SECONDS):
            incoming.uploads = [File(f["filename"], await client.http.get_from_cdn(f["url"])) for f in files]
    except FAILURES:
        incoming.trouble = "platforms.upload_failed"


def _permissions(channel: Any, member: Any) -> discord.Permissions:
    orphan = isinstance(channel, discord.Thread) and not channel.parent
    permissions: discord.Permissions = member.guild_permissions if orphan else channel.permissions_for(member)
    return permissions
