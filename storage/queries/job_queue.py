"""Procrastinate's queue in PostgreSQL. A job only names rows that are due, so losing one loses nothing."""

import zlib
from typing import Any

from procrastinate import App, PsycopgConnector
from procrastinate.schema import SchemaManager
from sqlalchemy import Connection, text

from storage.database import Database

HEARTBEAT_SECONDS = 2

# Named after its layout: a Procrastinate with other tables starts an empty queue, and needs no migration.
SCHEMA = f"queue_{zlib.crc32(SchemaManager.get_schema().encode()):08x}"


def new_app(db: Database) -> App:
    """Not yet opened."""
    _, address = db.engine.dialect.create_connect_args(db.engine.url)
    options: dict[str, Any] = {name: value for name, value in address.items() if name != "context"}
    options["options"] = f"{options.get('options', '')} -c search_path={SCHEMA}"
    return App(connector=PsycopgConnector(kwargs=options, min_size=1, max_size=4))


def create(db: Database) -> None:
    with db.write() as session:
        if not _exists(connection := session.connection()):
            connection.execute(text(f"CREATE SCHEMA {SCHEMA}"))
            connection.execute(text(f"SET LOCAL search_path = {SCHEMA}"))
            connection.connection.cursor().execute(SchemaManager.get_schema())


def live_workers(db: Database, silent_seconds: float) -> int:
    """Those that were heard from within that time."""
    heard = "last_heartbeat > now() - make_interval(secs => :seconds)"
    with db.read() as session:
        if not _exists(connection := session.connection()):
            return 0
        query = text(f"SELECT count(*) FROM {SCHEMA}.procrastinate_workers WHERE {heard}")
        return int(connection.execute(query, {"seconds": silent_seconds}).scalar_one())


def _exists(connection: Connection) -> bool:
    return bool(connection.scalar(text("SELECT 1 FROM pg_namespace WHERE nspname = :name"), {"name": SCHEMA}))
