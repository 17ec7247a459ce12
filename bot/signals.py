"""Ends a long-running process in good time when it is asked to."""

import asyncio
import os
import signal
import threading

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
