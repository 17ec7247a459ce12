"""Writes backups: a ZIP file that holds a SQLite database, whichever database is in use, and the settings."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Engine, select, text
from sqlmodel import col

from config.home import SETTINGS_FILE, replace_durably
from config.settings import Settings
from config.settings_file import check_settings
from storage.database import SQLITE_FILE, open_engine
from storage.maintenance.copy_rows import copy_rows
from storage.maintenance.integrity import outside_transactions
from storage.migrations import changing_tables, stored_revision, upgrade
from storage.tables.feeds import Feed

FOLDER = "backups"
BEFORE_UPGRADE = "before-upgrade-"
DRAFT = ".daybrief-draft-"
UPGRADE_BACKUPS_KEPT = 2


def write_backup(engine: Engine, home: Path, path: Path) -> None:
    """One moment's data, while others go on writing. The file is private, and appears whole or not at all."""
    with draft_folder(path.parent) as folder:
        _snapshot(engine, folder)
        draft = folder / "backup.zip"
        draft.touch(mode=0o600)
        with zipfile.ZipFile(
            draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            archive.write(folder / SQLITE_FILE, SQLITE_FILE)
            if (home / SETTINGS_FILE).is_file():
                archive.write(home / SETTINGS_FILE, SETTINGS_FILE)
        replace_durably(draft, path)


def database_bytes(engine: Engine) -> int:
    """About the size of a backup before it is packed."""
    query = (
        "SELECT (page_count - freelist_count) * page_size"
        " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        if engine.dialect.name == "sqlite"
        else "SELECT sum(pg_table_size(relid)) FROM pg_stat_user_tables"
    )
    with engine.connect() as connection:
        return int(connection.scalar(text(query)))


def has_feeds(engine: Engine) -> bool:
    with engine.connect() as connection:
        return connection.scalar(select(col(Feed.id)).limit(1)) is not None


def holds_data(settings: Settings) -> bool:
    """Looks without making a home or a database."""
    if not (settings.database_url or (settings.home / SQLITE_FILE).exists()):
        return False
    with engine_for(settings) as engine, engine.connect() as connection:
        return bool(stored_revision(connection))


def backups_folder(home: Path) -> Path:
    (folder := home / FOLDER).mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def back_up_before_upgrade(engine: Engine, home: Path, revision: str) -> None:
    """Named by revision, so that an upgrade which keeps failing cannot fill the disk."""
    folder = backups_folder(home)
    write_backup(engine, home, folder / f"{BEFORE_UPGRADE}{revision}.zip")
    newest_last = sorted(folder.glob(f"{BEFORE_UPGRADE}*.zip"), key=lambda path: path.stat().st_mtime)
    for old in newest_last[:-UPGRADE_BACKUPS_KEPT]:
        old.unlink()


@contextmanager
def draft_folder(inside: Path) -> Iterator[Path]:
    """Beside the result, since the system's temporary folder may be small or on another disk."""
    with TemporaryDirectory(prefix=DRAFT, dir=inside) as folder:
        yield Path(folder)


@contextmanager
def engine_for(settings: Settings) -> Iterator[Engine]:
    """A database as it is found, with no migration."""
    engine = open_engine(settings)
    try:
        yield engine
    finally:
        engine.dispose()


def _snapshot(engine: Engine, folder: Path) -> None:
    if engine.dialect.name == "sqlite":
        (folder / SQLITE_FILE).touch(mode=0o600)
        with outside_transactions(engine) as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(folder / SQLITE_FILE),))
        return
    with (
        engine.execution_options(isolation_level="REPEATABLE READ").begin() as source,
        engine_for(check_settings({"home": folder})) as copy,
        changing_tables(copy) as target,
    ):
        upgrade(target, stored_revision(source))
        copy_rows(source, target)
