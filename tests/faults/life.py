"""One life of the real service, in a process of its own, with a clock that the harness moves."""

import os
import signal
import sys
import threading
import time
import traceback
from dataclasses import dataclass
from datetime import UTC, datetime
from pkgutil import resolve_name
from types import ModuleType

import time_machine
from sqlalchemy import Engine, event

# A statement belongs to the first of these whose files are on the stack.
PHASES = {
    "send": ("bot/delivery/outbox.py",),
    "briefing": ("pipeline/briefing/", "bot/delivery/enqueue.py"),
    "index": ("pipeline/ingest/indexer.py", "pipeline/stories/", "pipeline/search/"),
    "fetch": ("pipeline/ingest/",),
}


@dataclass(frozen=True)
class Doom:
    """SIGKILL comes `delay` seconds after the `step`th piece of real work in a phase."""

    phase: str
    step: int
    delay: float


def live(environment, output, clock_offset, doom, patches):
    os.environ.clear()
    os.environ.update(environment)
    for descriptor in (1, 2):
        os.dup2(output.fileno(), descriptor)
    sys.stdout = sys.stderr = os.fdopen(2, "w", buffering=1)
    for name, value in patches.items():
        owner, _, attribute = name.rpartition(".")
        getattr(resolve_name(owner), attribute)  # A patch of something that is gone must fail.
        setattr(resolve_name(owner), attribute, value)
    _follow_clock(clock_offset)
    if doom:
        _await_doom(doom)
    from bot.cli.main import main

    sys.modules["__main__"] = ModuleType("__main__")  # Or each worker would import the whole harness.
    sys.argv = ["daybrief", "run"]
    main()


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def _follow_clock(offset):
    def wanted(seconds):
        return datetime.fromtimestamp(time.monotonic() + seconds, UTC)

    def follow(applied):
        while True:
            time.sleep(0.02)
            if (seconds := offset.value) != applied:
                traveller.move_to(wanted(applied := seconds))

    traveller = time_machine.travel(wanted(first := offset.value)).start()
    threading.Thread(target=follow, args=(first,), daemon=True).start()


def _await_doom(doom):
    steps = iter(range(1, sys.maxsize))

    def count(connection, cursor, statement, *_):
        files = "".join(frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
        phase = next((name for name, parts in PHASES.items() if any(part in files for part in parts)), None)
        # An idle tick only reads, so elsewhere than in a briefing only writes are real work.
        is_work = statement.startswith(("INSERT", "UPDATE", "DELETE")) or "briefing/compose.py" in files
        if phase == doom.phase and is_work and next(steps) == doom.step:
            threading.Timer(doom.delay, die).start()

    event.listen(Engine, "before_cursor_execute", count)
