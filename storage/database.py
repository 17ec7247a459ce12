"""Opens SQLite or PostgreSQL, and hands out transactions."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from typing import Any

from sqlalchemy import Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import DatabaseError, OperationalError
from sqlmodel import Session, SQLModel

from config.errors import DaybriefError
from config.home import create_home
from config.settings import Settings
from storage import fulltext
from storage.migrations import migrate

SQLITE_FILE = "daybrief.db"
BUSY_SECONDS = 30
_SQLITE_PRAGMAS = (
    "journal_mode = WAL",
    "journal_size_limit = 67108864",
    "synchronous = NORMAL",
    "foreign_keys = ON",
    "secure_delete = ON",  # What a chat erases must not linger in free pages.
)


class Database:
    def __init__(self, settings: Settings) -> None:
        create_home(settings.home)
        self.engine = open_engine(settings)
        self.embedded = self.engine.dialect.name == "sqlite"
        self._writer = self.engine.execution_options(writes=True)
        # SQLite makes waiting writers poll; a lock wakes this process's next one at once.
        self._turn: AbstractContextManager[object] = threading.RLock() if self.embedded else nullcontext()
        migrate(self._writer, settings.home)
        with self.engine.begin() as connection:
            fulltext.create(connection)

    def read(self) -> Session:
        return Session(self.engine, expire_on_commit=False)

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Commits at the end of the block. SQLite has one writer at a time, so keep it short."""
        with self._turn, Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session

    def close(self) -> None:
        self.engine.dispose()


def insert_new(session: Session, table: type[SQLModel], rows: Sequence[Mapping[str, Any]]) -> None:
    """Inserts the rows that break no unique constraint, and skips the others."""
    if rows:
        dialect = import_module(f"sqlalchemy.dialects.{session.get_bind().dialect.name}")
        session.connection().execute(dialect.insert(table).on_conflict_do_nothing(), rows)


def explain_failure(error: BaseException) -> DaybriefError | None:
    """Plain words for a failure of the machine, such as a full disk or a locked database."""
    if isinstance(error, DatabaseError) and type(error) in (DatabaseError, OperationalError):
        return DaybriefError("settings.database_failed", reason=str(error.orig).strip().split("\n")[0])
    if isinstance(error, OSError) and error.strerror:
        return DaybriefError("settings.system_failed", reason=error.strerror)
    return None


def open_engine(settings: Settings) -> Engine:
    # Parameters are hidden because errors are logged, and rows hold feed passwords.
    options = {"hide_parameters": True, "max_overflow": 60}
    if settings.database_url:
        url = make_url(settings.database_url.get_secret_value()).set(drivername="postgresql+psycopg")
        try:
            return create_engine(url, pool_pre_ping=True, **options)
        except ImportError as error:
            raise DaybriefError("settings.needs_postgres") from error
    path = settings.home / SQLITE_FILE
    if not path.exists():
        path.touch(mode=0o600)
    url = make_url("sqlite://").set(database=str(path))
    engine = create_engine(url, connect_args={"timeout": BUSY_SECONDS, "isolation_level": None}, **options)
    event.listen(engine, "connect", _configure_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A transaction that reads and then writes fails at once if another wrote in between.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
