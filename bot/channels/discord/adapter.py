"""Discord, as the service sees it."""

import asyncio
import logging
import re
from contextlib import suppress
from typing import Any

import discord
import yarl

from bot.channels.discord import events, layout, slash_commands
from bot.channels.discord.interactions import Interactions
from bot.channels.discord.missed_messages import missed_messages
from bot.channels.discord.pending_interactions import PendingInteractions
from bot.channels.discord.progress import DiscordProgress
from bot.channels.discord.proxy import connector_for
from bot.channels.discord.sender import LONGEST_LIBRARY_WAIT, DiscordSender
from bot.delivery.pacing import Pace
from bot.messages.incoming import Incoming, Place
from bot.messages.message import Message
from bot.messages.platform import Delivery, Receiver, Sent, TryLater
from config.errors import DaybriefError
from config.settings import Settings
from config.strings import say

log = logging.getLogger(__name__)

CONNECT_SECONDS = 60
INTENTS = discord.Intents(guilds=True, guild_messages=True, dm_messages=True, reactions=True)
PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,  # For /export.
    read_message_history=True,  # For replying.
)


class Discord:
    name = events.NAME
    repeats_are_safe = True

    def __init__(self, settings: Settings, receiver: Receiver) -> None:
        self._settings = settings
        self._receiver = receiver
        self._connection: asyncio.Task[None] | None = None
        self._new_client()

    async def start(self) -> None:
        client = self._client
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                await _log_in(client, self._settings)
                await client.http.bulk_upsert_global_commands(self._id, slash_commands.definitions())
                if self._settings.discord_api_url:
                    _, gateway, _ = await client.http.get_bot_gateway()
                    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway)
                self._connection = asyncio.create_task(client.connect())
                self._connection.add_done_callback(_report_end)
                await client.wait_until_ready()
        except (DaybriefError, *events.FAILURES) as error:
            await self.stop()
            self._new_client()  # A closed client cannot be opened again.
            if isinstance(error, DaybriefError):
                raise
            if isinstance(error, discord.HTTPException):
                log.warning("Discord refused to connect: %s", error)
            raise TryLater from None
        if not client.guilds:
            log.warning("The Discord bot is in no server yet. Add it with %s", self._invite_link())
        await self._catch_up()

    async def stop(self) -> None:
        if self._connection:
            self._connection.cancel()
        await self._client.close()

    def invitation(self, code: str, language: str) -> str:
        return say(language, "platforms.discord_invitation", link=self._invite_link(), code=code)

    def fits(self, message: Message, address: str) -> bool:
        return layout.fits(message, self._sender.may_embed(address))

    async def send(self, message: Message, delivery: Delivery) -> Sent:
        if self._client.is_closed():
            raise TryLater
        return await self._sender.send(message, delivery)

    async def is_admin(self, address: str, person: str, origin: dict[str, str]) -> bool:
        if "admin" in origin:
            return origin["admin"] == "yes"
        platform, _, user = person.partition(":")
        channel: Any = self._client.get_channel(int(address))
        if platform != self.name or not (channel and channel.guild):
            return False
        try:
            return events.runs_channel(channel.permissions_for(await channel.guild.fetch_member(int(user))))
        except events.FAILURES:
            return False

    async def find_channel(self, name: str) -> Place | None:
        match = re.fullmatch(r"(?:<#|https://[\w.]+/channels/\d+/)?(\d{15,20})>?", name.strip(), re.ASCII)
        channel = self._client.get_channel(int(match[1])) if match else None
        if (
            isinstance(channel, discord.TextChannel)
            and channel.permissions_for(channel.guild.me).send_messages
        ):
            return events.place_of(channel)
        return None

    async def find_private(self, person: str) -> Place | None:
        try:
            return events.place_of(await self._client.create_dm(discord.Object(person.partition(":")[2])))
        except events.FAILURES:
            return None

    def progress_indicator(self, incoming: Incoming) -> DiscordProgress:
        return DiscordProgress(self._client, self._waiting, incoming)

    @property
    def _id(self) -> int:
        return self._client.application_id or 0

    def _invite_link(self) -> str:
        return discord.utils.oauth_url(self._id, permissions=PERMISSIONS)

    async def _catch_up(self) -> None:
        pace = Pace(20)  # A direct message takes two requests.

        async def read(address: str) -> None:
            async with pace:
                missed = await missed_messages(self._client, address)
            for message in missed:
                with suppress(*events.FAILURES):
                    await self.on_message(message)

        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                await asyncio.gather(*map(read, await self._receiver.addresses(self.name)))
        except Exception:
            log.exception("Not every Discord message that came while the bot was down could be read")

    def _new_client(self) -> None:
        self._client = _client(self._settings)
        self._waiting = PendingInteractions()
        self._sender = DiscordSender(self._client, self._waiting)
        self._interactions = Interactions(self._client, self._receiver, self._waiting)
        self._client.event(self.on_message)
        self._client.event(self.on_interaction)
        self._client.event(self.on_raw_reaction_add)
        self._client.event(self.on_raw_reaction_remove)
        self._client.event(self.on_guild_channel_update)

    async def on_guild_channel_update(self, before: Any, after: Any) -> None:
        could, can = (each.permissions_for(after.guild.me).send_messages for each in (before, after))
        if can and not could:
            await self._receiver.returned(events.place_of(after))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        await self._interactions.take(interaction)

    async def on_raw_reaction_add(self, event: discord.RawReactionActionEvent) -> None:
        # Only an added reaction says whose message it is on, and whether a bot put it there.
        is_ours = self._client.user and event.message_author_id in (None, self._client.user.id)
        if is_ours and not (event.member and event.member.bot):
            await self._receiver.react(events.from_reaction(event, self._client))

    async def on_raw_reaction_remove(self, event: discord.RawReactionActionEvent) -> None:
        await self._receiver.react(events.from_reaction(event, self._client))

    async def on_message(self, message: discord.Message) -> None:
        bot = self._client.user.id if self._client.user else 0
        if not events.is_for_bot(message, bot):
            return
        channel: Any = message.channel
        if message.guild and isinstance(channel, discord.PartialMessageable):
            channel = await self._client.fetch_channel(channel.id)  # A thread that had been archived.
        incoming = events.from_message(message, channel, bot)
        # A screenshot beside a question is no list of feeds.
        files = [file.to_dict() for file in message.attachments if not file.width]
        await events.attach(incoming, files, self._client, self._receiver)
        try:
            await self._receiver.receive(incoming)
        except Exception:
            log.exception("A Discord message could not be stored")
            await channel.send(events.NOT_RECEIVED)


async def check_token(settings: Settings) -> str:
    """The bot's name. Receives nothing, so it is safe beside a running service."""
    async with _client(settings) as client:
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                await _log_in(client, settings)
        except events.FAILURES as error:
            raise DaybriefError("platforms.discord_unreachable", reason=str(error) or "timeout") from None
        return str(client.user)


def _client(settings: Settings) -> discord.Client:
    # At debug level the library logs whole events, with their tokens.
    logging.getLogger("discord").setLevel(logging.WARNING)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    if server := settings.discord_api_url:
        discord.http.Route.BASE = server.rstrip("/").removesuffix("/api/v10") + "/api/v10"
    return discord.Client(
        intents=INTENTS,
        allowed_mentions=discord.AllowedMentions.none(),
        max_messages=None,
        max_ratelimit_timeout=LONGEST_LIBRARY_WAIT,
        guild_ready_timeout=0.05 if server else 2,
    )


async def _log_in(client: discord.Client, settings: Settings) -> None:
    token = settings.discord_token.get_secret_value().strip() if settings.discord_token else ""
    if not re.fullmatch(r"[\w.-]+", token, re.ASCII):
        raise DaybriefError("platforms.discord_bad_token")
    client.http.connector = connector_for(discord.http.Route.BASE)
    try:
        await client.login(token)
    except discord.LoginFailure:
        raise DaybriefError("platforms.discord_bad_token") from None


def _report_end(connection: asyncio.Task[None]) -> None:
    if not connection.cancelled() and (error := connection.exception()):
        log.error("Discord closed the connection for good (%s). Check the token and restart.", error)
