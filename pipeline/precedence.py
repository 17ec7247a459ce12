"""Lets a person who is waiting go ahead of intake, with which they share one interpreter."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

LONGEST_SECONDS = 1.5  # A command that takes longer is long work itself.
MESSAGE_SECONDS = 0.05  # For storing a message on its way in, or sending one on its way out.
# Intake keeps the last part of every round, so that a busy bot still reads its feeds.
ROUND_SECONDS, KEPT_SECONDS = 5.0, 1.0


class Precedence:
    def __init__(self) -> None:
        self._until: dict[int, float] = {}  # By thread; 0 stands for messages on their way.

    def for_a_message(self) -> None:
        self._until[0] = time.monotonic() + MESSAGE_SECONDS

    @contextmanager
    def for_a_command(self) -> Iterator[None]:
        self._until[threading.get_ident()] = time.monotonic() + LONGEST_SECONDS
        try:
            yield
        finally:
            self._until.pop(threading.get_ident(), None)
            self.for_a_message()

    def give_way(self) -> None:
        """Called between small steps of intake. A command that does intake gives up its own precedence."""
        self._until.pop(threading.get_ident(), None)
        while (now := time.monotonic()) < max(list(self._until.values()), default=0):
            if now % ROUND_SECONDS > ROUND_SECONDS - KEPT_SECONDS:
                return
            time.sleep(0.01)
