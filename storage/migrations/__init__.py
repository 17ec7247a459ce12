"""Brings a database to the current format. Revisions are numbered: 0001, 0002, ..."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

import storage.tables  # noqa: F401
from config.errors import DaybriefError

FOLDER = Path(__file__).parent
_POSTGRES_LOCK = 0x6461796272696566  # "daybrief"


def migrate(engine: Engine, back_up: Callable[[str], None]) -> None:
    """All or nothing, and after a backup. Of several processes that start at once, one does it."""
    with engine.execution_options(writes=False).connect() as connection:
        if not is_behind(stored_revision(connection)):
            return
    with changing_tables(engine) as connection:
        if not is_behind(found := stored_revision(connection)):
            return
        if found:
            back_up(found)
        upgrade(connection)


def is_behind(revision: str) -> bool:
    """Refuses a revision that this release does not know."""
    if revision and revision not in revisions():
        raise DaybriefError("settings.newer_database", revision=revision[:20])
    return revision != revisions()[-1]


def revisions() -> list[str]:
    return sorted(path.name[:4] for path in (FOLDER / "versions").glob("[0-9]*.py"))


def stored_revision(connection: Connection) -> str:
    if not inspect(connection).has_table("alembic_version"):
        return ""
    return str(connection.scalar(text("SELECT version_num FROM alembic_version")) or "")


def upgrade(connection: Connection, revision: str = "head") -> None:
    """Inside `changing_tables`."""
    # Alembic is slow to import, and most starts do not need it.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, revision)


@contextmanager
def changing_tables(engine: Engine) -> Iterator[Connection]:
    """A transaction that no other migration runs beside."""
    if engine.dialect.name == "postgresql":
        with engine.begin() as connection:
            connection.execute(text(f"SELECT pg_advisory_xact_lock({_POSTGRES_LOCK})"))
            yield connection
        return
    with engine.execution_options(writes=True).connect() as connection:
        # SQLite alters a table by copying and dropping it, and the drop would cascade to the rows that
        # name it. The pragma works only outside a transaction, and the connection is not used again.
        connection.connection.cursor().execute("PRAGMA foreign_keys = OFF")
        connection.detach()
        with connection.begin():
            counters = _id_counters(connection)
            yield connection
            # The copy of a table also forgets the ids of its deleted rows.
            after = _id_counters(connection)
            for name, last in counters.items():
                if last > after.get(name, 0):
                    connection.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (name,))
                    connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (name, last))
            if broken := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise DaybriefError("upkeep.broken_references", table=broken[0])


def _id_counters(connection: Connection) -> dict[str, int]:
    if not connection.scalar(text("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_sequence'")):
        return {}
    return {row.name: row.seq for row in connection.execute(text("SELECT name, seq FROM sqlite_sequence"))}
