"""Sets up a process that runs for months: it gives back freed memory, and stops when asked."""

import asyncio
import ctypes
import os
import platform
import signal
import threading

# mallopt(3)'s M_TRIM_THRESHOLD, M_MMAP_THRESHOLD and M_ARENA_MAX.
_OPTIONS = {-1: 8 << 20, -3: 4 << 20, -8: 2}


def give_back_freed_memory() -> None:
    """Left alone, glibc keeps every large array that a thread frees, in a separate pool for each thread."""
    if platform.libc_ver()[0] == "glibc":
        for option, value in _OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, value)


# Past this, the process ends whatever is still running. Every stage can be cut off safely.
LAST_MOMENT_SECONDS = 8.5


def stop_on_signals(stop: asyncio.Event) -> None:
    loop = asyncio.get_running_loop()

    def handle(*_: object) -> None:
        last_resort = threading.Timer(LAST_MOMENT_SECONDS, os._exit, [0])
        last_resort.daemon = True
        last_resort.start()
        loop.call_soon_threadsafe(stop.set)

    for ending in (signal.SIGTERM, signal.SIGINT):
        signal.signal(ending, handle)
