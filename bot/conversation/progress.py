"""Shows a chat that its reply is being made: first typing, then a passing line with the stage reached."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from bot.messages.platform import ProgressIndicator
from config.strings import say
from pipeline.progress import Progress

log = logging.getLogger(__name__)

MARK = "⏳"
# After a quick reply, the indicator would arrive late and linger.
TYPING_AFTER = 0.3
LINE_AFTER = 2.5
# Telegram's indicator lasts five seconds, and a group takes 20 messages and edits a minute.
REFRESH_SECONDS = 4.5
LONGEST_TIDYING = 5


def stage_line(language: str, key: str, done: int, total: int) -> str:
    return f"{MARK} {say(language, key)}" + (f" {done:,}/{total:,}" if total > 1 else "…")


@asynccontextmanager
async def shown_on(progress_indicator: ProgressIndicator, language: str) -> AsyncIterator[Progress]:
    """Yields what a command reports to, from any thread. The line is gone before the reply goes out."""
    display = _Display(progress_indicator, language)
    running = asyncio.create_task(display.run())
    try:
        yield display.report
    finally:
        display.finished.set()
        if display.line:
            # A line on its way is not cut off, or it could arrive with nobody left to remove it.
            await asyncio.wait([running], timeout=LONGEST_TIDYING)
        running.cancel()


class _Display:
    def __init__(self, progress_indicator: ProgressIndicator, language: str) -> None:
        self.finished = asyncio.Event()
        self.line = ""
        self._indicator = progress_indicator
        self._language = language
        self._stage: tuple[str, int, int] | None = None

    def report(self, key: str, done: int, total: int) -> None:
        self._stage = (key, done, total)

    async def run(self) -> None:
        try:
            if await self._lasts(TYPING_AFTER):
                await self._indicator.typing()
            pause = LINE_AFTER
            while await self._lasts(pause):
                if self._stage and (line := stage_line(self._language, *self._stage)) != self.line:
                    self.line = line
                    await self._indicator.show(line)
                if not self.finished.is_set():
                    await self._indicator.typing()
                pause = REFRESH_SECONDS if self.line else LINE_AFTER
        except Exception as error:
            log.debug("Progress could not be shown: %s", type(error).__name__)
        if self.line:
            with suppress(Exception):
                await self._indicator.clear()

    async def _lasts(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.finished.wait(), seconds)
        return not self.finished.is_set()
