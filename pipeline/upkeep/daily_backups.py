"""The backups that the service makes by itself: a few, within a bound on disk."""

import logging
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy.exc import DatabaseError

from config.errors import DaybriefError
from config.settings import Settings
from storage.database import Database, explain_failure
from storage.maintenance import backup
from storage.queries.messaging import notices

log = logging.getLogger(__name__)

FOLDER = "daily"
KEPT = 3
_NAME = "daybrief-%Y%m%d-%H%M%S.zip"
_EVERY = timedelta(days=1)
_RETRY = timedelta(hours=6)
_LEFT_FREE_BYTES = 200_000_000
# A large database packs about three to one, and is not copied if it plainly cannot fit.
_BEST_PACKING, _ALWAYS_TRIED_BYTES = 5, 50_000_000


class DailyBackups:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._home = db, settings.home
        self._folder = settings.home / backup.FOLDER / FOLDER
        self._most_bytes = settings.backup_megabytes * 1e6
        self._tried_at: datetime | None = None

    def make_if_due(self, now: datetime) -> None:
        """Cheap unless one is due. The owners hear of one that cannot be made."""
        if not self._most_bytes or (self._tried_at and abs(now - self._tried_at) < _RETRY):
            return
        with self._db.alone("backup"):
            if all(age >= _EVERY for age in self._ages(now).values()) and backup.has_feeds(self._db.engine):
                self._tried_at = now
                self._make(now)

    def replace_all(self, now: datetime) -> None:
        """After an erasure, which the earlier ones would undo. They go even if no new one can be made."""
        with self._db.alone("backup"):
            earlier = self._ages(now)
            self._delete_drafts()
            fresh = self._make(now) if earlier and self._most_bytes else None
            for path in earlier.keys() - {fresh}:
                path.unlink(missing_ok=True)

    def _make(self, now: datetime) -> Path | None:
        """The earlier ones stay unless this one is whole."""
        path = self._folder / now.astimezone(UTC).strftime(_NAME)
        try:
            self._write(path)
        except DaybriefError as refusal:
            self._tell(refusal, now)
        except (OSError, DatabaseError) as error:
            explained = explain_failure(error)
            reason = explained.text("en") if explained else type(error).__name__
            self._tell(DaybriefError("backups.failed", reason=reason), now)
        else:
            self._prune(now)
            return path
        return None

    def _write(self, path: Path) -> None:
        too_large = DaybriefError("backups.too_large", most=self._most_bytes / 1e6)
        (backup.backups_folder(self._home) / FOLDER).mkdir(mode=0o700, exist_ok=True)
        self._delete_drafts()
        size = backup.database_bytes(self._db.engine)
        if size > max(_ALWAYS_TRIED_BYTES, _BEST_PACKING * self._most_bytes):
            raise too_large
        if (needed := 1.5 * size + _LEFT_FREE_BYTES) > shutil.disk_usage(self._folder).free:
            raise DaybriefError("backups.no_room", needed=needed / 1e6)
        backup.write_backup(self._db.engine, self._home, path)
        if path.stat().st_size > self._most_bytes:
            path.unlink()
            raise too_large

    def _prune(self, now: datetime) -> None:
        ages, total = self._ages(now), 0
        for place, path in enumerate(sorted(ages, key=ages.__getitem__)):
            total += path.stat().st_size
            if place >= KEPT or total > self._most_bytes:
                path.unlink()

    def _ages(self, now: datetime) -> dict[Path, timedelta]:
        """One that a wrong clock dated far ahead counts as old."""
        found = self._folder.glob(f"daybrief-{'[0-9]' * 8}-{'[0-9]' * 6}.zip")
        return {path: abs(now - datetime.strptime(path.name, _NAME).replace(tzinfo=UTC)) for path in found}

    def _delete_drafts(self) -> None:
        """Left by a service that was stopped in the middle of one."""
        for draft in self._folder.glob(f"{backup.DRAFT}*"):
            shutil.rmtree(draft)

    def _tell(self, problem: DaybriefError, now: datetime) -> None:
        """The owners hear of each kind once a week."""
        log.warning("%s", problem.text("en"))
        with self._db.write() as session:
            notices.post(session, problem.key, once=f"{now:%G-%V}", chat_id=None, **problem.values)
