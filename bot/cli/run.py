"""`daybrief run`."""

import asyncio
import logging
import sys
import time
from functools import partial

from filelock import Timeout

from bot.commands.spec import Invocation
from bot.memory import give_back_freed_memory
from bot.monitor import Monitor
from bot.service import Service
from bot.signals import stop_on_signals
from bot.terminal.session import TerminalSession
from config.errors import DaybriefError
from config.home import create_home
from config.settings_file import load_settings, mistyped_variables
from config.strings import say
from pipeline.newsroom import Newsroom
from pipeline.upkeep.daily_backups import DailyBackups
from pipeline.upkeep.home_files import make_private, service_lock
from pipeline.upkeep.routine import Routine
from storage.tables.row import utc_now

log = logging.getLogger(__name__)

UPKEEP_TICKS = 4


def run(_: Invocation) -> None:
    give_back_freed_memory()
    # A reply changes threads many times, and each time waits this long for a busy one.
    sys.setswitchinterval(0.0005)
    settings = load_settings()
    create_home(settings.home)
    try:
        # `doctor` takes it for an instant, to see whether a service is running.
        only_service = service_lock(settings.home).acquire(timeout=0.5)
    except Timeout:
        raise DaybriefError("cli.already_running", home=settings.home) from None
    with only_service, TerminalSession(settings.home) as session:
        if not (room := session.host(settings, service=True)):
            print(say("en", "cli.waiting_for_home"), flush=True)
        while not room:
            time.sleep(0.2)
            room = session.host(settings, service=True)
        for mistake in mistyped_variables():
            log.warning("%s", mistake)
        make_private(settings.home)
        asyncio.run(_serve(room))


async def _serve(room: Newsroom) -> None:
    service = Service(room, partial(print, flush=True))
    backups = DailyBackups(room.db, room.settings)
    checked = False  # Files may have been changed while it was not running.

    async def keep_up() -> None:
        nonlocal checked
        await asyncio.to_thread(room.part(Routine).run, thorough=not checked)
        checked = True

    async def back_up() -> None:
        await asyncio.to_thread(backups.make_if_due, utc_now())

    stop_on_signals(service.stop)
    with Monitor(service) as monitor:
        async with service:
            service.every(room.settings.tick_seconds, monitor.beat)
            service.every(UPKEEP_TICKS * room.settings.tick_seconds, keep_up)
            service.every(UPKEEP_TICKS * room.settings.tick_seconds, back_up)
            await service.stop.wait()
    if service.failure:
        raise service.failure
    log.info("Stopped")
