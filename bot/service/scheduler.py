"""APScheduler, set up to only tick. What is due is read from the database."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from bot.logs import log_failure


class _FromNow(BaseTrigger):  # type: ignore[misc]
    """Unlike an interval trigger, it does not count the ticks missed while the machine slept."""

    def __init__(self, seconds: float) -> None:
        self.interval = timedelta(seconds=seconds)

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return now + self.interval


class Scheduler:
    def __init__(self) -> None:
        defaults = {"misfire_grace_time": None, "coalesce": True, "max_instances": 1}
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults=defaults)
        self._scheduler.start()
        self._working: set[asyncio.Task[None]] = set()
        self._stopped = False

    def every(self, seconds: float, work: Callable[[], Awaitable[None]]) -> None:
        """Work that fails is logged and tried again at its next tick."""

        async def guarded() -> None:
            try:
                if not self._stopped:
                    await work()
            except Exception as error:
                if not self._stopped:
                    log_failure("Background work failed", error)

        async def job() -> None:
            # Shielded, so that stopping the ticks lets the work reach a safe point.
            self._working.add(task := asyncio.create_task(guarded()))
            task.add_done_callback(self._working.discard)
            with suppress(asyncio.CancelledError):
                await asyncio.shield(task)

        self._scheduler.add_job(job, _FromNow(seconds), next_run_time=datetime.now(UTC))

    def notice_clock_set_back(self) -> bool:
        """If it was, the ticks would wait for it to catch up, so they are started again."""
        now = datetime.now(UTC)
        stalled = [
            job for job in self._scheduler.get_jobs() if job.next_run_time > now + 2 * job.trigger.interval
        ]
        for job in stalled:
            job.modify(next_run_time=now)
        return bool(stalled)

    def stop(self) -> None:
        """Starts nothing more. A shutdown now would log each job that was just about to start as failed."""
        self._stopped = True
        self._scheduler.pause()

    async def close(self, seconds: float) -> None:
        """After `stop`, waits this long for the work that is under way."""
        if self._working:
            await asyncio.wait(self._working, timeout=seconds)
        self._scheduler.shutdown(wait=False)
