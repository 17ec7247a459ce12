"""`daybrief run`."""

import asyncio
import logging
import sys
import time
from functools import partial

from filelock import Timeout

from bot.channels.terminal.session import TerminalSession
from bot.commands.spec import Invocation
from bot.messages.connected import ConnectedPlatforms
from bot.process import give_back_freed_memory, stop_on_signals
from bot.service.health import HealthServer
from bot.service.service import Service
from config.errors import DaybriefError
from config.home import create_home
from config.home_lock import service_lock
from config.settings_file import load_settings, mistyped_variables
from config.strings import machine_language, say
from pipeline.app import App
from pipeline.upkeep.daily_backups import DailyBackups
from pipeline.upkeep.home_files import make_private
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
        if not (handler := session.host(settings, service=True)):
            print(say(machine_language(), "cli.waiting_for_home"), flush=True)
        while not handler:
            time.sleep(0.2)
            handler = session.host(settings, service=True)
        for mistake in mistyped_variables():
            log.warning("%s", mistake)
        make_private(settings.home)
        asyncio.run(_serve(handler.app, handler.connected))


async def _serve(app: App, connected: ConnectedPlatforms) -> None:
    service = Service(app, connected, partial(print, flush=True))
    backups = DailyBackups(app.db, app.settings)
    checked = False  # Files may have been changed while it was not running.

    async def keep_up() -> None:
        nonlocal checked
        await asyncio.to_thread(lambda: app.upkeep.run(thorough=not checked))
        checked = True

    async def back_up() -> None:
        await asyncio.to_thread(backups.make_if_due, utc_now())

    stop_on_signals(service.stop)
    with HealthServer(service) as monitor:
        async with service:
            service.every(app.settings.tick_seconds, monitor.beat)
            service.every(UPKEEP_TICKS * app.settings.tick_seconds, keep_up)
            service.every(UPKEEP_TICKS * app.settings.tick_seconds, back_up)
            await service.stop.wait()
    if service.failure:
        raise service.failure
    log.info("Stopped")
