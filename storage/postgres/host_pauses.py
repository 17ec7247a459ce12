"""The pauses that hosts have asked for, in PostgreSQL, where every machine sees them.

The rows matter for a day at most and are never backed up, which is why the table has no migration.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, Engine, text

TABLE = "host_pace"
_READ = f"SELECT paused_until, next_page_at FROM {TABLE} WHERE host = :host"
_LOCK = (
    f"INSERT INTO {TABLE} VALUES (:host, 0, 0) ON CONFLICT (host) DO UPDATE SET host = excluded.host"
    " RETURNING paused_until, next_page_at"
)
_WRITE = f"UPDATE {TABLE} SET paused_until = :paused_until, next_page_at = :next_page_at WHERE host = :host"


@dataclass
class HostPause:
    """As timestamps."""

    paused_until: float = 0
    next_page_at: float = 0


def create(connection: Connection) -> None:
    columns = "host text PRIMARY KEY, paused_until float8 NOT NULL, next_page_at float8 NOT NULL"
    connection.execute(text(f"CREATE TABLE IF NOT EXISTS {TABLE} ({columns})"))


def forget_past(connection: Connection, now: float) -> None:
    past = f"DELETE FROM {TABLE} WHERE greatest(paused_until, next_page_at) < :now"
    connection.execute(text(past), {"now": now})


@contextmanager
def of_host(engine: Engine, host: str, *, changing: bool) -> Iterator[HostPause]:
    """If `changing`, other processes wait for the block to end, and then see what it left."""
    isolation = "READ COMMITTED" if changing else "AUTOCOMMIT"
    with engine.connect().execution_options(isolation_level=isolation) as connection, connection.begin():
        pace = HostPause(
            *connection.execute(text(_LOCK if changing else _READ), {"host": host}).first() or ()
        )
        yield pace
        if changing:
            connection.execute(text(_WRITE), {"host": host} | asdict(pace))
