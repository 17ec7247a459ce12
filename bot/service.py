"""Starts and stops the service's parts: the platforms, the inbox and outbox, and the ticks."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime

from bot import access, rounds
from bot.adapters import build_platforms
from bot.connecting import log_in, pairing_code
from bot.duties import ROUNDS_AT_ONCE, Duties
from bot.inbox import Inbox
from bot.outbox import Outbox
from bot.platform import ChatPlatform, Platform
from bot.switchboard import Switchboard
from bot.ticks import Ticks
from config.errors import DaybriefError
from config.strings import say
from pipeline.hosted.claim import Claim
from pipeline.newsroom import Newsroom
from storage.tables.messages import Arrival

log = logging.getLogger(__name__)

# Long work can hold eight besides the rounds of polling. asyncio's own pool would leave none for messages.
THREADS = 14 + ROUNDS_AT_ONCE


class Service:
    """`async with Service(room)` runs it for the length of the block."""

    def __init__(self, room: Newsroom, announce: Callable[[str], None] = print) -> None:
        self.room = room
        self.stop = asyncio.Event()
        self.failure: DaybriefError | None = None  # Why it stopped by itself.
        self._announce = announce
        self._board = room.part(Switchboard)
        self._outbox = Outbox(room, self._board.platforms)
        self._adapters: dict[str, Platform] = {}
        self._chat_adapters: dict[str, ChatPlatform] = {}
        self._inbox = Inbox(room, self._chat_adapters, self._outbox)
        self._duties = Duties(room, self._inbox, self._outbox)
        self._claim = Claim(room.db.engine)
        self._tasks: list[asyncio.Task[None]] = []
        self._refused: set[str] = set()

    @property
    def polled_at(self) -> datetime | None:
        return self._duties.polled_at

    @property
    def workers(self) -> int | None:
        """None on SQLite, which can have none."""
        return self._duties.dispatcher.workers if self._duties.dispatcher else None

    async def __aenter__(self) -> "Service":
        room, tick = self.room, self.room.settings.tick_seconds
        if not room.db.embedded:
            await self._claim.take()
            self._tasks.append(asyncio.create_task(self._keep_claim()))
        access.ensure_terminal(room)
        rounds.correct_for_clock(room)
        self._board.loop = loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(THREADS, "service"))
        self._adapters |= {each.name: each for each in build_platforms(room.settings, self._inbox)}
        self._chat_adapters |= {
            n: each for n, each in self._adapters.items() if isinstance(each, ChatPlatform)
        }
        left_over = self._inbox.left_over()
        if not self._adapters:
            self._announce(say("en", "cli.no_platform"))
        self._tasks += [
            asyncio.create_task(self._connect(each, left_over)) for each in self._adapters.values()
        ]
        self._ticks = Ticks()
        duties = self._duties
        for duty in (duties.poll, duties.rehearse, duties.brief, duties.tell, duties.index):
            self.every(tick, duty)
        self._tasks.append(asyncio.create_task(self._watch_clock(tick)))
        return self

    async def __aexit__(self, *_: object) -> None:
        self.room.stopping.set()
        self._ticks.stop()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(self._inbox.close(2), self._outbox.close(4))
        with suppress(TimeoutError):
            stopping = (platform.stop() for platform in self._adapters.values())
            await asyncio.wait_for(asyncio.gather(*stopping, return_exceptions=True), 2)
        self._board.platforms.clear()
        await self._ticks.close(2)
        self._claim.release()

    def every(self, seconds: float, work: Callable[[], Awaitable[None]]) -> None:
        self._ticks.every(seconds, work)

    def _give_up(self, reason: DaybriefError) -> None:
        self.failure = reason
        self.stop.set()

    async def _keep_claim(self) -> None:
        self._give_up(await self._claim.keep())

    async def _connect(self, platform: Platform, left_over: list[Arrival]) -> None:
        try:
            await log_in(platform)
        except DaybriefError as refusal:
            self._refused.add(platform.name)
            if self._refused == set(self._adapters):
                self._give_up(refusal)
            else:
                log.error("%s", refusal)
            return
        self._board.platforms[platform.name] = platform
        self._inbox.resume(left_over, platform.name)
        self._announce(say("en", "cli.connected", platform=platform.name.title()))
        if isinstance(platform, ChatPlatform):
            await self._offer_pairing(platform)
        await self._outbox.wake_all()

    async def _offer_pairing(self, platform: ChatPlatform) -> None:
        if code := await asyncio.to_thread(pairing_code, self.room, platform.name):
            self._announce(say("en", "cli.pair", invitation=platform.invitation(code, "en")))

    async def _watch_clock(self, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            if self._ticks.notice_clock_set_back():
                log.warning("The clock was set back")
                self._duties.polled_at = None
                with suppress(Exception):  # The next start does it again.
                    await asyncio.to_thread(rounds.correct_for_clock, self.room)
