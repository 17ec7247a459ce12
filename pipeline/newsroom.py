"""What the stages share: the settings, the database, and the parts that are costly to start."""

import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Self, TypeVar

from config.settings import Settings
from pipeline.precedence import Precedence
from storage.database import Database

Part = TypeVar("Part")

# Called with an interface string's key, the work done, and the total.
Progress = Callable[[str, int, int], None]


def no_progress(key: str, done: int, total: int) -> None:
    """For work that nobody is watching."""


class Newsroom:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.db = Database(settings)
        # Set at shutdown. Long work checks it between batches, and goes on after the next start.
        self.stopping = threading.Event()
        self.precedence = Precedence()
        self._parts: dict[object, Any] = {}
        self._building: defaultdict[object, threading.Lock] = defaultdict(threading.Lock)
        self._closing = ExitStack()
        self._closing.callback(self.db.close)

    def part(self, build: Callable[["Newsroom"], Part]) -> Part:
        """The one `build(self)` of this process, made on first use: a command pays only for what it needs."""
        with self._building[build]:
            if build not in self._parts:
                self._parts[build] = made = build(self)
                if hasattr(made, "close"):
                    self._closing.callback(made.close)
        part: Part = self._parts[build]
        return part

    def close(self) -> None:
        self.stopping.set()
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
