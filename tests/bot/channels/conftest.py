"""A `wire` is an adapter alone, with its real client, between a stand-in and a receiver that records."""

import asyncio
import secrets
from contextlib import AsyncExitStack

import pytest

from bot.channels.discord.adapter import Discord as DiscordAdapter
from bot.channels.telegram.adapter import Telegram as TelegramAdapter
from bot.messages.platform import Delivery
from config.settings_file import check_settings
from tests.support.stand_ins.chat_server import PATIENCE
from tests.support.stand_ins.discord import Discord
from tests.support.stand_ins.telegram import Telegram

ADAPTERS = {"telegram": TelegramAdapter, "discord": DiscordAdapter}


class Recorder:
    def __init__(self):
        self.received = asyncio.Queue()
        self.changes = []
        self.suggestions = []
        self.open = True
        self.failures = 0
        self.failure = OSError(28, "No space left on device")

    async def receive(self, incoming):
        if self.failures:
            self.failures -= 1
            raise self.failure
        self.received.put_nowait(incoming)
        return self.open

    async def admits(self, place, sender):
        return self.open

    async def suggest(self, place, sender, source, typed):
        return self.suggestions

    async def addresses(self, platform):
        return []

    async def moved(self, platform, old, new):
        self.changes.append(("moved", old, new))

    async def left(self, place):
        self.changes.append(("left", place.address))

    async def returned(self, place):
        self.changes.append(("returned", place.address))


class Wire:
    def __init__(self, server, home):
        self.server = server
        self.home = home
        self.receiver = Recorder()
        self.adapter = None

    def settings(self, **changes):
        return check_settings({"home": self.home} | self.server.settings | changes)

    async def start(self, **changes):
        await self.stop()
        self.adapter = ADAPTERS[self.server.name](self.settings(**changes), self.receiver)
        await self.adapter.start()

    async def stop(self):
        if self.adapter:
            await self.adapter.stop()

    async def hear(self, action=None):
        """The next Incoming, after a seat's action."""
        if action:
            await action
        return await asyncio.wait_for(self.receiver.received.get(), PATIENCE)

    async def meet(self, seat):
        """The address of a seat's chat."""
        return (await self.hear(seat.command("/help", answered=None))).place.address

    async def send(self, message, address, *, origin=None, part=0, key=None, language="en"):
        delivery = Delivery(address, language, key or secrets.token_hex(8), part, origin or {})
        return await self.adapter.send(message, delivery)

    async def answer(self, incoming, message):
        return await self.send(message, incoming.place.address, origin=incoming.origin)


@pytest.fixture
async def connect(home):
    async with AsyncExitStack() as stack:

        async def wire_to(server):
            wire = Wire(await stack.enter_async_context(server), home)
            stack.push_async_callback(wire.stop)
            await wire.start()
            return wire

        yield wire_to


@pytest.fixture(params=[Telegram, Discord], ids=["telegram", "discord"])
async def wire(request, connect):
    return await connect(request.param())


@pytest.fixture
async def telegram(connect):
    return await connect(Telegram())


@pytest.fixture
async def discord(connect):
    return await connect(Discord())


@pytest.fixture(params=[Telegram, Discord], ids=["telegram", "discord"])
async def server(request):
    async with request.param() as stand_in:
        yield stand_in
