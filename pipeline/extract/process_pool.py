"""Runs parsing and extraction in worker processes, where a hang or a crash costs one document."""

import faulthandler
import logging
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from threading import Event, Lock, Thread
from typing import Any, TypeVar

from pebble import ProcessExpired, ProcessPool

from config.errors import DaybriefError
from pipeline.http.download_slots import local_work
from pipeline.http.errors import Stopped
from pipeline.models.cores import usable_cores

TASK_SECONDS = 60.0
_TASKS_A_WORKER = 10_000  # Then it is replaced, which returns whatever the parsers have leaked.
_MOST_WORKERS = 4

log = logging.getLogger(__name__)
T = TypeVar("T")


def spare_cores() -> int:
    """For workers. One core is left to the main process, which downloads and stores meanwhile."""
    return min(_MOST_WORKERS, usable_cores() - 1)


class DocumentPool:
    def __init__(self, stopping: Event) -> None:
        self._lock = Lock()
        self._pool: ProcessPool | None = None
        self._stopping = stopping

    @local_work()
    def run(self, function: Callable[..., T], *args: object) -> T:
        """Calls a module-level function in a worker. Every failure comes back as a DaybriefError."""
        with self._lock:
            pool = self._working_pool()
            future = pool.schedule(_watched, (function, args), timeout=TASK_SECONDS)
        while not self._stopping.is_set():
            try:
                result: T = future.result(timeout=1)
                return result
            except DaybriefError:
                raise
            except TimeoutError as error:
                if future.done() and future.exception() is error:
                    raise DaybriefError("collect.reader_hung") from error
                # A task that comes as the pool breaks gets no answer at all.
                if not (pool.active or future.done() or self._stopping.is_set()):
                    raise DaybriefError("collect.reader_crashed") from error
            except (ProcessExpired, BrokenExecutor) as error:
                if not self._stopping.is_set():
                    raise DaybriefError("collect.reader_crashed") from error
            except Exception as error:
                log.warning("%s raised %s", function.__name__, type(error).__name__)
                raise DaybriefError("collect.reader_crashed") from error
        raise Stopped

    def close(self) -> None:
        with self._lock:
            self._stop_pool()

    def _working_pool(self) -> ProcessPool:
        if self._stopping.is_set():
            raise Stopped
        # A pool breaks when an idle worker is killed, as the kernel does when memory runs out.
        if self._pool is None or not self._pool.active:
            self._stop_pool()
            size = max(1, spare_cores())
            context: Any = multiprocessing.get_context("spawn")  # Forking beside threads can deadlock.
            self._pool = ProcessPool(size, _TASKS_A_WORKER, _start_worker, context=context)
        return self._pool

    def _stop_pool(self) -> None:
        if self._pool is not None:
            self._pool.stop()  # type: ignore[no-untyped-call]
            self._pool.join()
            self._pool = None


def _start_worker() -> None:
    logging.disable()  # The extractors' warnings quote URLs, which may hold secrets.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Pebble's handler prints a traceback if it races an exit.
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _watched(function: Callable[..., T], args: tuple[object, ...]) -> T:
    # This watchdog needs no GIL, so it also ends a worker that is stuck in C with its parent gone.
    faulthandler.dump_traceback_later(2 * TASK_SECONDS, exit=True)
    try:
        return function(*args)
    finally:
        faulthandler.cancel_dump_traceback_later()
