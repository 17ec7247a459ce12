"""Checks a backup, and puts it in the place of a home's data."""

import errno
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, inspect
from sqlalchemy.exc import DatabaseError
from sqlmodel import SQLModel

from config.errors import DaybriefError
from config.home import SETTINGS_FILE
from config.settings import Settings
from config.settings_file import MAX_BYTES, check_settings
from storage.database import SQLITE_FILE
from storage.indexes import fulltext
from storage.maintenance.backup import backups_folder, engine_for, holds_data, write_backup
from storage.maintenance.copy_rows import copy_rows
from storage.maintenance.open_database import open_database
from storage.migrations import changing_tables, is_behind, stored_revision, upgrade
from storage.postgres.locks import without_service

# A real database packs about three to one.
_MOST_PACKED, _ALWAYS_PLAUSIBLE = 100, 50_000_000
_SQLITE_FILES = [SQLITE_FILE + ending for ending in ("-wal", "-shm", "")]
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


class BadBackup(DaybriefError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__("upkeep.bad_backup", path=path, reason=DaybriefError(reason))


def unpack(path: Path, folder: Path) -> None:
    """Makes the empty `folder` a sound home of the current format, or refuses."""
    if not path.is_file():
        raise DaybriefError("upkeep.no_such_backup", path=path)
    try:
        with zipfile.ZipFile(path) as archive:
            _check_contents(path, archive.infolist(), folder)
            for name in archive.namelist():
                (folder / name).touch(mode=0o600)
                with archive.open(name) as packed, (folder / name).open("wb") as file:
                    shutil.copyfileobj(packed, file)
    except (*_UNREADABLE, OSError) as error:
        # A damaged directory makes zipfile seek to a place before the file's start.
        if isinstance(error, OSError) and error.errno != errno.EINVAL:
            raise
        raise BadBackup(path, "upkeep.backup_unreadable") from error
    try:
        with engine_for(check_settings({"home": folder})) as engine, changing_tables(engine) as connection:
            _check_database(path, connection)
    except DatabaseError as error:
        if "full" in str(error.orig):
            raise
        raise BadBackup(path, "upkeep.backup_damaged") from error


@contextmanager
def no_service_elsewhere(settings: Settings) -> Iterator[None]:
    if not settings.database_url:
        yield
        return
    with engine_for(settings) as engine, without_service(engine):
        yield


def keep_present(settings: Settings, name: str) -> Path | None:
    """Saves what a restore would replace, if there is anything: as a backup or, if damaged, as it is."""
    home = settings.home
    path = backups_folder(home) / f"{name}.zip"
    with suppress(*[] if settings.database_url else [DatabaseError]):
        if holds_data(settings):
            with engine_for(settings) as engine:
                write_backup(engine, home, path)
            return path
    replaced = [SETTINGS_FILE, *([] if settings.database_url else _SQLITE_FILES)]
    if not (files := [home / name for name in replaced if (home / name).exists()]):
        return None
    (folder := path.with_suffix("")).mkdir(mode=0o700)
    for file in files:
        shutil.copy2(file, folder)
    return folder


def install(folder: Path, settings: Settings) -> None:
    """Takes the database from an unpacked backup. No other process may have the home open."""
    if not settings.database_url:
        with (folder / SQLITE_FILE).open("rb+") as file:
            os.fsync(file.fileno())
        # A log that was left beside the new file would be replayed into it.
        for name in _SQLITE_FILES[:-1]:
            (settings.home / name).unlink(missing_ok=True)
        (folder / SQLITE_FILE).replace(settings.home / SQLITE_FILE)
        return
    database = open_database(settings)
    try:
        with (
            engine_for(check_settings({"home": folder})) as engine,
            engine.connect() as source,
            database.write() as session,
        ):
            copy_rows(source, session.connection())
            fulltext.clear(session)
    finally:
        database.close()


def _check_contents(path: Path, members: list[zipfile.ZipInfo], folder: Path) -> None:
    """Only the two known names are ever written, and never more bytes than a member declares."""
    if sorted(member.filename for member in members) not in ([SQLITE_FILE], [SQLITE_FILE, SETTINGS_FILE]):
        raise BadBackup(path, "upkeep.backup_foreign")
    size = sum(member.file_size for member in members)
    if (
        size > max(_ALWAYS_PLAUSIBLE, _MOST_PACKED * path.stat().st_size)
        or any(member.filename == SETTINGS_FILE and member.file_size > MAX_BYTES for member in members)
        # The readers of other methods unpack a whole block at once, however large.
        or any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members)
    ):
        raise BadBackup(path, "upkeep.backup_inflated")
    if size > (free := shutil.disk_usage(folder).free):
        raise DaybriefError("upkeep.no_room", needed=size / 1e6, free=free / 1e6, folder=folder.parent)


def _check_database(path: Path, connection: Connection) -> None:
    # Daybrief makes neither, and they would run whatever SQL the file's author chose.
    programs = "SELECT 1 FROM sqlite_master WHERE type NOT IN ('table', 'index')"
    if connection.exec_driver_sql(programs).first() or not (revision := stored_revision(connection)):
        raise BadBackup(path, "upkeep.backup_foreign")
    if connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() != "ok":
        raise BadBackup(path, "upkeep.backup_damaged")
    if is_behind(revision):
        upgrade(connection)
    found = inspect(connection)
    for name, table in SQLModel.metadata.tables.items():
        if not (
            found.has_table(name) and {c["name"] for c in found.get_columns(name)} == set(table.c.keys())
        ):
            raise BadBackup(path, "upkeep.backup_damaged")
