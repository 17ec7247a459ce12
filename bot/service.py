"""The running service: the platforms, the inbox and outbox, and the work that falls due."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from sqlalchemy.exc import SQLAlchemyError

from bot import access, rounds
from bot.inbox import Inbox
from bot.outbox import Outbox
from bot.platform import Platform, Receiver, TryLater
from bot.switchboard import Switchboard
from bot.ticks import Ticks
from config.errors import DaybriefError
from config.settings import Settings
from config.strings import say
from pipeline.answers.idle import index_idle
from pipeline.collect.intake import poll_due
from pipeline.newsroom import Newsroom, no_progress
from storage import people
from storage.database import explain_failure
from storage.locks import SERVICE, Locks
from storage.tables.chats import Chat
from storage.tables.messages import Arrival
from storage.tables.row import utc_now

if TYPE_CHECKING:
    from pipeline.hosted.dispatch import Dispatcher

log = logging.getLogger(__name__)

# After downtime a briefing waits for the feeds to be read, but not for ever.
FEEDS_ARE_STALE = timedelta(minutes=10)
LONGEST_WAIT_FOR_FEEDS_SECONDS = 120
BRIEFINGS_AT_ONCE = 4
RETRY_BRIEFING_SECONDS = 300
CLAIM_CHECK_SECONDS = 1


def build_platforms(settings: Settings, receiver: Receiver) -> list[Platform]:
    platforms: list[Platform] = []
    if settings.telegram_token:
        from bot.telegram.adapter import Telegram

        platforms.append(Telegram(settings, receiver))
    if settings.discord_token:
        from bot.discord.adapter import Discord

        platforms.append(Discord(settings, receiver))
    return platforms


def _log_failure(what: str, error: Exception) -> None:
    """A full disk or a lost database gets one line, since it comes again at every tick."""
    known = error if isinstance(error, DaybriefError) else explain_failure(error)
    log.error("%s: %s", what, known or error, exc_info=not known)


class Service:
    """`async with Service(room)` runs it for the length of the block."""

    def __init__(self, room: Newsroom, announce: Callable[[str], None] = print) -> None:
        self.room = room
        self.stop = asyncio.Event()
        self.failure: DaybriefError | None = None  # Why it stopped by itself.
        self.polled_at: datetime | None = None  # When the last finished round of polling began.
        self._announce = announce
        self._board = room.part(Switchboard)
        self._outbox = Outbox(room, self._board.platforms)
        self._adapters: dict[str, Platform] = {}
        self._inbox = Inbox(room, self._adapters, self._outbox)
        self._tasks: list[asyncio.Task[None]] = []
        self._working: set[asyncio.Task[None]] = set()
        self._refused: set[str] = set()
        self._waiting_since: float | None = None
        self._failed_at: dict[int, float] = {}
        self._locks = Locks(room.db.engine) if not room.db.embedded else None
        self._dispatcher: Dispatcher | None = None

    async def __aenter__(self) -> "Service":
        room, tick = self.room, self.room.settings.tick_seconds
        if self._locks:
            await self._claim_database(self._locks)
        access.ensure_terminal(room)
        rounds.correct_for_clock(room)
        self._board.loop = asyncio.get_running_loop()
        self._adapters |= {each.name: each for each in build_platforms(room.settings, self._inbox)}
        left_over = self._inbox.left_over()
        if not self._adapters:
            self._announce(say("en", "cli.no_platform"))
        self._tasks += [
            asyncio.create_task(self._connect(each, left_over)) for each in self._adapters.values()
        ]
        self._ticks = Ticks()
        for job in (self._poll, self._brief, self._tell, self._index):
            self.every(tick, job)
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
        if self._working:
            await asyncio.wait(self._working, timeout=2)
        if self._locks:
            self._locks.close()

    def every(self, seconds: float, work: Callable[[], Awaitable[None]]) -> None:
        """A job that fails is logged and tried again at its next tick."""

        async def guarded() -> None:
            try:
                await work()
            except Exception as error:
                if not self.room.stopping.is_set():
                    _log_failure("Background work failed", error)

        async def job() -> None:
            # Shielded, so that stopping the ticks lets the work reach a safe point.
            self._working.add(task := asyncio.create_task(guarded()))
            task.add_done_callback(self._working.discard)
            with suppress(asyncio.CancelledError):
                await asyncio.shield(task)

        self._ticks.every(seconds, job)

    async def _claim_database(self, locks: Locks) -> None:
        """A second service, from whatever home, would send the same messages."""
        from pipeline.hosted.dispatch import Dispatcher

        async def keep_claim() -> None:
            # The claim lapses when the connection breaks, and another service may get there first.
            while True:
                await asyncio.sleep(CLAIM_CHECK_SECONDS)
                with suppress(SQLAlchemyError):
                    if not await asyncio.to_thread(locks.keep, SERVICE):
                        self.failure = DaybriefError("hosting.other_service")
                        return self.stop.set()

        if not locks.take(SERVICE):
            await asyncio.sleep(CLAIM_CHECK_SECONDS)  # The server may not yet have seen the last one end.
        if not locks.keep(SERVICE):
            locks.close()
            raise DaybriefError("hosting.other_service")
        self._dispatcher = Dispatcher(self.room)
        self._tasks.append(asyncio.create_task(keep_claim()))

    async def _connect(self, platform: Platform, left_over: list[Arrival]) -> None:
        pause = 1.0
        while True:
            try:
                await platform.start()
                break
            except TryLater:
                log.warning("Cannot reach %s; trying again in %.0f s", platform.name, pause)
                await asyncio.sleep(pause)
                pause = min(pause * 2, 60)
            except DaybriefError as error:
                self._refused.add(platform.name)
                if self._refused == set(self._adapters):
                    self.failure = error
                    self.stop.set()
                else:
                    log.error("%s", error)
                return
        self._board.platforms[platform.name] = platform
        self._inbox.resume(left_over, platform.name)
        self._announce(say("en", "cli.connected", platform=platform.name.title()))
        if code := await asyncio.to_thread(self._pairing_code, platform.name):
            self._announce(say("en", "cli.pair", invitation=platform.invitation(code, "en")))
        await self._outbox.wake_all()

    def _pairing_code(self, platform: str) -> str | None:
        if any(owner.startswith(f"{platform}:") for owner in access.owners(self.room)):
            return None
        with self.room.db.write() as session:
            return people.new_invite(session, utc_now() + access.INVITE_LASTS, owner_on=platform)

    async def _watch_clock(self, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            if self._ticks.notice_clock_set_back():
                log.warning("The clock was set back")
                self.polled_at = None
                with suppress(Exception):  # The next start does it again.
                    await asyncio.to_thread(rounds.correct_for_clock, self.room)

    async def _poll(self) -> None:
        began = utc_now()
        try:
            if not (self._dispatcher and await self._dispatcher.share_round()):
                await asyncio.to_thread(poll_due, self.room)
        finally:
            self.polled_at = began
        await asyncio.to_thread(rounds.send_alerts, self.room)

    async def _brief(self) -> None:
        due = await asyncio.to_thread(rounds.due_chats, self.room)
        if not due or self._feeds_are_being_read():
            return
        turns = asyncio.Semaphore(BRIEFINGS_AT_ONCE)
        await asyncio.gather(*(self._brief_chat(chat, turns) for chat in due))

    def _feeds_are_being_read(self) -> bool:
        if self.polled_at and utc_now() - self.polled_at < FEEDS_ARE_STALE:
            self._waiting_since = None
            return False
        self._waiting_since = self._waiting_since or time.monotonic()
        return time.monotonic() - self._waiting_since < LONGEST_WAIT_FOR_FEEDS_SECONDS

    async def _brief_chat(self, chat: Chat, turns: asyncio.Semaphore) -> None:
        rest = min(RETRY_BRIEFING_SECONDS, 20 * self.room.settings.tick_seconds)
        if chat.id in self._failed_at and time.monotonic() - self._failed_at[chat.id] < rest:
            return
        async with turns:
            try:
                if not self.room.stopping.is_set():
                    await asyncio.to_thread(rounds.send_due, self.room, chat.id)
            except Exception as error:
                self._failed_at[chat.id] = time.monotonic()
                _log_failure(f"The briefing for chat {chat.id} failed, and will be tried again", error)
        self._outbox.wake(chat.id)

    async def _tell(self) -> None:
        await self._outbox.wake_all()
        await asyncio.to_thread(rounds.send_notices, self.room)

    async def _index(self) -> None:
        def wanted_elsewhere() -> bool:
            return self.room.stopping.is_set() or self._inbox.busy

        if self.polled_at:
            await asyncio.to_thread(index_idle, self.room, no_progress, wanted_elsewhere)
