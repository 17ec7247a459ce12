"""A terminal's way into a home: it opens the home itself, or calls on the process that has."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Self

from filelock import FileLock, Timeout

from bot.terminal.exchange import Call, Screen
from bot.terminal.handover import Reception, hand_over
from config.errors import DaybriefError
from config.home import create_home

if TYPE_CHECKING:
    from bot.terminal.desk import Desk
    from config.settings import Settings
    from pipeline.newsroom import Newsroom

PATIENCE_SECONDS = 60


def home_lock(home: Path) -> FileLock:
    """Whoever holds it may open embedded Chroma, which a second writer would corrupt silently."""
    create_home(home)
    return FileLock(home / "home.lock", blocking=False, thread_local=False)


class TerminalSession:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._desk: Desk | None = None
        self._open = ExitStack()

    def call(self, call: Call, screen: Screen) -> None:
        give_up = time.monotonic() + PATIENCE_SECONDS
        while not self._desk:
            if hand_over(self._home, call, screen):
                return
            if not self.host():
                # The holder is starting or stopping.
                if time.monotonic() > give_up:
                    raise DaybriefError("cli.home_busy", home=self._home)
                time.sleep(0.05)
        self._desk.serve(call, screen)

    def host(self, settings: "Settings | None" = None, *, service: bool = False) -> "Newsroom | None":
        """Opens the home, unless another process has."""
        try:
            self._open.enter_context(home_lock(self._home))
        except Timeout:
            return None
        # Imported late: a command that is handed over needs none of this.
        from bot.access import ensure_terminal
        from bot.logs import start_logging
        from bot.terminal.desk import Desk
        from config.settings_file import load_settings
        from pipeline.newsroom import Newsroom
        from pipeline.upkeep.stored_secrets import scrub_stored

        settings = settings or load_settings(self._home)
        start_logging(settings, service=service)
        room = self._open.enter_context(Newsroom(settings))
        ensure_terminal(room)
        scrub_stored(room.db, settings.publish_folder)
        self._desk = Desk(room)
        self._open.callback(Reception(self._home, self._desk.serve).close)
        return room

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()
