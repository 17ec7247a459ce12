"""Runs many downloads at once, a few to each host, and hands the results back in batches."""

import logging
import sys
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from queue import Empty, Full, Queue
from threading import Event, Lock, Thread
from traceback import format_tb
from typing import Generic, TypeVar
from urllib.parse import urlsplit

from sqlalchemy.exc import SQLAlchemyError

from config.errors import DaybriefError
from pipeline.http import download_slots
from pipeline.http.client import HttpClient, HttpSession
from pipeline.http.download_slots import Postponed, Slot
from pipeline.http.errors import Stopped
from pipeline.priority import CommandPriority

if sys.platform != "win32":
    import resource

SLOTS = 16
MOST_THREADS = 700  # Each has a socket, and `select` cannot wait on a file numbered over 1,023.
_OPEN_FILES = 1024
THREADS_A_HOST = 2  # One fewer than a host allows, which leaves room for someone who is waiting.
_MOST_POSTPONED = 8  # In a row. Then the whole host is slow or down, and no job gains by it.
_BATCH_SECONDS = 0.5
_CHECK_SECONDS = 0.05

log = logging.getLogger(__name__)
Job = TypeVar("Job")
Result = TypeVar("Result")

# Threads and sockets are the process's, so all its pools share them.
_lock = Lock()
_threads: set[Slot] = set()
_wanting_slots: set[object] = set()


def by_host(jobs: Iterable[Job], url_of: Callable[[Job], str]) -> list[list[Job]]:
    groups: defaultdict[str, list[Job]] = defaultdict(list)
    for job in jobs:
        groups[urlsplit(url_of(job)).netloc].append(job)
    return list(groups.values())


@dataclass
class _HostJobs(Generic[Job]):
    waiting: deque[Job] = field(default_factory=deque)
    running: dict[Slot, Job] = field(default_factory=dict)
    threads: int = 0  # Started, or waiting for a slot.
    postponed: deque[Job] = field(default_factory=deque)  # They go last, and then get their full time.
    postponed_in_a_row: int = 0

    def make_way(self) -> None:
        """Postpones the running jobs, if they have all stalled and others wait behind them."""
        if (
            self.waiting
            and self.postponed_in_a_row < _MOST_POSTPONED
            and all(slot.is_stalled for slot in self.running)
        ):
            for slot in self.running:
                slot.is_postponed = True


class DownloadPool(Generic[Job, Result]):
    """Each thread does one host's jobs. Downloads wait for the caller, which bounds memory."""

    def __init__(
        self,
        web: HttpClient,
        priority: CommandPriority,
        url_of: Callable[[Job], str],
        work: Callable[[HttpSession, Job], Result],
        batch_size: int,
    ) -> None:
        self.left = 0  # Jobs whose outcome the caller has yet to take.
        self._web, self._priority, self._url_of, self._work = web, priority, url_of, work
        self._results: Queue[tuple[Job, Result | DaybriefError]] = Queue(batch_size)
        self._hosts: defaultdict[str, _HostJobs[Job]] = defaultdict(_HostJobs)
        self._unstarted: deque[_HostJobs[Job]] = deque()
        self._slots: set[Slot] = set()
        self._closed = Event()
        self._outage: SQLAlchemyError | None = None  # Of the database with the hosts' slots: no feed's fault.
        _allow_open_files()

    def add(self, jobs: Sequence[Job]) -> None:
        self.left += len(jobs)
        with _lock:
            for job in jobs:
                self._hosts[urlsplit(self._url_of(job)).netloc].waiting.append(job)
            # Every host gets its first thread before any gets a second.
            for threads in range(THREADS_A_HOST):
                for host in self._hosts.values():
                    if host.threads == threads < len(host.waiting) + len(host.running):
                        host.threads += 1
                        self._unstarted.append(host)

    def next_batch(self) -> list[tuple[Job, Result | DaybriefError]]:
        """Each job that ends in the next moment, with its result or its error."""
        batch: list[tuple[Job, Result | DaybriefError]] = []
        until = time.monotonic() + _BATCH_SECONDS
        while len(batch) < min(self.left, self._results.maxsize) and time.monotonic() < until:
            self._start_threads()
            with suppress(Empty):
                batch.append(self._results.get(timeout=_CHECK_SECONDS))
        with _lock:
            for host in self._hosts.values():
                host.make_way()
        if self._outage and not batch:
            raise self._outage
        self.left -= len(batch)
        self._priority.give_way()
        return batch

    def held_up(self) -> list[Job]:
        """The jobs whose host is slow to answer, and those that can only wait behind them."""
        jobs: list[Job] = []
        with _lock:
            for host in self._hosts.values():
                slow = [job for slot, job in host.running.items() if slot.is_slow]
                is_blocked = len(slow) == host.threads or host.postponed_in_a_row
                jobs += [*slow, *host.postponed, *(host.waiting if is_blocked else ())]
        return jobs

    def close(self) -> None:
        with _lock:
            self._closed.set()
            _wanting_slots.discard(self)

    def _start_threads(self) -> None:
        with _lock:
            for _ in range(min(self._free_slots(), len(self._unstarted))):
                # One thread is always allowed, so that a full process still serves someone who is waiting.
                if self._slots and len(_threads) >= MOST_THREADS:
                    return
                slot = Slot()
                slot.is_local = True
                # Daemon threads, unlike an executor's, let the program end while one waits on DNS.
                thread = Thread(target=self._run, args=(slot,), name="download", daemon=True)
                try:
                    thread.start()
                except RuntimeError:  # The system allows no more, so those that run must do.
                    if not self._slots:
                        raise
                    return
                self._slots.add(slot)
                _threads.add(slot)

    def _free_slots(self) -> int:
        if not self._unstarted or self._closed.is_set():
            _wanting_slots.discard(self)
            return 0
        _wanting_slots.add(self)
        return max(1, SLOTS // len(_wanting_slots)) - sum(slot.is_held for slot in self._slots)

    def _run(self, slot: Slot) -> None:
        download_slots.current.set(slot)
        try:
            while host := self._next_host(slot):
                with self._web.visit() as visit:
                    while (job := self._next_job(host, slot)) is not None:
                        self._do(job, host, slot, visit)
        except Stopped:
            pass
        except SQLAlchemyError as error:
            self._outage = error
        finally:
            with _lock:
                self._slots.discard(slot)
                _threads.discard(slot)

    def _do(self, job: Job, host: _HostJobs[Job], slot: Slot, visit: HttpSession) -> None:
        with download_slots.local_work():
            self._priority.give_way()
        began = time.monotonic()
        outcome = _attempt(self._work, visit, job)
        with _lock:
            if isinstance(outcome, Postponed):
                host.postponed.append(job)
                host.postponed_in_a_row += 1
                return
            if (
                not isinstance(outcome, DaybriefError)
                and time.monotonic() - began < download_slots.SLOW_SECONDS
            ):
                host.postponed_in_a_row = 0
        slot.is_local = True
        self._hand_over((job, outcome))

    def _next_host(self, slot: Slot) -> _HostJobs[Job] | None:
        with _lock:
            if self._free_slots() >= 0 and self._unstarted:
                return self._unstarted.popleft()
            self._slots.discard(slot)
            return None

    def _next_job(self, host: _HostJobs[Job], slot: Slot) -> Job | None:
        with _lock:
            if self._closed.is_set():
                raise Stopped
            if jobs := host.waiting or host.postponed:
                host.running[slot] = jobs.popleft()
                return host.running[slot]
            host.running.pop(slot, None)
            host.threads -= 1
            return None

    def _hand_over(self, outcome: tuple[Job, Result | DaybriefError]) -> None:
        while not self._closed.is_set():
            with suppress(Full):
                return self._results.put(outcome, timeout=_BATCH_SECONDS)
        raise Stopped


def download_each(
    web: HttpClient,
    priority: CommandPriority,
    jobs: Sequence[Job],
    url_of: Callable[[Job], str],
    work: Callable[[HttpSession, Job], Result],
    batch_size: int,
) -> Iterator[list[tuple[Job, Result | DaybriefError]]]:
    """For jobs that are all known at the start."""
    priority.give_way()
    with closing(DownloadPool(web, priority, url_of, work, batch_size)) as pool:
        pool.add(jobs)
        while pool.left and not web.stop.is_set():
            if batch := pool.next_batch():
                yield batch


def _allow_open_files() -> None:
    """macOS starts a program with room for 256."""
    if sys.platform != "win32":
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES, hard))


def _attempt(
    work: Callable[[HttpSession, Job], Result], visit: HttpSession, job: Job
) -> Result | DaybriefError:
    try:
        return work(visit, job)
    except (Stopped, SQLAlchemyError):
        raise
    except DaybriefError as error:
        return error
    except Exception as error:
        return unexpected(error)


def unexpected(error: Exception) -> DaybriefError:
    """Logs its kind and place only, since the message may quote a URL."""
    log.error("Reading failed with %s\n%s", type(error).__name__, "".join(format_tb(error.__traceback__)))
    return DaybriefError("collect.reader_crashed")
