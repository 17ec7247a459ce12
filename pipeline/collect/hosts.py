"""What we owe each host: few requests at once, and the pauses it asks for."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore, Event, Lock

from protego import Protego

from pipeline.collect.failures import AskedToWait, Stopped
from pipeline.newsroom import Newsroom
from storage import paces
from storage.locks import Locks
from storage.paces import Pace

REQUESTS_AT_ONCE = 3
LONGEST_WAIT_SECONDS = 10  # A longer pause is not sat out: the work is put off instead.
LONGEST_PAUSE_SECONDS = 24 * 3600
_SLOT_RETRY_SECONDS = 0.05


class Host:
    def __init__(self, name: str, stop: Event) -> None:
        self.name = name
        self.robots: Protego | None = None
        self.robots_expire = -math.inf
        self.robots_lock = Lock()
        self._stop = stop
        self._slots = BoundedSemaphore(REQUESTS_AT_ONCE)
        self._lock = Lock()
        self._remembered = Pace()

    def pause(self, seconds: float) -> None:
        with self._pace(changing=True) as pace:
            pace.paused_until = max(pace.paused_until, time.time() + seconds)

    @contextmanager
    def turn(self, crawl_delay: float = 0) -> Iterator[None]:
        """Holds one of the host's slots, after any wait it has asked for."""
        with self._pace(changing=bool(crawl_delay)) as pace:
            now = time.time()
            start = max(now, pace.paused_until, pace.next_page_at if crawl_delay else now)
            if start - now > LONGEST_WAIT_SECONDS:
                raise AskedToWait("collect.asked_to_wait", host=self.name, seconds=math.ceil(start - now))
            if crawl_delay:
                pace.next_page_at = start + min(crawl_delay, LONGEST_PAUSE_SECONDS)
        if self._stop.wait(start - now):
            raise Stopped
        with self._slot():
            yield

    @contextmanager
    def _pace(self, *, changing: bool) -> Iterator[Pace]:
        with self._lock:
            yield self._remembered

    @contextmanager
    def _slot(self) -> Iterator[None]:
        with self._slots:
            yield


class SharedHost(Host):
    """Its slots and pauses are kept in PostgreSQL, so that all machines together are as polite as one."""

    def __init__(self, name: str, port: int | None, room: Newsroom) -> None:
        super().__init__(name, room.stopping)
        self._key = f"{name}:{port or ''}"
        self._engine = room.db.engine
        self._locks = room.part(_slot_locks)

    @contextmanager
    def _pace(self, *, changing: bool) -> Iterator[Pace]:
        with paces.of_host(self._engine, self._key, changing=changing) as pace:
            yield pace

    @contextmanager
    def _slot(self) -> Iterator[None]:
        slots = [f"host {self._key} {number}" for number in range(REQUESTS_AT_ONCE)]
        with self._slots:
            while not (ours := next(filter(self._locks.take, slots), None)):
                if self._stop.wait(_SLOT_RETRY_SECONDS):
                    raise Stopped
            try:
                yield
            finally:
                self._locks.release(ours)


def open_host(room: Newsroom, name: str, port: int | None) -> Host:
    return Host(name, room.stopping) if room.db.embedded else SharedHost(name, port, room)


def _slot_locks(room: Newsroom) -> Locks:
    return Locks(room.db.engine)
