"""The queue for a model: a few calls at a time, with people ahead of background work."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count

AT_ONCE = {"local": 1, "cloud": 4}

in_background: ContextVar[bool] = ContextVar("in_background", default=False)


@contextmanager
def background() -> Iterator[None]:
    """Marks work that nobody is waiting for."""
    token = in_background.set(True)
    try:
        yield
    finally:
        in_background.reset(token)


class CallQueue:
    def __init__(self, at_once: int) -> None:
        self._free = at_once
        self._waiting: list[tuple[bool, int]] = []
        self._arrivals = count()
        self._changed = threading.Condition()

    @contextmanager
    def take(self, is_background: bool, deadline: float) -> Iterator[None]:
        """Raises TimeoutError if the turn has not come by the deadline."""
        with self._changed:
            self._waiting.append(ticket := (is_background, next(self._arrivals)))
            came = self._changed.wait_for(
                lambda: self._free and ticket == min(self._waiting), deadline - time.monotonic()
            )
            self._waiting.remove(ticket)
            self._changed.notify_all()
            if not came:
                raise TimeoutError
            self._free -= 1
        try:
            yield
        finally:
            with self._changed:
                self._free += 1
                self._changed.notify_all()
