"""`daybrief worker`."""

import asyncio
import logging

from bot.commands.spec import Invocation
from bot.logs import start_logging
from bot.process import give_back_freed_memory, stop_on_signals
from config.errors import DaybriefError
from config.home import create_home
from config.settings_file import load_settings, mistyped_variables
from config.strings import machine_language, say
from pipeline.app import App
from pipeline.models.embedder import prepare_embedding_model
from storage.maintenance.backup import engine_for
from storage.migrations import is_behind, stored_revision

log = logging.getLogger(__name__)


def worker(_: Invocation) -> None:
    """It keeps nothing in its home but a log, so it takes no lock there, and several can share one."""
    give_back_freed_memory()
    settings = load_settings()
    if not (settings.database_url and settings.chroma_url):
        raise DaybriefError("hosting.worker_needs_servers")
    with engine_for(settings) as engine, engine.connect() as connection:
        # The backup before an upgrade belongs in the service's home. A worker's may not outlast it.
        if (revision := stored_revision(connection)) and is_behind(revision):
            raise DaybriefError("hosting.upgrade_first")
    create_home(settings.home)
    start_logging(settings, service=True)
    for mistake in mistyped_variables():
        log.warning("%s", mistake)
    with App(settings) as app:
        prepare_embedding_model(settings)  # A worker that cannot get the model should take no jobs.
        asyncio.run(_work(app))
    log.info("Stopped")


async def _work(app: App) -> None:
    working = app.worker
    working.create_queue()
    stop_on_signals(working.stop)
    print(say(machine_language(), "hosting.worker_ready"), flush=True)
    await working.run()
