"""A terminal's way into a home: it opens the home itself, or calls on the process that has."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Self

from filelock import Timeout

from bot.channels.terminal.ipc import CallServer, forward_call
from bot.channels.terminal.protocol import Call, Screen
from config.errors import DaybriefError
from config.home_lock import home_lock
from pipeline.upkeep.home_files import service_is_running

if TYPE_CHECKING:
    from bot.channels.terminal.handler import TerminalHandler
    from config.settings import Settings

PATIENCE_SECONDS = 60


class TerminalSession:
    def __init__(self, home: Path, *, yields_to_service: bool = False) -> None:
        """One that yields does not open a home for which the service is waiting."""
        self._home = home
        self._yields = yields_to_service
        self._handler: TerminalHandler | None = None
        self._open = ExitStack()

    def call(self, call: Call, screen: Screen) -> None:
        give_up = time.monotonic() + PATIENCE_SECONDS
        while not self._handler:
            if forward_call(self._home, call, screen):
                return
            if (self._yields and service_is_running(self._home)) or not self.host():
                # The holder is starting or stopping.
                if time.monotonic() > give_up:
                    raise DaybriefError("cli.home_busy", home=self._home)
                time.sleep(0.05)
        self._handler.serve(call, screen)

    def host(self, settings: "Settings | None" = None, *, service: bool = False) -> "TerminalHandler | None":
        """Opens the home, unless another process has."""
        try:
            self._open.enter_context(home_lock(self._home))
        except Timeout:
            return None
        # Imported late: a command that is handed over needs none of this.
        from bot.channels.terminal.handler import open_handler

        self._handler = self._open.enter_context(open_handler(self._home, settings, service=service))
        self._open.callback(CallServer(self._home, self._handler.serve).close)
        return self._handler

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()
