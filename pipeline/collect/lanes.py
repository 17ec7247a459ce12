"""Runs many downloads at once, a few to each host, and hands the results back in batches."""

import logging
import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, Full, Queue
from threading import Condition, Event, Thread
from traceback import format_tb
from typing import TypeVar
from urllib.parse import urlsplit

from sqlalchemy.exc import SQLAlchemyError

from config.errors import DaybriefError
from pipeline.collect.failures import Stopped
from pipeline.collect.web import Visit, Web
from pipeline.newsroom import Newsroom

THREADS = 16
LANES_A_HOST = 2  # One fewer than a host allows, which leaves room for someone who is waiting.
_BATCH_SECONDS = 0.5

log = logging.getLogger(__name__)
Job = TypeVar("Job")
Result = TypeVar("Result")


class Claims:
    """What this process is downloading now, so that two fetches at once share the work."""

    def __init__(self, room: Newsroom) -> None:
        self._held: defaultdict[str, set[int]] = defaultdict(set)
        self._lock = Condition()

    @contextmanager
    def take(self, kind: str, ids: Iterable[int]) -> Iterator[set[int]]:
        with self._lock:
            ours = set(ids) - self._held[kind]
            self._held[kind] |= ours
        try:
            yield ours
        finally:
            self.release(kind, ours, list(ours))

    def release(self, kind: str, ours: set[int], done: Collection[int]) -> None:
        """Takes them out of `ours` too, since another fetch may claim them next."""
        with self._lock:
            self._held[kind].difference_update(done)
            ours.difference_update(done)
            self._lock.notify_all()

    def wait_for(self, kind: str, ids: Collection[int], seconds: float | None) -> None:
        """For someone who needs what another fetch took first."""
        with self._lock:
            self._lock.wait_for(lambda: self._held[kind].isdisjoint(ids), seconds)


def by_host(jobs: Iterable[Job], url_of: Callable[[Job], str]) -> list[list[Job]]:
    groups: defaultdict[str, list[Job]] = defaultdict(list)
    for job in jobs:
        groups[urlsplit(url_of(job)).netloc].append(job)
    return list(groups.values())


def in_lanes(
    room: Newsroom,
    jobs: Sequence[Job],
    url_of: Callable[[Job], str],
    work: Callable[[Visit, Job], Result],
    batch_size: int,
) -> Iterator[list[tuple[Job, Result | DaybriefError]]]:
    """Each job with its result or its error. Downloads wait for the caller, which bounds memory."""
    results: Queue[tuple[Job, Result | DaybriefError]] = Queue(batch_size)
    groups = by_host(jobs, url_of)
    lanes = deque(lane for n in range(LANES_A_HOST) for group in groups if (lane := group[n::LANES_A_HOST]))
    web, abandoned = room.part(Web), Event()
    outages: list[SQLAlchemyError] = []  # Of the database that holds the hosts' slots: no fault of a feed.

    def run_lanes() -> None:
        try:
            with suppress(IndexError, Stopped):
                while lane := lanes.popleft():
                    with web.visit() as visit:
                        for job in lane:
                            room.precedence.give_way()
                            hand_over((job, _attempt(work, visit, job)))
        except SQLAlchemyError as error:
            outages.append(error)

    def hand_over(outcome: tuple[Job, Result | DaybriefError]) -> None:
        while not abandoned.is_set():
            with suppress(Full):
                return results.put(outcome, timeout=_BATCH_SECONDS)
        raise Stopped

    room.precedence.give_way()
    # Daemon threads, unlike an executor's, let the program end while one waits on DNS or a connection.
    for _ in range(min(THREADS, len(lanes))):
        Thread(target=run_lanes, name="download", daemon=True).start()
    try:
        left = len(jobs)
        while left and not room.stopping.is_set():
            if batch := _gather(results, min(left, batch_size)):
                left -= len(batch)
                room.precedence.give_way()
                yield batch
            elif outages:
                raise outages[0]
    finally:
        abandoned.set()


def _attempt(work: Callable[[Visit, Job], Result], visit: Visit, job: Job) -> Result | DaybriefError:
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


def _gather(results: Queue[Result], most: int) -> list[Result]:
    batch: list[Result] = []
    until = time.monotonic() + _BATCH_SECONDS
    with suppress(Empty):
        while len(batch) < most:
            batch.append(results.get(timeout=max(0, until - time.monotonic())))
    return batch
