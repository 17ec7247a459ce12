"""A command's round trip, and 200 briefings due at once, through the real service and the stand-ins.

It uses the sample feeds and no outside data. The stand-ins share the process, so their work is counted too.
"""

import asyncio
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import time_machine

from storage.tables.row import utc_now
from tests.stand_ins.chat_server import until
from tests.stand_ins.discord import Discord
from tests.stand_ins.running import Running
from tests.stand_ins.sites import Sites
from tests.stand_ins.telegram import Telegram

CHATS = 200


def run(data: Path) -> dict:
    return {kind.name: asyncio.run(measure(kind())) for kind in (Telegram, Discord)}


async def measure(server):
    web = Sites()
    with tempfile.TemporaryDirectory() as home, time_machine.travel(utc_now()) as clock:
        async with server, Running(Path(home), server) as bot:
            owner = server.private()
            await owner.command("/add " + " ".join(web.samples()))
            trips = [await round_trip(owner) for _ in range(30)]
            seats, due = [server.private(100 + n) for n in range(CHATS)], utc_now() + timedelta(minutes=5)
            await bot.enrol(seats, like=owner, due=due)
            clock.move_to(due)
            began, cpu = time.monotonic(), time.process_time()
            await until(lambda: all(seat.screen for seat in seats), "the briefings", patience=600)
            await bot.idle()
            result = {
                "feeds_command_median_ms": round(1000 * statistics.median(trips)),
                "chats_with_one_briefing": sum(sum(not m.silent for m in seat.screen) == 1 for seat in seats),
                "messages": sum(len(seat.screen) for seat in seats),
                "refused_for_flooding": server.floods,
                "seconds": round(time.monotonic() - began, 1),
                "cpu_seconds": round(time.process_time() - cpu, 1),
            }
    web.close()
    return result


async def round_trip(seat):
    await asyncio.sleep(0.1)
    began = time.monotonic()
    await seat.command("/feeds", answered=None)
    await until(seat.unread, "the reply")
    return time.monotonic() - began
