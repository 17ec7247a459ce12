"""Lets a person who is waiting go ahead of ingest, with which they share one interpreter."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

LONGEST_SECONDS = 1.5  # A command that takes longer is long work itself.
MESSAGE_SECONDS = 0.05  # For storing a message on its way in, or sending one on its way out.
# While people wait without a break, ingest keeps the end of each round, so that feeds are still read.
ROUND_SECONDS, KEPT_SECONDS = 5.0, 1.0


class CommandPriority:
    def __init__(self) -> None:
        self._until: dict[int, float] = {}  # By thread; 0 stands for messages on their way.
        self._since = 0.0

    def for_a_message(self) -> None:
        self._claim(0, MESSAGE_SECONDS)

    @contextmanager
    def for_a_command(self) -> Iterator[None]:
        self._claim(threading.get_ident(), LONGEST_SECONDS)
        try:
            yield
        finally:
            self.for_a_message()
            self._until.pop(threading.get_ident(), None)

    def give_way(self) -> None:
        """Called between small steps of ingest. A command that does ingest gives up its own priority."""
        self._until.pop(threading.get_ident(), None)
        while self._is_claimed():
            if (time.monotonic() - self._since) % ROUND_SECONDS > ROUND_SECONDS - KEPT_SECONDS:
                return
            time.sleep(0.01)

    def _claim(self, holder: int, seconds: float) -> None:
        if not self._is_claimed(within=KEPT_SECONDS):  # A shorter gap is no break.
            self._since = time.monotonic()
        self._until[holder] = time.monotonic() + seconds

    def _is_claimed(self, within: float = 0) -> bool:
        return time.monotonic() - within < max(self._until.copy().values(), default=-math.inf)
