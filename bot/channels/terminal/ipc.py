"""One process has a home open. Other commands hand their call to it over a private socket."""

import json
import logging
import secrets
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path

from bot.channels.terminal.protocol import Call, Output, Screen
from config.errors import DaybriefError
from config.home import write_private

log = logging.getLogger(__name__)

_CARD = "host.json"  # Where the host listens, and the key that a guest must prove it has.
_LONGEST_SOCKET_PATH = 100


def forward_call(home: Path, call: Call, screen: Screen) -> bool:
    """False if no host is listening."""
    try:
        card = json.loads((home / _CARD).read_text(encoding="utf-8"))
        connection = Client(card["address"], authkey=card["key"].encode())
    except (OSError, ValueError, EOFError, AuthenticationError):
        return False
    with connection:
        connection.send(call)
        while (event := _receive(connection)) is not None:
            if isinstance(event, Output):
                screen.show(event)
                connection.send(True)
            else:
                screen.progress(*event)
    return True


def _receive(connection: Connection) -> Output | tuple[str, int, int] | None:
    try:
        event: Output | tuple[str, int, int] | None = connection.recv()
    except (EOFError, OSError) as error:
        raise DaybriefError("cli.host_stopped") from error
    return event


class CallServer:
    """The host's side."""

    def __init__(self, home: Path, serve: Callable[[Call, Screen], None]) -> None:
        self._serve = serve
        self._card = home / _CARD
        self._key = secrets.token_hex(32)
        self._guests: list[threading.Thread] = []
        self._closing = False
        self._listener = self._listen(home / "host.sock")
        with suppress(OSError):  # On a full disk, commands that only read must still work.
            write_private(self._card, json.dumps({"address": self._listener.address, "key": self._key}))
        self._door = threading.Thread(target=self._accept, daemon=True)
        self._door.start()

    def _listen(self, path: Path) -> Listener:
        # In the home if it can be, since a service often has a temporary folder of its own.
        if sys.platform != "win32" and len(bytes(path)) < _LONGEST_SOCKET_PATH:
            with suppress(OSError):
                path.unlink(missing_ok=True)
                return Listener(str(path), backlog=16, authkey=self._key.encode())
        return Listener(backlog=16, authkey=self._key.encode())

    def _accept(self) -> None:
        while not self._closing:
            with suppress(OSError, EOFError, AuthenticationError):
                guest = threading.Thread(target=self._attend, args=(self._listener.accept(),), daemon=True)
                guest.start()
                self._guests = [*(other for other in self._guests if other.is_alive()), guest]

    def _attend(self, connection: Connection) -> None:
        with connection:
            try:
                self._serve(connection.recv(), _RemoteScreen(connection))
                connection.send(None)
            except (EOFError, ConnectionError):
                pass  # The guest left, and what it did not see was not recorded.
            except Exception:
                log.exception("A handed-over command failed")

    def close(self) -> None:
        """Finishes the calls in hand."""
        self._card.unlink(missing_ok=True)
        self._closing = True
        with suppress(OSError):
            Client(self._listener.address).close()  # Wakes the thread that waits for guests.
        self._door.join(2)
        self._listener.close()
        for guest in self._guests:
            guest.join()


class _RemoteScreen:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._sending = threading.Lock()

    def progress(self, text: str, done: int, total: int) -> None:
        with self._sending, suppress(OSError):
            self._connection.send((text, done, total))

    def show(self, output: Output) -> None:
        with self._sending:
            self._connection.send(output)
        self._connection.recv()
