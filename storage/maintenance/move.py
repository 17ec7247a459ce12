"""Takes an embedded home's data to PostgreSQL."""

import shutil
from contextlib import closing
from pathlib import Path

from sqlmodel import Session, SQLModel, func, select

from config.errors import DaybriefError
from config.settings import Settings
from storage.database import SQLITE_FILE, Database
from storage.indexes import fulltext, vectors
from storage.maintenance.backup import backups_folder
from storage.maintenance.copy_rows import copy_rows
from storage.maintenance.open_database import open_database
from storage.tables.articles import Article
from storage.tables.chats import Chat
from storage.tables.feeds import Feed


def check_is_empty(session: Session) -> None:
    """Any command makes the terminal's chat, so that one does not count."""
    if _count(session, Feed) or _count(session, Chat) > 1:
        raise DaybriefError("hosting.target_in_use")


def copy_home(home: Path, target: Database) -> dict[str, int]:
    """All or nothing. Returns how many chats, feeds and articles the target then holds."""
    with closing(open_database(Settings(home=home))) as source, source.read() as old, target.write() as new:
        check_is_empty(new)
        copy_rows(old.connection(), new.connection())
        fulltext.clear(new)
        return {"chats": _count(new, Chat), "feeds": _count(new, Feed), "articles": _count(new, Article)}


def put_aside(home: Path, name: str) -> Path:
    """Left in place, the old file would send old news again if the server's setting were ever lost."""
    (folder := backups_folder(home) / name).mkdir(mode=0o700)
    for file in home.glob(f"{SQLITE_FILE}*"):
        shutil.move(file, folder)
    shutil.rmtree(home / vectors.FOLDER, ignore_errors=True)
    return folder


def _count(session: Session, table: type[SQLModel]) -> int:
    return session.exec(select(func.count()).select_from(table)).one()
