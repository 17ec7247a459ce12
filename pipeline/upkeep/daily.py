"""The upkeep that happens by itself, in the service and after a `fetch`."""

import logging
import shutil
import threading
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from config.home import write_private
from config.settings import Settings
from pipeline.progress import Progress, no_progress
from pipeline.upkeep.fulltext_repair import repair_fulltext
from pipeline.upkeep.retention import Retention
from storage.database import Database
from storage.queries.ingest import feeds
from storage.queries.messaging import notices
from storage.tables.row import utc_now

log = logging.getLogger(__name__)

LOW_DISK_BYTES = 200_000_000
_EVERY = timedelta(days=1)
# Retention keeps a time of its own, which one round moves on by no more than this. So a clock that
# jumps years ahead cannot empty the archive, and a home that was off for months catches up in weeks.
_LONGEST_STEP = timedelta(days=7)
_STAMP = "upkeep.txt"  # When the last round was, and the time that it worked by.


class Upkeep:
    def __init__(
        self, db: Database, settings: Settings, retention: Retention, stopping: threading.Event
    ) -> None:
        self._db = db
        self._settings = settings
        self._retention = retention
        self._stopping = stopping
        self._lock = threading.Lock()
        self._warned_on = ""

    def run(self, progress: Progress = no_progress, *, thorough: bool = False) -> None:
        """Cheap unless the daily round is due. `thorough` checks the whole full-text index anyway."""
        now = utc_now()
        with self._lock:
            self._watch_disk(now)
            self._watch_clock(now)
            last_round, worked_by = _read_stamp(self._settings.home) or (now - _EVERY, now)
            is_due = abs(now - last_round) >= _EVERY
            repair_fulltext(self._db, self._stopping, progress, thorough=thorough or is_due)
            if is_due:
                # Its time never goes back, or a clock that was years behind would halt it for years.
                self._retain(now, max(worked_by, min(now, worked_by + _LONGEST_STEP)), progress)

    def tidy(self, progress: Progress = no_progress) -> int:
        """On request, so the clock is trusted. Returns how many articles went."""
        with self._lock:
            return self._retain(now := utc_now(), now, progress)

    def _retain(self, now: datetime, work_by: datetime, progress: Progress) -> int:
        if deleted := self._retention.apply(min(now, work_by), progress):
            log.info("Retention deleted %s articles", deleted)
        if not self._stopping.is_set():
            write_private(self._settings.home / _STAMP, f"{now.isoformat()} {work_by.isoformat()}")
        return deleted

    def _watch_clock(self, now: datetime) -> None:
        with self._db.read() as session:
            if not feeds.ran_ahead(session, now):
                return
        log.warning("Polls were planned by a clock that was days ahead of this one, and are due again")
        with self._db.write() as session:
            feeds.pull_back(session, now)

    def _watch_disk(self, now: datetime) -> None:
        free, today = shutil.disk_usage(self._settings.home).free, f"{now:%F}"
        if free < LOW_DISK_BYTES and self._warned_on != today:
            self._warned_on = today
            log.warning("Only %s MB of disk is left", free // 1_000_000)
            with self._db.write() as session:
                notices.post(session, "upkeep.disk_low", once=today, free=free / 1e6)


def _read_stamp(home: Path) -> tuple[datetime, datetime] | None:
    with suppress(FileNotFoundError, ValueError):
        last_round, worked_by = map(datetime.fromisoformat, (home / _STAMP).read_text("utf-8").split())
        return last_round, worked_by
    return None
