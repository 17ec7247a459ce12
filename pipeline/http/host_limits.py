"""What we owe each host: few requests at once, and the pauses it asks for."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from threading import BoundedSemaphore, Event, Lock

from protego import Protego
from sqlalchemy import Engine

from pipeline.http.errors import AskedToWait, Stopped
from storage.database import Database
from storage.postgres import host_pauses
from storage.postgres.host_pauses import HostPause
from storage.postgres.locks import Locks

REQUESTS_AT_ONCE = 3
LONGEST_WAIT_SECONDS = 10  # A longer pause is not sat out: the work is put off instead.
LONGEST_PAUSE_SECONDS = 24 * 3600
_SLOT_RETRY_SECONDS = 0.05
_HOSTS_REMEMBERED = 4096


class Host:
    def __init__(self, name: str, stop: Event) -> None:
        self.name = name
        self.robots: Protego | None = None
        self.robots_expire = -math.inf
        self.robots_lock = Lock()
        self._stop = stop
        self._slots = BoundedSemaphore(REQUESTS_AT_ONCE)
        self._lock = Lock()
        self._remembered = HostPause()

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
    def _pace(self, *, changing: bool) -> Iterator[HostPause]:
        with self._lock:
            yield self._remembered

    @contextmanager
    def _slot(self) -> Iterator[None]:
        with self._slots:
            yield


class SharedHost(Host):
    """Its slots and pauses are kept in PostgreSQL, so that all machines together are as polite as one."""

    def __init__(self, name: str, port: int | None, stop: Event, engine: Engine, locks: Locks) -> None:
        super().__init__(name, stop)
        self._key = f"{name}:{port or ''}"
        self._engine = engine
        self._locks = locks

    @contextmanager
    def _pace(self, *, changing: bool) -> Iterator[HostPause]:
        with host_pauses.of_host(self._engine, self._key, changing=changing) as pace:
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


class Hosts:
    """One `Host` for each name and port that was lately asked."""

    def __init__(self, db: Database, stop: Event) -> None:
        self._engine, self._stop = db.engine, stop
        self._locks = None if db.embedded else Locks(db.engine)
        self._lock = Lock()
        self._remembered = lru_cache(_HOSTS_REMEMBERED)(self._open)

    def get(self, name: str, port: int | None) -> Host:
        with self._lock:
            return self._remembered(name, port)

    def close(self) -> None:
        if self._locks:
            self._locks.close()

    def _open(self, name: str, port: int | None) -> Host:
        if self._locks is None:
            return Host(name, self._stop)
        return SharedHost(name, port, self._stop, self._engine, self._locks)
