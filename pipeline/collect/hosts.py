"""What we owe each host: few requests at once, and the pauses it asks for."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore, Event, Lock

from protego import Protego

from pipeline.collect.failures import AskedToWait, Stopped

REQUESTS_AT_ONCE = 3
LONGEST_WAIT_SECONDS = 10  # A longer pause is not sat out: the work is put off instead.
LONGEST_PAUSE_SECONDS = 24 * 3600


class Host:
    def __init__(self, name: str, stop: Event) -> None:
        self.name = name
        self.robots: Protego | None = None
        self.robots_expire = -math.inf
        self.robots_lock = Lock()
        self._stop = stop
        self._slots = BoundedSemaphore(REQUESTS_AT_ONCE)
        self._lock = Lock()
        self._paused_until = 0.0
        self._next_page_at = 0.0

    def pause(self, seconds: float) -> None:
        with self._lock:
            self._paused_until = max(self._paused_until, time.time() + seconds)

    @contextmanager
    def turn(self, crawl_delay: float = 0) -> Iterator[None]:
        """Holds one of the host's slots, after any wait it has asked for."""
        with self._lock:
            now = time.time()
            start = max(now, self._paused_until, self._next_page_at if crawl_delay else now)
            if start - now > LONGEST_WAIT_SECONDS:
                raise AskedToWait("collect.asked_to_wait", host=self.name, seconds=math.ceil(start - now))
            if crawl_delay:
                self._next_page_at = start + min(crawl_delay, LONGEST_PAUSE_SECONDS)
        if self._stop.wait(start - now):
            raise Stopped
        with self._slots:
            yield
