"""Telegram, as the service sees it."""

import asyncio
import logging
import re

import httpx
import telegram
from telegram.constants import ChatType
from telegram.error import InvalidToken, TelegramError
from telegram.request import HTTPXRequest

from bot.channels.telegram import markup, updates
from bot.channels.telegram.callback_queries import CallbackQueries
from bot.channels.telegram.listener import Listener
from bot.channels.telegram.progress import TelegramProgress
from bot.channels.telegram.sender import TelegramSender
from bot.commands.catalogue import chat_menu
from bot.commands.spec import Role
from bot.messages.incoming import Incoming, Place
from bot.messages.message import Message
from bot.messages.platform import Delivery, Receiver, Sent, TryLater
from config.errors import DaybriefError
from config.proxies import BadProxy, Proxies, proxy_url
from config.settings import Settings
from config.strings import LANGUAGES, say

log = logging.getLogger(__name__)

# Generous, since a send that times out has an unknown outcome.
ANSWER_SECONDS = 30
MENUS = (
    (telegram.BotCommandScopeDefault(), Role.OWNER),
    (telegram.BotCommandScopeAllGroupChats(), Role.MEMBER),
    (telegram.BotCommandScopeAllChatAdministrators(), Role.ADMIN),
)
_CHANNEL = re.compile(
    r"(?:(?:https?://)?t\.me/|@)?(?:c/(\d+)|(-\d+)|(?:s/)?([a-z]\w{3,31}))(?:/\d*)?", re.I | re.A
)


class Telegram:
    name = updates.NAME
    repeats_are_safe = False

    def __init__(self, settings: Settings, receiver: Receiver) -> None:
        self._bot = _client(settings)
        self._presses = CallbackQueries(self._bot)
        self._sender = TelegramSender(self._bot, self._presses)
        self._listener = Listener(self._bot, receiver, self._presses)
        self._listening: asyncio.Task[None] | None = None

    async def start(self) -> None:
        try:
            await _log_in(self._bot)
            await self._bot.delete_webhook()
        except TelegramError:
            raise TryLater from None
        await self._publish_menus()
        self._listening = asyncio.create_task(self._listener.run())

    async def stop(self) -> None:
        if self._listening:
            self._listening.cancel()
            await asyncio.wait([self._listening])
        await self._presses.close()
        await self._bot.shutdown()

    def invitation(self, code: str, language: str) -> str:
        return say(language, "platforms.telegram_invitation", bot=self._bot.username, code=code)

    def fits(self, message: Message, address: str) -> bool:
        return markup.fits(message)

    async def send(self, message: Message, delivery: Delivery) -> Sent:
        return await self._sender.send(message, delivery)

    async def is_admin(self, address: str, person: str, origin: dict[str, str]) -> bool:
        chat, _ = updates.read_address(address)
        platform, _, user = person.partition(":")
        if platform != self.name:
            return False
        if int(user) == chat:
            return True  # Only an admin can write in the group's own name.
        try:
            # getChatMember is only sure to know other people when the bot is an admin itself.
            return any(admin.user.id == int(user) for admin in await self._bot.get_chat_administrators(chat))
        except TelegramError:
            return False

    async def find_channel(self, name: str) -> Place | None:
        if not (match := _CHANNEL.fullmatch(name.strip())):
            return None
        linked, number, username = match.groups()
        try:
            chat = await self._bot.get_chat(f"@{username}" if username else int(number or f"-100{linked}"))
            if chat.type != ChatType.CHANNEL:
                return None
            member = await self._bot.get_chat_member(chat.id, self._bot.id)
        except TelegramError:
            return None
        may_post = isinstance(member, telegram.ChatMemberAdministrator) and member.can_post_messages
        return updates.place_of(chat) if may_post else None

    async def find_private(self, person: str) -> Place | None:
        return Place(self.name, person.partition(":")[2], private=True)

    def progress_indicator(self, incoming: Incoming) -> TelegramProgress:
        return TelegramProgress(self._bot, incoming.place.address)

    async def _publish_menus(self) -> None:
        calls = [
            self._bot.set_my_commands(
                [
                    (command.name, say(language, command.help_key))
                    for command in chat_menu()
                    if command.role <= role
                ],
                scope,
                None if language == LANGUAGES[0] else language,
            )
            for scope, role in MENUS
            for language in LANGUAGES
        ]
        try:
            await asyncio.gather(*calls)
        except TelegramError as error:
            # Commands work without a menu, and the last one published stays.
            log.warning("Telegram did not take the command menu: %s", error.message)


async def check_token(settings: Settings) -> str:
    """The bot's name. Receives nothing, so it is safe beside a running service."""
    bot = _client(settings)
    try:
        await _log_in(bot)
        return bot.name
    except TelegramError as error:
        raise DaybriefError("platforms.telegram_unreachable", reason=error.message) from None
    finally:
        await bot.shutdown()


async def _log_in(bot: telegram.Bot) -> None:
    try:
        await bot.initialize()
    except InvalidToken:
        raise DaybriefError("platforms.telegram_bad_token") from None  # Its text holds the token.


def _client(settings: Settings) -> telegram.Bot:
    # Below these levels the libraries log their URLs, and every URL holds the token.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    logging.getLogger("telegram").setLevel(logging.INFO)
    token = settings.telegram_token.get_secret_value().strip() if settings.telegram_token else ""
    if not re.fullmatch(r"\d+:[\w-]+", token, re.ASCII):
        raise DaybriefError("platforms.telegram_bad_token")
    server = settings.telegram_api_url.rstrip("/").removesuffix("/bot")
    certificates = httpx.create_ssl_context()  # Slow to load, so the two pools share it.
    sending, polling = (
        HTTPXRequest(
            httpx_kwargs={"verify": certificates, "trust_env": False},
            proxy=_proxy(settings),
            connect_timeout=10,
            read_timeout=ANSWER_SECONDS,
            write_timeout=ANSWER_SECONDS,
        )
        for _ in range(2)
    )
    return telegram.Bot(token, f"{server}/bot", f"{server}/file/bot", sending, polling)


def _proxy(settings: Settings) -> str | None:
    if not settings.telegram_proxy:
        return Proxies().for_url(settings.telegram_api_url)
    try:
        return proxy_url(settings.telegram_proxy.get_secret_value())
    except BadProxy:
        raise DaybriefError("platforms.telegram_bad_proxy") from None
