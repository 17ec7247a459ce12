"""Which downloads count against the number that run at once: those that use the network or a core.

One that only waits for its host costs a thread and a socket, and so must not keep others from starting.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from config.errors import DaybriefError

SLOW_SECONDS = 5.0
_SILENT_SECONDS = 0.2
# Bytes that arrive at this rate keep the slot, so a narrow line is not split among ever more downloads.
_BYTES_A_SECOND = 8192


class Postponed(DaybriefError):
    """A stalled download made way for others to its host. It is tried again, so this is never recorded."""

    def __init__(self) -> None:
        super().__init__("collect.stopped")


class Slot:
    """One thread's place among the running downloads."""

    def __init__(self) -> None:
        self.is_local = False  # Whether it waits for this machine rather than for its host.
        self.renew()

    def renew(self) -> None:
        self.is_postponed = False
        self._since = time.monotonic()
        self._until = self._since + _SILENT_SECONDS

    def extend(self, seconds: float) -> None:
        self._until = max(self._until, time.monotonic()) + seconds

    @property
    def is_slow(self) -> bool:
        return not self.is_local and time.monotonic() - self._since > SLOW_SECONDS

    @property
    def is_stalled(self) -> bool:
        return self.is_slow and time.monotonic() > self._until

    @property
    def is_held(self) -> bool:
        return self.is_local or (time.monotonic() < self._until and not self.is_slow)


current: ContextVar[Slot | None] = ContextVar("slot", default=None)


def note_received(size: int) -> None:
    if slot := current.get():
        slot.extend(size / _BYTES_A_SECOND)


def raise_if_postponed() -> None:
    if (slot := current.get()) and slot.is_postponed:
        raise Postponed


@contextmanager
def local_work() -> Iterator[None]:
    """Keeps the thread's slot, so that no more is downloaded than this machine can take in."""
    slot = current.get() or Slot()
    slot.is_local = True
    try:
        yield
    finally:
        slot.renew()
        slot.is_local = False
