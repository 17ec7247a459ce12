"""Runs commands for an assistant as the command line does, except that they may change nothing."""

import json
import threading
from pathlib import Path
from typing import Any

from bot.channels.terminal.protocol import Call, Output
from bot.channels.terminal.session import TerminalSession
from bot.commands.spec import CHAT_OPTION
from bot.messages.incoming import AT_THE_TERMINAL, TERMINAL, Incoming


class CommandFailed(Exception):
    """Its text is the command's own reply."""


class ChatReader:
    def __init__(self, home: Path, chat: str | bool | None, *, shares_local: bool) -> None:
        self._home = home
        self._chat = {} if chat is None else {CHAT_OPTION.name: chat}
        self._shares_local = shares_local
        self._one_at_a_time = threading.Lock()  # An assistant's burst of calls must not crowd out the chats.

    def run(self, command: str, text: str = "", **options: object) -> Any:
        """The command's JSON. The home is held for one call at most, so that the service can start."""
        incoming = Incoming(
            TERMINAL,
            AT_THE_TERMINAL,
            text=f"/{command} {text}",
            options={name: str(value) for name, value in options.items() if value} | self._chat,
            read_only=True,
            for_cloud=not self._shares_local,
        )
        screen = _Capture()
        with self._one_at_a_time, TerminalSession(self._home, yields_to_service=True) as session:
            session.call(Call(incoming, self._home, json=True), screen)
        if screen.output.failed:
            raise CommandFailed(screen.output.text)
        return json.loads(screen.output.text)


class _Capture:
    output = Output("", failed=True)

    def progress(self, text: str, done: int, total: int) -> None:
        pass

    def show(self, output: Output) -> None:
        self.output = output
