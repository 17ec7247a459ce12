"""Starts and stops the service's parts: the platforms, the inbox and outbox, and the ticks."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime

from bot.channels.registry import build_platforms
from bot.conversation import access
from bot.conversation.inbox import Inbox
from bot.delivery.outbox import Outbox
from bot.messages.connected import ConnectedPlatforms
from bot.messages.platform import ChatPlatform, Platform
from bot.service import due_messages
from bot.service.jobs import ROUNDS_AT_ONCE, Jobs
from bot.service.login import log_in, pairing_code
from bot.service.scheduler import Scheduler
from config.errors import DaybriefError
from config.strings import machine_language, say
from pipeline.app import App
from pipeline.hosted.service_lock import ServiceLock
from storage.tables.messages import Arrival

log = logging.getLogger(__name__)

# Long work can hold eight besides the rounds of polling. asyncio's own pool would leave none for messages.
THREADS = 14 + ROUNDS_AT_ONCE


class Service:
    """`async with Service(...)` runs it for the length of the block."""

    def __init__(
        self, app: App, connected: ConnectedPlatforms, announce: Callable[[str], None] = print
    ) -> None:
        self.app = app
        self.stop = asyncio.Event()
        self.failure: DaybriefError | None = None  # Why it stopped by itself.
        self._announce = announce
        self.connected = connected
        self._outbox = Outbox(app.db, self.connected.platforms)
        self._adapters: dict[str, Platform] = {}
        self._chat_adapters: dict[str, ChatPlatform] = {}
        self._inbox = Inbox(app, connected, self._chat_adapters, self._outbox)
        self._jobs = Jobs(app, connected, self._inbox, self._outbox)
        self._service_lock = ServiceLock(app.db.engine)
        self._tasks: list[asyncio.Task[None]] = []
        self._refused: set[str] = set()

    @property
    def polled_at(self) -> datetime | None:
        return self._jobs.polled_at

    @property
    def workers(self) -> int | None:
        """None on SQLite, which can have none."""
        return self._jobs.dispatcher.workers if self._jobs.dispatcher else None

    async def __aenter__(self) -> "Service":
        app, tick = self.app, self.app.settings.tick_seconds
        if not app.db.embedded:
            await self._service_lock.take()
            self._tasks.append(asyncio.create_task(self._keep_service_lock()))
        access.ensure_terminal(app.db)
        due_messages.correct_for_clock(app.db)
        self.connected.loop = loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(THREADS, "service"))
        self._adapters |= {each.name: each for each in build_platforms(app.settings, self._inbox)}
        self._chat_adapters |= {
            n: each for n, each in self._adapters.items() if isinstance(each, ChatPlatform)
        }
        left_over = self._inbox.left_over()
        if not self._adapters:
            self._announce(say(machine_language(), "cli.no_platform"))
        self._tasks += [
            asyncio.create_task(self._connect(each, left_over)) for each in self._adapters.values()
        ]
        self._scheduler = Scheduler()
        jobs = self._jobs
        for job in (jobs.poll, jobs.rehearse, jobs.brief, jobs.tell, jobs.index):
            self.every(tick, job)
        self._tasks.append(asyncio.create_task(self._watch_clock(tick)))
        return self

    async def __aexit__(self, *_: object) -> None:
        self.app.stopping.set()
        self._scheduler.stop()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(self._inbox.close(2), self._outbox.close(4))
        with suppress(TimeoutError):
            stopping = (platform.stop() for platform in self._adapters.values())
            await asyncio.wait_for(asyncio.gather(*stopping, return_exceptions=True), 2)
        self.connected.platforms.clear()
        await self._scheduler.close(2)
        self._service_lock.release()

    def every(self, seconds: float, work: Callable[[], Awaitable[None]]) -> None:
        self._scheduler.every(seconds, work)

    def _give_up(self, reason: DaybriefError) -> None:
        self.failure = reason
        self.stop.set()

    async def _keep_service_lock(self) -> None:
        self._give_up(await self._service_lock.keep())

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
        self.connected.platforms[platform.name] = platform
        self._inbox.resume(left_over, platform.name)
        self._announce(say(machine_language(), "cli.connected", platform=platform.name.title()))
        if isinstance(platform, ChatPlatform):
            await self._offer_pairing(platform)
        await self._outbox.wake_all()

    async def _offer_pairing(self, platform: ChatPlatform) -> None:
        if code := await asyncio.to_thread(pairing_code, self.app.db, self.app.settings, platform.name):
            self._announce(
                say(machine_language(), "cli.pair", invitation=platform.invitation(code, machine_language()))
            )

    async def _watch_clock(self, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            if self._scheduler.notice_clock_set_back():
                log.warning("The clock was set back")
                self._jobs.polled_at = None
                with suppress(Exception):  # The next start does it again.
                    await asyncio.to_thread(due_messages.correct_for_clock, self.app.db)
