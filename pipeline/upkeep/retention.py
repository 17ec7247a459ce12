"""Applies `retention_days`, in transactions short enough for the bot to go on answering."""

import shutil
from datetime import datetime, timedelta
from itertools import count

from sqlalchemy import ColumnElement

from config.settings import Settings
from pipeline.newsroom import Newsroom, Progress, no_progress
from pipeline.stories import vector_index
from pipeline.upkeep.daily_backups import DailyBackups
from storage import backup, chat_data, retention, soundness
from storage.tables.chats import Chat
from storage.tables.row import utc_now

_ARTICLES_A_BATCH = 200
_DRAFTS_LAST = timedelta(days=2)  # Left by a backup or restore that was killed.


def days_kept(settings: Settings) -> int | None:
    """An open story is never cut short, or its next report would be taken for news."""
    return max(settings.retention_days, settings.story_open_days + 1) if settings.retention_days else None


def apply_retention(room: Newsroom, now: datetime, progress: Progress = no_progress) -> int:
    """Returns how many articles went."""
    deleted = 0
    with room.db.write() as session:
        retention.delete_passing(session, now)
    if days := days_kept(room.settings):
        before = now - timedelta(days=min(days, 36_500))
        with room.db.write() as session:
            retention.delete_records(session, before)
        with room.db.read() as session:
            is_old = retention.is_old(session, before, utc_now())
        deleted = _delete(room, is_old, progress)
        _delete_files(room.settings, f"{backup.FOLDER}/{backup.BEFORE_UPGRADE}*.zip", before)
    for folder in (".", backup.FOLDER):
        _delete_files(room.settings, f"{folder}/{backup.DRAFT}*", now - _DRAFTS_LAST)
    deleted += _delete_abandoned(room, progress)
    _drop_traces(room, deleted)
    return deleted


def erase_chat(room: Newsroom, chat: Chat, progress: Progress = no_progress) -> None:
    """With the articles that no other chat has, down to the words that they left in the index."""
    with room.db.write() as session:
        chat_data.erase(session, chat)
    _drop_traces(room, _delete_abandoned(room, progress))
    DailyBackups(room.db, room.settings).replace_all(utc_now())


def _drop_traces(room: Newsroom, deleted: int) -> None:
    """Deleted text stays in the full-text index and in SQLite's log, and takes up room there."""
    if deleted:
        for step in count():
            with room.db.write() as session:
                if room.stopping.is_set() or not soundness.merge_fulltext(session, first=not step):
                    break
    soundness.shorten_log(room.db.engine)


def _delete_abandoned(room: Newsroom, progress: Progress = no_progress) -> int:
    """Deletes the feeds that no chat has any more, and all that was derived from deleted articles."""
    deleted = _delete(room, retention.is_abandoned(), progress)
    with room.db.write() as session:
        retention.delete_orphans(session)
    vector_index.prune(room)
    return deleted


def _delete(room: Newsroom, condition: ColumnElement[bool], progress: Progress) -> int:
    with room.db.read() as session:
        ids = retention.article_ids(session, condition)
    deleted = 0
    for start in range(0, len(ids), _ARTICLES_A_BATCH):
        if room.stopping.is_set():
            break
        batch = ids[start : start + _ARTICLES_A_BATCH]
        with room.db.write() as session:
            # Someone may have saved one since they were listed.
            deleted += retention.delete_articles(session, batch, condition)
        progress("upkeep.deleting", start + len(batch), len(ids))
    return deleted


def _delete_files(settings: Settings, pattern: str, before: datetime) -> None:
    for path in settings.home.glob(pattern):
        if path.stat().st_mtime < before.timestamp():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
